import math

calls = []


def scale_add(x, y, alpha):
    calls.append("scale_add")
    return alpha * x * x + y


def cube(x, *, gain):
    return gain * x**3


def cube_backward(ctx, grad):
    (x,) = ctx.saved_tensors
    return grad * 3 * ctx.gain * x * x


def mixed(x, shift, steps, mode, negate, extra):
    factor = (sum(steps) if mode == "sum" else math.prod(steps)) + (extra or 0)
    return x * (-factor if negate else factor), x if shift is None else x + shift


def accumulate(total, x):
    total += x


def copy(x):
    return x
