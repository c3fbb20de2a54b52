"""The operators under the names and arguments that DirectVoxGO's code uses.

A scalar may be a number or a one-element tensor. Reading a tensor on the GPU waits for the GPU.
"""

from torch import Tensor

from . import _ops
from .reference.sampling import Samples

Real = float | Tensor
Integer = int | Tensor


def _integer(value: Integer) -> int:
    # int() would fix a size that torch.compile keeps symbolic.
    return int(value) if isinstance(value, Tensor) else value


def adam_upd(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: Integer,
    beta1: Real,
    beta2: Real,
    lr: Real,
    eps: Real,
) -> None:
    """Take Adam's step number `step` (from 1), changing `param` and both averages in place.

    `eps` is added to the square root of `exp_avg_sq` before the bias correction, not after it.
    """
    scalars = _integer(step), float(beta1), float(beta2), float(lr), float(eps)
    _ops.adam_upd(param, grad, exp_avg, exp_avg_sq, *scalars)


def masked_adam_upd(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: Integer,
    beta1: Real,
    beta2: Real,
    lr: Real,
    eps: Real,
) -> None:
    """Like `adam_upd`, but change nothing where `grad` is zero."""
    scalars = _integer(step), float(beta1), float(beta2), float(lr), float(eps)
    _ops.masked_adam_upd(param, grad, exp_avg, exp_avg_sq, *scalars)


def adam_upd_with_perlr(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    perlr: Tensor,
    step: Integer,
    beta1: Real,
    beta2: Real,
    lr: Real,
    eps: Real,
) -> None:
    """Like `adam_upd`, with the rate `lr * perlr` for each element."""
    scalars = _integer(step), float(beta1), float(beta2), float(lr), float(eps)
    _ops.adam_upd_with_perlr(param, grad, exp_avg, exp_avg_sq, perlr, *scalars)


def total_variation_add_grad(
    param: Tensor, grad: Tensor, wx: Real, wy: Real, wz: Real, dense_mode: bool | Tensor
) -> None:
    """Add to `grad` the gradient of a Huber penalty on neighbours in `param` [N, C, X, Y, Z].

    Pairs along X weigh `wx / 6`, and so on. Without `dense_mode`, zeros in `grad` stay zero.
    """
    _ops.total_variation_add_grad(param, grad, float(wx), float(wy), float(wz), bool(dense_mode))


def infer_t_minmax(
    rays_o: Tensor, rays_d: Tensor, xyz_min: Tensor, xyz_max: Tensor, near: Real, far: Real
) -> tuple[Tensor, Tensor]:
    """Return when each ray enters and leaves the box, limited to [near, far].

    A miss gives `t_max <= t_min`.
    """
    return _ops.infer_t_minmax(rays_o, rays_d, xyz_min, xyz_max, float(near), float(far))


def infer_n_samples(rays_d: Tensor, t_min: Tensor, t_max: Tensor, stepdist: Real) -> Tensor:
    """Return how many steps of length `stepdist` cover each ray: one, even for a miss."""
    return _ops.infer_n_samples(rays_d, t_min, t_max, float(stepdist))


def infer_ray_start_dir(rays_o: Tensor, rays_d: Tensor, t_min: Tensor) -> tuple[Tensor, Tensor]:
    """Return each ray's point at `t_min`, and its direction with unit length."""
    return _ops.infer_ray_start_dir(rays_o, rays_d, t_min)


def sample_pts_on_rays(
    rays_o: Tensor,
    rays_d: Tensor,
    xyz_min: Tensor,
    xyz_max: Tensor,
    near: Real,
    far: Real,
    stepdist: Real,
) -> Samples:
    """Place points `stepdist` apart on the part of each ray that is in the box.

    Return the points [M, 3], ordered by ray; for each point whether it is outside the box, its ray
    and its step; and for each ray the number of points, `t_min` and `t_max`. To learn M, this waits
    for the current stream.
    """
    scalars = float(near), float(far), float(stepdist)
    return _ops.sample_pts_on_rays(rays_o, rays_d, xyz_min, xyz_max, *scalars)


def sample_ndc_pts_on_rays(
    rays_o: Tensor, rays_d: Tensor, xyz_min: Tensor, xyz_max: Tensor, N_samples: Integer
) -> tuple[Tensor, Tensor]:
    """Return evenly spaced points [R, S, 3] from o to o + d, and which are outside the box."""
    return _ops.sample_ndc_pts_on_rays(rays_o, rays_d, xyz_min, xyz_max, _integer(N_samples))


def sample_bg_pts_on_rays(
    rays_o: Tensor, rays_d: Tensor, t_max: Tensor, bg_preserve: Real, N_samples: Integer
) -> Tensor:
    """Return points [R, S, 3] from `t_max` towards infinity, folded back into the unit cube."""
    return _ops.sample_bg_pts_on_rays(
        rays_o, rays_d, t_max, float(bg_preserve), _integer(N_samples)
    )


def maskcache_lookup(
    world: Tensor, xyz: Tensor, xyz2ijk_scale: Tensor, xyz2ijk_shift: Tensor
) -> Tensor:
    """Read the boolean grid `world` nearest to `xyz * scale + shift`; False outside the grid."""
    return _ops.maskcache_lookup(world, xyz, xyz2ijk_scale, xyz2ijk_shift)


def cumdist_thres(dist: Tensor, thres: Real) -> Tensor:
    """Mark where the running sum along each row exceeds `thres`; each mark restarts the sum."""
    return _ops.cumdist_thres(dist, float(thres))


def raw2alpha(density: Tensor, shift: Real, interval: Real) -> tuple[Tensor, Tensor]:
    """Return `E = exp(density + shift)` and the opacity `1 - (1 + E) ** -interval`.

    For a result with a gradient, use `Raw2Alpha.apply`.
    """
    return _ops.raw2alpha(density, float(shift), float(interval), None)


def raw2alpha_nonuni(density: Tensor, shift: Real, interval: Tensor) -> tuple[Tensor, Tensor]:
    """Like `raw2alpha`, with an interval for each density."""
    return _ops.raw2alpha(density, float(shift), 0.0, interval)


def raw2alpha_backward(exp: Tensor, grad_back: Tensor, interval: Real) -> Tensor:
    """Return the density's gradient, from `raw2alpha`'s E and the opacity's gradient."""
    return _ops.raw2alpha_backward(exp, grad_back, float(interval), None)


def raw2alpha_nonuni_backward(exp: Tensor, grad_back: Tensor, interval: Tensor) -> Tensor:
    """Like `raw2alpha_backward`, with an interval for each density."""
    return _ops.raw2alpha_backward(exp, grad_back, 0.0, interval)


def alpha2weight(
    alpha: Tensor, ray_id: Tensor, n_rays: Integer
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Composite opacities along rays; `ray_id` must not decrease.

    Return each point's weight and the transmittance T before it; and for each ray the light that is
    left, and the range of points that count. A ray ends where T falls below 0.001: later points get
    the weight 0 and T = 1. A point whose id is outside [0, n_rays) gets the weight NaN.

    For results with a gradient, use `Alphas2Weights.apply`.
    """
    return _ops.alpha2weight(alpha, ray_id, _integer(n_rays))


def alpha2weight_backward(
    alpha: Tensor,
    weight: Tensor,
    T: Tensor,
    alphainv_last: Tensor,
    i_start: Tensor,
    i_end: Tensor,
    n_rays: Integer,
    grad_weights: Tensor,
    grad_last: Tensor,
) -> Tensor:
    """Return the gradient of `alpha`, given `alpha2weight`'s results.

    `weight`, `T` and `alphainv_last` are not read: computing them again is quicker.
    """
    rays = _integer(n_rays)
    return _ops.weights_backward(alpha, i_start, i_end, rays, grad_weights, grad_last, False)


class Raw2Alpha:
    @staticmethod
    def apply(density: Tensor, shift: Real, interval: Real) -> Tensor:
        """Return `raw2alpha`'s opacity, with a first-order gradient for `density`."""
        return _ops.opacity(density, float(shift), float(interval), None)


class Raw2Alpha_nonuni:
    @staticmethod
    def apply(density: Tensor, shift: Real, interval: Tensor) -> Tensor:
        """Return `raw2alpha_nonuni`'s opacity, with a first-order gradient for `density` only."""
        return _ops.opacity(density, float(shift), 0.0, interval)


class Alphas2Weights:
    @staticmethod
    def apply(alpha: Tensor, ray_id: Tensor, n_rays: Integer) -> tuple[Tensor, Tensor]:
        """Return `alpha2weight`'s weights and remaining light, with first-order gradients."""
        weight, alphainv_last, _, _ = _ops.weights(alpha, ray_id, _integer(n_rays))
        return weight, alphainv_last
