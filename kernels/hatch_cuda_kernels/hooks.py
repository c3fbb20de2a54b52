"""A fused path does not call the modules that it replaces, so their hooks would not run."""

from torch import nn


def has_hooks(module: nn.Module) -> bool:
    """Hooks that are registered for all modules count too."""
    forward = module._forward_hooks or module._forward_pre_hooks
    backward = module._backward_hooks or module._backward_pre_hooks
    return bool(forward or backward or nn.modules.module._has_any_global_hook())


def is_untouched(module: nn.Module) -> bool:
    """Whether a call of the module runs its class's `forward`, and nothing else."""
    return "forward" not in vars(module) and not has_hooks(module)
