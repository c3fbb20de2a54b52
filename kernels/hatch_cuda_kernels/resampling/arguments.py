"""The public functions' short forms of factors and padding, written out for the operators."""

import operator
from collections.abc import Sequence

from torch import Tensor

IntOrInts = int | Sequence[int]


def _integers(value: IntOrInts, name: str, lengths: tuple[int, ...], forms: str) -> list[int]:
    items = value if isinstance(value, Sequence) else [value, value]
    if len(items) not in lengths:
        raise ValueError(f"{name} must be {forms}, not {value!r}")
    try:
        return [operator.index(item) for item in items]
    except TypeError:
        raise TypeError(f"{name} must be {forms}, not {value!r}") from None


def factors(value: IntOrInts, name: str) -> list[int]:
    """Return [x, y]."""
    result = _integers(value, name, (2,), "an int or two ints (x, y)")
    if min(result) < 1:
        raise ValueError(f"{name} must be at least 1, not {value!r}")
    return result


def padding_by_axis(value: IntOrInts) -> list[int]:
    """Return [x0, x1, y0, y1], reading a pair as (x, y)."""
    pads = _integers(value, "padding", (2, 4), "an int, or ints (x, y) or (x0, x1, y0, y1)")
    return pads if len(pads) == 4 else [pads[0], pads[0], pads[1], pads[1]]


def padding_by_side(value: IntOrInts) -> list[int]:
    """Return [x0, x1, y0, y1], reading a pair as (before, after)."""
    pads = _integers(value, "pad", (2, 4), "an int, or ints (before, after) or (x0, x1, y0, y1)")
    return pads if len(pads) == 4 else pads * 2


def filter_size(f: Tensor | None, name: str = "f") -> tuple[int, int]:
    """Return the number of taps along x and along y."""
    if f is None:
        return 1, 1
    if f.ndim not in (1, 2) or f.numel() == 0:
        raise RuntimeError(
            f"{name} must be a vector or a matrix with at least one tap, "
            f"but its shape is {list(f.shape)}"
        )
    return f.shape[-1], f.shape[0]


def centred_padding(
    padding: IntOrInts, f: Tensor | None, extra: list[tuple[int, int]]
) -> list[int]:
    """Pad each side by half of: the filter's taps, plus that side's `extra`."""
    pads = padding_by_axis(padding)
    for axis, taps in enumerate(filter_size(f)):
        before, after = extra[axis]
        pads[2 * axis] += (taps + before) // 2
        pads[2 * axis + 1] += (taps + after) // 2
    return pads


def transposed_padding(
    x_shape: Sequence[int],
    y_shape: Sequence[int],
    f: Tensor | None,
    up: Sequence[int],
    down: Sequence[int],
    padding: Sequence[int],
) -> list[int]:
    """Return the padding with which `upfirdn2d` maps its result y back to the shape of x."""
    pads = []
    for axis, taps in enumerate(filter_size(f)):
        before = taps - 1 - padding[2 * axis]
        padded = (x_shape[3 - axis] - 1) * up[axis] + taps
        pads += [before, padded - y_shape[3 - axis] * down[axis] - before]
    return pads
