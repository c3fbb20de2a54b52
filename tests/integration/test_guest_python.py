"""hatch_cuda/guest/ runs in the user's Python, so these tests run it in a real Python 3.7."""

import ast
import json
import os
import sys
import textwrap
from pathlib import Path

import pytest
from support import run

from hatch_cuda import guest
from hatch_cuda.commands.matrix.pythons import get_python
from hatch_cuda.guest import probes
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.package.runtime_files import copy_runtime
from hatch_cuda.settings import read_settings

GUEST = Path(guest.__file__).parent
FILES = sorted(GUEST.rglob("*.py"))

STUB_TORCH = {
    "__init__.py": """
        import types
        from . import version

        __version__ = version.__version__
        opened = []
        ops = types.SimpleNamespace(load_library=opened.append)

        class Tensor:
            pass

        def compiled_with_cxx11_abi():
            return True
    """,
    "version.py": "__version__, git_version, cuda, hip = '1.13.1+cu117', 'abc', '11.7', None",
    "autograd.py": "forward_ad = None",
}

# This makes guest/ importable as `guest/__main__.py` does.
PRELUDE = f"""
import sys, types
from pathlib import Path

assert sys.version_info[:2] == (3, 7)
package = sys.modules["_hatch_cuda_guest"] = types.ModuleType("_hatch_cuda_guest")
package.__path__ = [{str(GUEST)!r}]
here = Path.cwd()

def answer(value):
    from _hatch_cuda_guest.runtime import _protocol
    _protocol.send({{"value": value}})
"""


@pytest.fixture(scope="session")
def python37():
    return get_python("3.7", read_settings()).executable


@pytest.fixture
def site(tmp_path):
    """A directory for PYTHONPATH, with a stub torch."""
    for name, code in STUB_TORCH.items():
        write(tmp_path / "site/torch" / name, textwrap.dedent(code))
    return tmp_path / "site"


@pytest.fixture
def in_python37(python37, site, tmp_path):
    """Run code in `tmp_path`, and return the values that it passes to `answer`."""

    def evaluate(code, **variables):
        env = {name: None for name in os.environ if "HATCH_CUDA_" in name}
        env.update(TORCH_CUDA_ARCH_LIST=None, PYTHONPATH=site, **variables)
        program = PRELUDE + textwrap.dedent(code)
        result = run(python37, "-B", "-s", "-c", program, cwd=tmp_path, env=env)
        output = []
        messages = list(_protocol.decode(result.stdout.splitlines(keepends=True), output.append))
        evaluate.output = "".join(output)
        return [message["value"] for message in messages]

    return evaluate


def write(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_every_module_imports(in_python37):
    names = []
    for file in FILES:
        parts = file.relative_to(GUEST).with_suffix("").parts
        if parts != ("__init__",) and file.name != "sitecustomize.py":
            names.append(".".join(parts).removesuffix(".__init__"))
    assert len(names) > 50
    in_python37(f"for name in {names}: __import__('_hatch_cuda_guest.' + name)")


def test_start_up_hook_imports_nothing_slow(python37):
    code = "import sys; print(*sys.modules)"
    without = run(python37, "-B", "-c", code, env={"PYTHONPATH": None}).stdout.split()
    env = {"PYTHONPATH": GUEST / "intercept/startup", "_HATCH_CUDA_SESSION": "{}"}
    assert set(run(python37, "-B", "-c", code, env=env).stdout.split()) - set(without) == {
        "sitecustomize",
        "_hatch_cuda_hook",
        "_hatch_cuda_guest",
        "_hatch_cuda_guest.runtime",
        "_hatch_cuda_guest.runtime._after_import",
        "_hatch_cuda_guest.runtime._command_line",
    }


def test_python_probe_answers_through_the_protocol(python37, site):
    command = probes.command(python37, "python_probe")
    reply = _protocol.ask(command, {}, timeout=60, env={"PYTHONPATH": str(site)})
    assert (reply.status, reply.output) == (0, "")
    assert reply.answer["version"][:2] == [3, 7]
    assert reply.answer["suffix"].startswith(".cpython-37m-")
    assert bytes.fromhex(reply.answer["torch"]) == bytes(site / "torch/__init__.py")


def manifest_build(file, torch, archs):
    return {
        "file": file,
        "kind": "library",
        "mapped_size": 0,
        "torch": torch,
        "torch_git": "abc",
        "stable_abi": None,
        "cuda": "11.7",
        "cxx11_abi": True,
        "python": ".cpython-37m.so",
        "archs": archs,
        "namespaces": {},
        "toolchain": {"nvcc": "11.7.99"},
    }


def install_kernels(site, builds, reference=None):
    """Write the package `kernels` as a wheel has it: with its own copy of the loader."""
    package = site / "kernels"
    copy_runtime("_loader", package)
    write(
        package / "__init__.py",
        "from ._loader import install\n"
        f"install(__name__, __file__, project='my-project', reference={reference!r})",
    )
    write(package / "manifest.json", json.dumps({"format": 1, "builds": builds}))
    with (package / "_gpus.py").open("a") as file:
        file.write("find_gpus = lambda: Gpus(((8, 6),), (12, 0))\n")
    for build in builds:
        write(package / build["file"])
    write(site / "my_project-1.2.dist-info/INSTALLER", "pip\n")


SAME_SUFFIX = "import importlib.machinery as m; m.EXTENSION_SUFFIXES[0] = '.cpython-37m.so'\n"
OTHER_TORCH = manifest_build("other_torch.so", "1.12.0+cu117", ["sm_86"])
OTHER_GPU = manifest_build("other_gpu.so", "1.13.1+cu117", ["sm_75"])
FITTING = manifest_build("fitting.so", "1.13.0+cu117", ["sm_80"])


def test_loader_chooses_the_build_that_fits(in_python37, site):
    install_kernels(site, [OTHER_TORCH, OTHER_GPU, FITTING])
    code = "import kernels, torch; answer(torch.opened); answer(str(kernels.__build__))"
    assert in_python37(SAME_SUFFIX + code) == [
        [str(site / "kernels/fitting.so")],
        "kernel: built for torch 1.13.0+cu117 (CUDA 11.7, sm_80)",
    ]


@pytest.mark.parametrize(
    ("builds", "expected"),
    [
        ([OTHER_TORCH], "wrong-torch"),
        ([OTHER_GPU], "wrong-gpu"),
        ([OTHER_TORCH, OTHER_GPU], "no-build-fits"),
    ],
)
def test_loader_refuses_and_gives_the_rebuild_command(in_python37, site, builds, expected):
    install_kernels(site, builds)
    code = "try: import kernels\nexcept ImportError as error: answer(error.hatch_cuda_error)"
    [(_what, _cause, next_step, error_code)] = in_python37(SAME_SUFFIX + code)
    assert error_code == expected
    assert "TORCH_CUDA_ARCH_LIST=8.6 " in next_step
    assert next_step.endswith("--no-deps --no-binary my-project my-project==1.2`")


def test_loader_falls_back_on_the_reference(in_python37, site):
    install_kernels(site, [OTHER_GPU], reference="math")
    code = "import kernels; answer([kernels.sqrt(9), kernels.__build__.kernel])"
    assert in_python37(SAME_SUFFIX + code) == [[3, False]]
    assert "[wrong-gpu]" in in_python37.output


def test_arguments_of_load_become_keys(in_python37, tmp_path):
    write(tmp_path / "include/a.h")
    code = """
        from _hatch_cuda_guest.runtime._arguments import load_keys
        arguments = {
            "sources": [here / "a.cu", "include/a.h", "/elsewhere/b.cpp"],
            "extra_include_paths": ["include", "missing"],
            "extra_cflags": ["-O3 -DNAME='a b'"],
            "extra_cuda_cflags": ["-I", str(here / "include"), "--std=c++14"],
            "extra_ldflags": ["-lcublas -lc10"],
        }
        answer(load_keys(arguments, here, ("-G", "")))
    """
    assert in_python37(code) == [
        {
            "sources": ["a.cu", "/elsewhere/b.cpp"],
            "include_dirs": ["include"],
            "cxx_flags": ["-O3", "-DNAME=a b"],
            "nvcc_flags": ["-G", "-Iinclude"],
            "link_flags": ["-lcublas"],
        }
    ]


def test_extension_becomes_keys(in_python37):
    code = """
        from distutils.core import Distribution, Extension
        from _hatch_cuda_guest.runtime._arguments import extension_keys
        extension = Extension(
            "m",
            ["b.cpp", "a.cu"],
            define_macros=[("A", None), ("B", "2"), ("C",)],
            libraries=["torch", "cublas"],
            extra_compile_args={"cxx": ["-x", "c++", "-Wall"], "nvcc": ["-lineinfo"]},
        )
        command = Distribution().get_command_obj("build_ext")
        command.ensure_finalized()
        command.use_ninja = True
        answer(extension_keys(extension, command, here, ["-O2", "-pipe", "-DB=1"]))
    """
    assert in_python37(code) == [
        {
            "sources": ["a.cu", "b.cpp"],
            "include_dirs": [],
            "defines": ["A", "B=2"],
            "cxx_flags": ["-O2", "-UC", "-Wall"],
            "nvcc_flags": ["-UC", "-lineinfo"],
            "link_flags": [],
            "libraries": ["cublas"],
        }
    ]


def test_store_finds_a_build_until_an_input_changes(in_python37, tmp_path):
    for checkout in "one", "two":
        write(tmp_path / checkout / "a.cu", "source")
        write(tmp_path / checkout / "a.h", "header")
    code = """
        import hashlib, torch
        from _hatch_cuda_guest.intercept import reuse, store
        from _hatch_cuda_guest.intercept.call import make_call
        from _hatch_cuda_guest.runtime._arguments import load_keys
        from _hatch_cuda_guest.runtime._digests import file_digest
        from _hatch_cuda_guest.runtime._gpus import Gpus

        def call_in(checkout, *flags):
            given = {"sources": [checkout + "/a.cu"], "extra_cuda_cflags": flags}
            return make_call("m", given["sources"], lambda root: load_keys(given, root))

        def find(call, gpu):
            built = store.find(store.folder_of(call, torch), call, Gpus((gpu,), (12, 0)))
            return built and built.file

        call = call_in("one")
        folder = store.folder_of(call, torch)
        answer(str(folder.parent))
        answer(find(call, (8, 6)))

        sha256 = hashlib.sha256(b"binary").hexdigest()
        built = store.CachedBinary("m.so", sha256, ["sm_86"], "11.7", [], [])
        made = reuse.Circumstances(None, ["7.5", "8.6"], ["sm_75"], None, None, None)
        store.publish_binary(folder, built.file, b"binary")
        store.publish_record(folder, call, built, made, {here / "one/a.h": file_digest("one/a.h")})

        answer([find(call, (8, 6)), find(call_in("two"), (8, 6))])
        answer([find(call, (7, 5)), find(call_in("one", "-G"), (8, 6))])
        Path("two/a.h").write_text("edited")
        answer([find(call, (8, 6)), find(call_in("two"), (8, 6))])
    """
    session = {"cache": str(tmp_path / "cache"), "replaced": {}, "folder": str(tmp_path)}
    assert in_python37(code, _HATCH_CUDA_SESSION=json.dumps(session), HATCH_CUDA_VERBOSE="1") == [
        str(tmp_path / "cache/modules"),
        None,
        ["m.so", "m.so"],
        [None, None],
        ["m.so", None],
    ]
    assert "m.so: it has code only for sm_86" in in_python37.output
    assert f"m.so: {tmp_path}/two/a.h has changed" in in_python37.output


def test_architectures_are_chosen(in_python37):
    code = """
        from _hatch_cuda_guest.shared.arch_choice import Compiler, Wanted, choose_archs, name_archs
        from _hatch_cuda_guest.shared.archs import describe_archs, parse_archs, parse_capability

        supported = [parse_capability(name) for name in ("6.0", "7.5", "8.0", "9.0")]
        compiler = Compiler("12.4", supported, parse_archs(["6.0", "7.5", "8.0"]).archs)
        modules = {"plain": name_archs(), "hopper": name_archs((parse_archs("9.0a"), "`archs`"))}
        for listed in None, parse_archs("8.0;9.0+PTX"), parse_archs("Turing"):
            choices = choose_archs(Wanted(listed), modules, compiler)
            answer([describe_archs(choice.archs) for choice in choices.values()])
    """
    assert in_python37(code, HATCH_CUDA_VERBOSE="1") == [
        ["7.5 8.0+PTX", "9.0a"],
        ["8.0 9.0+PTX", "9.0a+PTX"],
        ["7.5+PTX", ""],
    ]
    assert "chose 7.5+PTX for plain: TORCH_CUDA_ARCH_LIST gives 7.5+PTX" in in_python37.output


def test_editable_build_goes_stale(in_python37, tmp_path):
    for name in "pyproject.toml", "csrc/a.cu":
        write(tmp_path / name)
    code = """
        import importlib.machinery
        from _hatch_cuda_guest.runtime import _stale
        from _hatch_cuda_guest.runtime._digests import file_digest

        def digests(name):
            return {str(here / name): file_digest(name)}

        record = {
            "config": digests("pyproject.toml"),
            "variables": {},
            "target": {
                "torch": _stale.torch_identity(here / "site/torch"),
                "python": importlib.machinery.EXTENSION_SUFFIXES[0],
                "gpus": [],
            },
            "modules": {"m": {"globs": {"csrc/*": ["csrc/a.cu"]}, "files": digests("csrc/a.cu")}},
        }
        answer(_stale.Present(str(here), {}, {}).why_stale(record, "m"))
        answer(_stale.Present(str(here), {"HATCH_CUDA_DEBUG": "1"}, {}).why_stale(record, "m"))
        for name in "csrc/a.cu", "csrc/b.cu", "site/torch/version.py", "pyproject.toml":
            Path(name).write_text("# edited")
            answer(_stale.Present(str(here), {}, {}).why_stale(record, "m"))
    """
    assert in_python37(code) == [
        None,
        "HATCH_CUDA_DEBUG has changed",
        "csrc/a.cu has changed",
        "csrc/b.cu is new",
        "it was built for another torch",
        "pyproject.toml has changed",
    ]


def test_editable_importer_finds_its_build_and_reports_a_stale_one(in_python37, site, tmp_path):
    importer = site / "_importer"
    copy_runtime("_editable", importer, as_init=True)
    install = {
        "id": "1",
        "project": "my-project",
        "root": str(tmp_path),
        "cache": str(tmp_path / "cache"),
        "builds": "editable",
        "homes": {},
        "variables": {},
        "builder": {"python": str(tmp_path / "gone"), "path": []},
    }
    record = {
        "format": 1,
        "install": "1",
        "variables": {},
        "target": None,
        "config": {},
        "modules": {"m": {"file": "m.py", "globs": {"*.cu": []}, "files": {}}},
    }
    write(importer / "install.json", json.dumps(install))
    write(importer / "built/record.json", json.dumps(record))
    write(importer / "built/m.py", "VALUE = 42")
    code = """
        import _importer
        _importer.install(str(here), ["m"], {})
        try:
            import m
            answer(m.VALUE)
        except ImportError as error:
            answer(error.hatch_cuda_error[1])
    """
    assert in_python37(code) == [42]
    write(tmp_path / "a.cu")
    assert in_python37(code) == [
        "its binary is stale (a.cu is new), and there is no hatch-cuda to rebuild it."
    ]


def test_after_import_calls_back_for_earlier_and_later_imports(in_python37):
    code = """
        from _hatch_cuda_guest.runtime._after_import import after_import
        after_import({
            "pathlib": lambda module: answer(module.__name__),
            "torch.version": lambda module: answer(module.cuda),
        })
        answer("before torch")
        import torch
    """
    assert in_python37(code) == ["pathlib", "before torch", "11.7"]


def test_guest_imports_only_the_standard_library_torch_and_itself():
    allowed = {*sys.stdlib_module_names, "torch", "setuptools"}
    outside = []
    for file in FILES:
        depth = len(file.relative_to(GUEST).parts)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.level:
                # Files of runtime/ are copied into wheels without the other directories.
                assert node.level <= (1 if file.parent.name == "runtime" else depth), file
                names = []
            elif isinstance(node, ast.ImportFrom):
                names = [node.module]
            else:
                continue
            outside += [(file.name, name) for name in names if name.split(".")[0] not in allowed]
    # The two are neighbours on PYTHONPATH.
    assert outside == [("sitecustomize.py", "_hatch_cuda_hook")]


def vermin(version, files):
    options = ["--no-tips", "--no-config-file", "--processes=1", "--violations"]
    run(sys.executable, "-c", "import vermin; vermin.main()", f"-t={version}-", *options, *files)


def test_vermin_finds_nothing_newer_than_python_37():
    vermin("3.7", FILES)


def test_vermin_finds_nothing_newer_than_python_36_in_what_any_python_runs():
    files = [*GUEST.rglob("__init__.py"), *GUEST.glob("intercept/startup/*.py")]
    for name in "__main__", "probes/python_probe", "runtime/_after_import", "runtime/_protocol":
        files.append(GUEST / f"{name}.py")
    vermin("3.6", [*files, GUEST / "runtime/_command_line.py"])
