// What compiles just as well, and acts otherwise, if a caster or an overload is left out.
#include <torch/extension.h>

torch::Tensor squash(const torch::Tensor& x);

template <class T>
T echo(T value) {
  return value;
}

struct Double : torch::autograd::Function<Double> {
  static torch::Tensor forward(torch::autograd::AutogradContext*, torch::Tensor x) { return x * 2; }
  static torch::autograd::tensor_list backward(torch::autograd::AutogradContext*,
                                               torch::autograd::tensor_list grads) {
    return {grads[0] * 2};
  }
};

torch::Tensor inferred(const torch::Tensor& x, std::optional<at::ScalarType>, at::IntArrayRef) {
  return Double::apply(x);
}

TORCH_LIBRARY(casters, m) { m.def("inferred", &inferred); }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("squash", &squash);
  m.def("optional", &echo<std::optional<torch::Tensor>>);
  m.def("vector", &echo<std::vector<torch::Tensor>>);
  m.def("mapping", &echo<std::map<std::string, std::tuple<int, float>>>);
  m.def("device", &echo<torch::Device>);
  m.def("scalar", &echo<at::Scalar>);
  m.def("memory_format", &echo<at::MemoryFormat>);
  m.def("generator", &echo<at::Generator>);
  m.def("complex", &echo<c10::complex<double>>);
  // These types are never named.
  m.def("dtype", [](torch::Tensor x) { return x.scalar_type(); });
  m.def("sizes", [](const torch::Tensor& x) { return x.sizes(); });
  m.def("symbolic", [](torch::Tensor x) { return x.sym_numel(); });
  m.def("storage", [](torch::Tensor x) { return x.storage(); });
  m.def("printed", [](torch::Tensor x) {
    return c10::str(x.scalar_type(), x.sizes(), x.device(), x.layout(), x.options(), x);
  });
  m.def("refuse", [](torch::Tensor x) { TORCH_CHECK_INDEX(x.dim() > 5, "only ", x.sizes()); });
  m.def("absolute", [](float x) { return abs(x); });
}
