"""What is swapped. A swap applies only if fingerprints.py knows every one of its files."""

from typing import NamedTuple


class Swap(NamedTuple):
    title: str
    files: list[str]
    """Relative to the directory of the first."""
    adapter: str
    """`module:function` in hatch_cuda_kernels.compat.swaps."""
    replaces_extensions: bool = False
    """Whether the module's calls of `load` can be put off, since nothing will use them."""


def _plugin(name: str) -> Swap:
    files = [f"{name}{suffix}" for suffix in (".py", ".cpp", ".cu", ".h")]
    return Swap(f"StyleGAN's {name}", files, f"stylegan3:swap_{name}")


def _extension(name: str) -> list[str]:
    return [f"{name}.cpp", f"{name}_kernel.cu"]


def _natten(module: str, prefix: str, adapter: str) -> Swap:
    sources = [*_extension(f"src/{prefix}av_cuda"), *_extension(f"src/{prefix}qkrpb_cuda")]
    files = [module, *sources, "src/natten_commons.cuh"]
    return Swap("NAT's attention", files, f"nat:{adapter}", replaces_extensions=True)


_ACTIVATION = ["fused_act.py", *_extension("fused_bias_act")]
_RESAMPLING = ["upfirdn2d.py", *_extension("upfirdn2d")]
_OP = [f"op/{name}" for name in (*_ACTIVATION, *_RESAMPLING, "conv2d_gradfix.py")]
_OPS = [f"../torch_utils/ops/{name}.py" for name in ("bias_act", "upfirdn2d", "conv2d_gradfix")]
_DISCRIMINATOR = [*_OPS, "../torch_utils/ops/conv2d_resample.py"]

MODULES = [
    _plugin("bias_act"),
    _plugin("upfirdn2d"),
    _plugin("filtered_lrelu"),
    Swap("StyleGAN's convolution", ["conv2d_gradfix.py"], "stylegan2:swap_convolution"),
    Swap("StyleGAN3's generator", ["networks_stylegan3.py", *_OPS], "stylegan3:swap_generator"),
    Swap(
        "StyleGAN's discriminator",
        ["networks_stylegan2.py", *_DISCRIMINATOR],
        "stylegan3:swap_discriminator",
    ),
    Swap(
        "StyleGAN's discriminator", ["networks.py", *_DISCRIMINATOR], "stylegan3:swap_discriminator"
    ),
    Swap("stylegan2-pytorch's activation", _ACTIVATION, "stylegan2:swap_activation", True),
    Swap("stylegan2-pytorch's upfirdn2d", _RESAMPLING, "stylegan2:swap_upfirdn2d", True),
    Swap("stylegan2-pytorch's networks", ["model.py", *_OP], "stylegan2:swap_networks"),
    Swap("DirectVoxGO's grid", ["grid.py", *_extension("cuda/total_variation")], "dvgo:swap_grid"),
    Swap(
        "DirectVoxGO's rendering",
        ["dvgo.py", "grid.py", *_extension("cuda/render_utils")],
        "dvgo:swap_rendering",
    ),
    _natten("nattencuda.py", "natten", "swap_attention"),
    _natten("nattencuda1d.py", "natten1d", "swap_attention_1d"),
    Swap("NAT's classifier", ["nat.py"], "nat:swap_classifier"),
]
"""Python files, whose code runs before the adapter changes the module."""

EXTENSIONS = [
    Swap(f"DirectVoxGO's {name}", _extension(name), f"dvgo:{name}")
    for name in ("render_utils", "total_variation", "adam_upd", "ub360_utils")
]
"""The sources of calls of `cpp_extension.load`, which return what the adapter does."""

MODULE_NAMES = {swap.files[0].removesuffix(".py") for swap in MODULES}
