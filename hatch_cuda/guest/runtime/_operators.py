"""Register declared operators with torch's dispatcher: schema, reference, fake tensors, autocast.

The binary adds only the CUDA kernels, so all of this also works where the binary is not loaded.
"""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Sequence

import torch

from . import _autograd, _compat, _detours, _lists, _loader, _transforms
from ._errors import import_error
from ._plain_operators import as_dispatched, plain_operator

if TYPE_CHECKING:
    from typing import Literal  # novermin

Function = Callable[..., Any]

# The operators by name. They are kept here so that reloading the module does not define them again.
_defined: dict[str, DefinedOperator] = {}

_CAN_REGISTER = hasattr(getattr(torch, "library", None), "register_fake")
# Whether torch.compile is tracing. It can follow only a `torch.ops` entry. `bool()` is False.
is_traced: Callable[[], bool] = torch.compiler.is_dynamo_compiling if _CAN_REGISTER else bool


class OperatorLibrary:
    """A module's `__library__`."""

    def __init__(self, module: str, file: str, project: str, namespace: str) -> None:
        self.module, self.namespace = module, namespace
        self.operators = _defined
        self.build = _load(module, Path(file).parent, project)

    def define(self, name: str, schema: str, **options: Any) -> tuple[Function, Function]:
        """Define an operator. Return the function for torch.compile, and a faster one for it.

        The faster function takes every argument, by position.
        """
        if not _CAN_REGISTER:
            plain = _plain(name, schema, **options)
            return plain, plain
        if name not in _defined:
            if hasattr(getattr(torch.ops, self.namespace), name):
                raise import_error(
                    self.module,
                    f"other code has already defined torch.ops.{self.namespace}.{name}",
                    "import only one of the two, or rename this module or operator.",
                    code="namespace-clash",
                )
            _defined[name] = DefinedOperator(self.namespace, name, schema, **options)
        return _defined[name].traced, _defined[name].call


@functools.lru_cache(maxsize=None)
def _load(module: str, folder: Path, project: str) -> _loader.BuildInfo:
    def open_binary(path: Path, _build: object) -> None:
        torch.ops.load_library(str(path))

    return _loader.load(module, folder, project, has_reference=True, open_binary=open_binary)


def _lazy(name: str) -> Function:
    """Return `module:function`, imported at its first call: its module may import the operators."""
    find = functools.lru_cache(maxsize=None)(lambda: _compat.resolve_name(name))
    return lambda *args, **kwargs: find()(*args, **kwargs)


def _plain(
    name: str,
    schema: str,
    reference: str,
    backward: str | Literal[False] | None = None,
    setup_context: str | None = None,
    autocast: bool | str = False,
    **_for_kernels_and_tracing: Any,
) -> Function:
    formula = _lazy(backward) if backward else backward is None
    setup = _lazy(setup_context) if setup_context else None
    return plain_operator(name, schema, _lazy(reference), formula, setup, autocast)


class DefinedOperator:
    def __init__(
        self,
        namespace: str,
        name: str,
        schema: str,
        *,
        reference: str,
        backward: str | Literal[False] | None = None,
        setup_context: str | None = None,
        fake: str | None = None,
        samples: str | None = None,
        autocast: bool | str = False,
        devices: Sequence[str] = ("cuda",),
        random: bool = False,
    ) -> None:
        library = self._library = torch.library.Library(namespace, "FRAGMENT")
        tags = [torch.Tag.pt2_compliant_tag, *([torch.Tag.nondeterministic_seeded] * random)]
        library.define(name + schema, tags=tuple(tags))
        self.op = getattr(getattr(torch.ops, namespace), name).default
        self.devices, self.random = devices, random
        self.reference = _lazy(reference)
        self.samples = _lazy(samples) if samples else None
        self.differentiable = backward is not False
        self._arguments = self.op._schema.arguments
        self._positional = sum(not argument.kwarg_only for argument in self._arguments)
        self._results = len(self.op._schema.returns)
        self._reference = _detours.tolerating_symbols(
            _autograd.by_position(self.op, self.reference)
        )
        self._autocast = autocast
        formula = _lazy(backward) if backward else backward is None
        setup = _lazy(setup_context) if setup_context else None
        # Unlike `op`, this does not look for __torch_function__. Its callers have done that.
        boxed = functools.partial(torch._C._dispatch_call_boxed, self.op._handle)
        dispatch = _autograd.by_position(self.op, boxed)
        if random:
            dispatch = _detours.never_merged(library, self.op, schema, dispatch)
        plain = _transforms.through_reference(self.op, self._reference, formula)
        self._tracked = _autograd.track(self.op, dispatch, self._reference, formula, setup, plain)
        self._for_torch_func = _transforms.for_torch_func(self.op, self._reference, formula, setup)
        self.call = self._shortcut()
        # Only a number that the reference gives is known to follow from the arguments' shapes.
        self.traced = self.op if fake else _detours.for_tracing(library, self.op, schema)
        kernels = _detours.connect_kernels(library, self.op, schema, devices, self._complete)
        without_kernel = self._run_reference
        if not any("Tensor" in str(argument.type) for argument in self._arguments):
            without_kernel = _detours.by_device_argument(
                self.op, kernels, self._run_reference, self._complete
            )
            self.call = _detours.on_default_device(self.op, self.call)
            self.traced = _detours.on_default_device(self.op, self.traced)
        library.impl(name, without_kernel, "CompositeExplicitAutograd")
        library.impl(name, lambda *a, **k: self._tracked(self._complete(a, k)), "Autograd")

        def shapes(*args: Any, **kwargs: Any) -> Any:
            if fake:
                function = _detours.tolerating_symbols(_autograd.by_position(self.op, _lazy(fake)))
                return function(*self._complete(args, kwargs))
            return self._run_reference(*args, **kwargs) if self._results else None

        torch.library.register_fake(self.op, shapes, lib=library)
        if autocast:
            library.impl(name, functools.partial(self._cast, "cuda"), "AutocastCUDA")
            library.impl(name, functools.partial(self._cast, "cpu"), "AutocastCPU")

    def _complete(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """Put back the arguments that the dispatcher drops when they equal their defaults."""
        rest = self._arguments[len(args) :]
        return (*args, *(kwargs.get(argument.name, argument.default_value) for argument in rest))

    # An operator may have a keyword argument called `self` or `device`. Python 3.7 has no
    # positional-only parameters, so this method and `_cast` give theirs names that cannot clash.
    def _run_reference(__self, *args: Any, **kwargs: Any) -> Any:
        self = __self
        every = self._complete(args, kwargs)
        with torch._C._DisableAutocast():
            result = self._reference(*every)
        if not self._results:
            return None
        # The schema promises new tensors, but a reference may return an argument or a view of it.
        seen = _lists.tensors_in(every)
        is_alias = torch._C._is_alias_of  # type: ignore[attr-defined]

        def as_new(value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return value
            is_seen = any(is_alias(value, other) for other in seen)
            seen.append(value)
            return value.clone() if is_seen else value

        if self._results > 1:
            return tuple(_lists.mapped(as_new, value) for value in result)
        return _lists.mapped(as_new, result)

    def _cast(__self, __device: str, *args: Any, **kwargs: Any) -> Any:
        """Call the operator for the dispatcher, under autocast."""
        cast = [_lists.mapped(__self._caster(__device), value) for value in args]
        with torch._C._DisableAutocast():
            return __self.op(*cast, **kwargs)

    def _caster(self, device: str) -> Function:
        """Return a function that casts an argument if it is a float on `device`, except float64."""
        wanted = self._autocast
        dtype = torch.get_autocast_dtype(device) if wanted is True else getattr(torch, str(wanted))
        is_on_device = f"is_{device}"

        def cast(value: Any) -> Any:
            if not isinstance(value, torch.Tensor) or value.dtype in (dtype, torch.float64):
                return value
            is_cast = value.is_floating_point() and getattr(value, is_on_device)
            return value.to(dtype) if is_cast else value

        return cast

    def _call_under_autocast(self, args: tuple[Any, ...]) -> Any:
        """Do what the dispatcher and `_cast` would. The arguments have no lists of tensors."""
        for device in ("cuda", "cpu"):
            if not torch.is_autocast_enabled(device):
                continue
            is_on_device = f"is_{device}"
            for value in args:
                if getattr(value, is_on_device, False):
                    # As in `_cast`, keyword-only arguments stay as they are.
                    cast = map(self._caster(device), args[: self._positional])
                    args = (*cast, *args[self._positional :])
                    with torch._C._DisableAutocast():
                        return self._tracked(args)
        return self._tracked(args)

    def _shortcut(self) -> Function:
        """Return a function that calls our autograd code directly, whenever that is safe.

        Reaching that code through the dispatcher would double the cost of a small call.
        """
        dispatch, tracked = _autograd.by_position(self.op, self.op), self._tracked
        overridden = torch.overrides.has_torch_function
        # Only the dispatcher looks into lists for __torch_function__, and makes a str a device.
        types = [str(argument.real_type) for argument in self._arguments]
        needs_dispatcher = any("List[Tensor]" in kind or "Device" in kind for kind in types)
        transformed, traced = torch._C._are_functorch_transforms_active, torch._C._is_tracing
        casting = torch._C._is_any_autocast_enabled if self._autocast else bool  # bool() is False
        # A list like `int[2]` also accepts one number, which only the dispatcher expands.
        fixed = [index for index, argument in enumerate(self._arguments) if argument.N]

        def call(*args: Any) -> Any:
            if transformed():
                if overridden(args) or casting():
                    return dispatch(*args)
                return self._for_torch_func(*map(as_dispatched, args, self._arguments))
            if needs_dispatcher or overridden(args) or traced():
                return dispatch(*args)
            for index in fixed:
                if isinstance(args[index], (int, float)):
                    return dispatch(*args)
            return self._call_under_autocast(args) if casting() else tracked(args)

        return call
