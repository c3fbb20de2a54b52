// Stands in for ATen/Dispatch.h: AT_DISPATCH_*(x.type(), ...) dispatches on x's dtype again.
#pragma once
#include_next <ATen/Dispatch.h>

namespace detail {
// A template needs no header for the type, and yields to an overload in the project.
template <class Properties>
auto scalar_type(const Properties& type) -> decltype(type.scalarType()) {
  return type.scalarType();
}
}  // namespace detail
