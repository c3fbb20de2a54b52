"""Stand-ins for the four extensions that DirectVoxGO loads, and for its classes around them."""

from types import SimpleNamespace

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels import Alphas2Weights, MaskedAdam, Raw2Alpha, Raw2Alpha_nonuni

__all__ = [
    "Alphas2Weights",
    "MaskedAdam",
    "Raw2Alpha",
    "Raw2Alpha_nonuni",
    "adam_upd_cuda",
    "render_utils_cuda",
    "total_variation_cuda",
    "ub360_utils_cuda",
]

adam_upd_cuda = SimpleNamespace(
    adam_upd=voxels.adam_upd,
    masked_adam_upd=voxels.masked_adam_upd,
    adam_upd_with_perlr=voxels.adam_upd_with_perlr,
)
total_variation_cuda = SimpleNamespace(total_variation_add_grad=voxels.total_variation_add_grad)
ub360_utils_cuda = SimpleNamespace(cumdist_thres=voxels.cumdist_thres)
render_utils_cuda = SimpleNamespace(
    infer_t_minmax=voxels.infer_t_minmax,
    infer_n_samples=voxels.infer_n_samples,
    infer_ray_start_dir=voxels.infer_ray_start_dir,
    sample_pts_on_rays=voxels.sample_pts_on_rays,
    sample_ndc_pts_on_rays=voxels.sample_ndc_pts_on_rays,
    sample_bg_pts_on_rays=voxels.sample_bg_pts_on_rays,
    maskcache_lookup=voxels.maskcache_lookup,
    raw2alpha=voxels.raw2alpha,
    raw2alpha_backward=voxels.raw2alpha_backward,
    raw2alpha_nonuni=voxels.raw2alpha_nonuni,
    raw2alpha_nonuni_backward=voxels.raw2alpha_nonuni_backward,
    alpha2weight=voxels.alpha2weight,
    alpha2weight_backward=voxels.alpha2weight_backward,
)
