"""Editable installs: an import runs what the sources say now, or says why it cannot."""

import json
import re
import shlex
import shutil
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from environments import borrowed_torch_venv, require_hook
from stand_ins import UV, own_cache, site_of, stand_in_torch, stand_in_venv
from support import (
    ROOT,
    UNPRIVILEGED,
    UPGRADED,
    append,
    build,
    copy_project,
    edit,
    run,
    unpack,
    upgraded,
)

from hatch_cuda.settings import read_settings
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.lockfile import BUILT_IN, read_lock

ANSWER = "from plain import _C; print('answer', _C.answer())"
IMPORT_ENV = {"HATCH_CUDA_MODE": "require", "HATCH_CUDA_CACHE": None, "PYTHONPATH": None}


class Checkout:
    """A project, installed as editable in a venv that has no hatch-cuda."""

    def __init__(self, folder, hook, name="plain", python=None, pip=False):
        self.root = copy_project(name, folder / "my project")
        self.python = python or stand_in_venv(folder / "venv", pip)
        self.cache = own_cache(folder / "cache")
        self.installer = [self.python, "-m", "pip"] if pip else [UV, "pip"]
        require_hook(self.root, hook)

    def install(self, **env):
        env = {"HATCH_CUDA_CACHE": self.cache, "VIRTUAL_ENV": self.python.parents[1], **env}
        run(*self.installer, "install", "-e", self.root, env=env)
        return self

    def run(self, code=ANSWER, cwd="/", **env):
        return run(self.python, "-c", code, cwd=cwd, env=IMPORT_ENV | env, check=False).stdout

    def add(self, number):
        edit(self.root / "csrc/answer.cpp", "(answer())", f"(answer() + {number})")

    def compiled(self):
        (log,) = self.cache.glob("builds/*/build.log")
        return sorted(set(re.findall(r"src/csrc/(\w+\.(?:cu|cpp)) ", log.read_text())))


@pytest.fixture(scope="module")
def installed(tmp_path_factory, hook_wheel):
    return Checkout(tmp_path_factory.mktemp("editable"), hook_wheel).install()


@pytest.fixture
def checkout(installed, tmp_path):
    """Whatever a test does to the sources or to torch is undone."""
    saved = shutil.copytree(installed.root, tmp_path / "saved")
    yield installed
    shutil.rmtree(installed.root)
    shutil.copytree(saved, installed.root)
    stand_in_torch(site_of(installed.python))


def test_import_rebuilds_only_what_an_edit_touched(checkout):
    assert checkout.run() == "answer 42\n"
    edit(checkout.root / "csrc/answer.h", "42", "43")
    output = checkout.run()
    assert output.startswith("hatch-cuda: rebuilding plain._C: csrc/answer.h has changed\n")
    assert output.endswith("answer 43\n") and checkout.compiled() == ["answer.cpp", "answer.cu"]
    edit(checkout.root / "csrc/answer.cu", "return kAnswer", "return kAnswer + 1")
    assert checkout.run().endswith("answer 44\n") and checkout.compiled() == ["answer.cu"]
    assert checkout.run() == "answer 44\n"
    edit(checkout.root / "csrc/answer.cu", "return kAnswer + 1", "return kAnswer")
    assert checkout.run() == "answer 43\n"


def test_edit_that_keeps_the_files_time_and_size(checkout, tmp_path):
    source = checkout.root / "csrc/answer.cpp"
    before = shutil.copy2(source, tmp_path)
    edit(source, "(answer()); }", "(-answer());}")
    shutil.copystat(before, source)
    assert checkout.run().endswith("answer -42\n")


def test_flags_for_the_systems_toolchain(tmp_path, hook_wheel):
    checkout = Checkout(tmp_path, hook_wheel).install()
    prefix = install(read_lock(BUILT_IN / "cuda-13.0.yml"), read_settings())
    compiler = prefix / "bin/x86_64-conda-linux-gnu-g++"
    system = {"HATCH_CUDA_TOOLCHAIN": "system", "CUDA_HOME": prefix, "CXX": compiler}
    assert checkout.run(CXXFLAGS="-DMORE=1") == "answer 42\n"  # a pinned one ignores them
    checkout.add("MORE")
    assert checkout.run(CXXFLAGS="-DMORE=1", **system).endswith("answer 43\n")
    assert checkout.run(CXXFLAGS="-DMORE=1", **system) == "answer 43\n"
    output = checkout.run(CXXFLAGS="-DMORE=2", **system)
    assert "CXXFLAGS has changed" in output and output.endswith("answer 44\n")


def test_new_source_and_new_module_need_no_reinstall(checkout):
    (checkout.root / "csrc/more.cpp").write_text("int more() { return 1; }\n")
    assert "rebuilding plain._C: csrc/more.cpp is new" in checkout.run()
    table = '[tool.cuda-kernels.modules."extra.inner.second"]\nsources = ["csrc/answer.*"]\n'
    append(checkout.root / "pyproject.toml", table + 'exclude = ["csrc/*.cu"]')
    edit(checkout.root / "csrc/answer.cpp", "(answer())", "(7)")
    assert checkout.run("import extra.inner.second as m; print(m.answer())").endswith("\n7\n")


def test_new_header_that_hides_a_recorded_one(checkout):
    append(checkout.root / "pyproject.toml", 'include-dirs = ["include"]')
    (checkout.root / "include").mkdir()
    header = (checkout.root / "csrc/answer.h").rename(checkout.root / "include/answer.h")
    assert checkout.run().endswith("answer 42\n")
    (checkout.root / "csrc/answer.h").write_text(header.read_text().replace("42", "43"))
    output = checkout.run()
    assert "csrc/answer.h is new" in output and output.endswith("answer 43\n")


def test_file_of_flags_and_header_that_a_macro_names(checkout):
    for name, value in ("first/other.h", 0), ("second/v.h", 1):
        (checkout.root / name).parent.mkdir()
        (checkout.root / name).write_text(f"#define V {value}")
    (checkout.root / "flags").write_text("-DW=10 -Ifirst -Isecond")
    append(checkout.root / "pyproject.toml", 'cxx-flags = ["@flags"]')
    source = checkout.root / "csrc/answer.cpp"
    source.write_text(f'#define NAME "v.h"\n#include NAME\n{source.read_text()}')
    checkout.add("V + W")
    assert checkout.run().endswith("answer 53\n")
    edit(checkout.root / "flags", "10", "20")
    assert checkout.run().endswith("answer 63\n")
    (checkout.root / "first/v.h").write_text("#define V 2")
    assert checkout.run().endswith("answer 64\n")


def test_an_upgrade_of_hatch_cuda_in_the_environment_rebuilds(checkout, tmp_path):
    (checkout.root / "csrc/answer.cu").write_text(UPGRADED)
    assert checkout.run().endswith("answer 1\n")
    same_version = [*checkout.cache.glob("builders/*/lib/python/site-packages")]
    path = ":".join(map(str, [upgraded(tmp_path), *same_version]))
    output = checkout.run(PYTHONPATH=path)
    assert "hatch-cuda has changed" in output and output.endswith("answer 2\n")
    assert checkout.run(PYTHONPATH=path) == "answer 2\n"
    assert checkout.run(PYTHONPATH=":".join(map(str, same_version))) == "answer 1\n"


def test_install_of_the_first_release_is_taken_over(checkout, hook_wheel, tmp_path):
    """Its importer knew nothing of upgrades, and its records name no hatch-cuda."""
    site = unpack(hook_wheel, tmp_path / "site")
    importer = site / "_plain_editable"
    shutil.copytree(site_of(checkout.python) / importer.name, importer)
    edit(importer / "__init__.py", "FOLLOWS_UPGRADES = True", "")
    (importer / "_refresh.py").write_text("raise ImportError('the old importer ran')")
    edit(importer / "install.json", '"tools"', '"unknown"')
    edit(importer / "install.json", "editables/plain-", "editables/first-")
    edit(importer / "built/record.json", '"tool"', '"unknown"')
    dependencies = checkout.cache.glob("builders/*/lib/python/site-packages")
    path = ":".join(map(str, [site, *dependencies]))
    code = f"import site; site.addsitedir({str(site)!r}); {ANSWER}"
    output = checkout.run(code, PYTHONPATH=path)
    assert "hatch-cuda has changed" in output and output.endswith("answer 42\n")
    assert checkout.run(code, PYTHONPATH=path) == "answer 42\n"


def test_build_that_saw_no_gpu_is_made_again_for_a_gpu_that_it_lacks(checkout):
    edit(checkout.root / "pyproject.toml", 'reference = "plain.reference"', 'archs = ["9.0"]')
    env = {"TORCH_CUDA_ARCH_LIST": "native", "CUDA_VISIBLE_DEVICES": ""}
    assert checkout.run(**env).endswith("answer 42\n")

    def on_gpu(name):
        code = f"from _plain_editable import _stale; _stale.visible_gpus = lambda: [{name!r}]"
        return checkout.run(f"{code}; {ANSWER}", **env)

    assert on_gpu("9.0") == "answer 42\n"
    assert "rebuilding plain._C" in on_gpu("8.0")


def test_compile_error_is_raised_though_there_is_a_reference_and_an_old_binary(checkout):
    checkout.add("nonsense")
    output = checkout.run(HATCH_CUDA_MODE=None)
    message = output.partition("ImportError: cannot rebuild plain._C: ")[2]
    assert "[compile-failed]" in message
    assert "answer.cpp:9" in message and "nonsense" in message and "answer 42" not in output
    assert checkout.run(HATCH_CUDA_MODE="reference") == "answer -1\n"


def test_ranks_that_start_together_all_get_the_new_code(checkout):
    checkout.add(3)
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(checkout.run, [ANSWER] * 3))
    assert all(output.endswith("answer 45\n") for output in outputs), outputs


def test_process_that_holds_the_old_binary_is_told_to_restart(checkout):
    code = (
        "import importlib, pathlib, plain._C as m\n"
        "file = pathlib.Path('csrc/answer.cpp')\n"
        "file.write_text(file.read_text().replace('(answer())', '(answer() + 3)'))\n"
        "importlib.reload(m)"
    )
    assert "[restart-needed]" in checkout.run(code, cwd=checkout.root)


def test_another_torch_gets_a_new_build(checkout):
    stand_in_torch(site_of(checkout.python), "2.12.0+cu130")
    output = checkout.run("import plain._C as m; print(m.__build__)")
    assert "rebuilding plain._C: it was built for another torch" in output
    assert "kernel: built for torch 2.12.0+cu130" in output
    (other,) = re.findall(r"build\.ninja in (.+)", output)
    shutil.rmtree(other)


def test_another_copy_of_the_sources_does_not_get_these_kernels(checkout, plain):
    output = checkout.run(cwd=plain)
    assert "[wrong-checkout]" in output and f"{checkout.root}/plain" in output


def test_binary_that_setup_py_left_in_the_sources_is_passed_over(checkout):
    (checkout.root / "plain/_C.so").write_text("old")
    assert checkout.run() == "answer 42\n"


def test_rebuild_from_the_directory_of_hatch_cudas_own_checkout(checkout):
    checkout.add(5)
    assert checkout.run(cwd=ROOT).endswith("answer 47\n")


def test_debug_switch_gives_lines_in_the_users_files(checkout):
    def lines(**env):
        output = checkout.run("import plain._C as m; print(m.__build__.path)", **env)
        binary = Path(output.splitlines()[-1])
        with binary.open("rb") as file:
            host = ELFFile(file).get_section_by_name(".debug_line") is not None
        return host, b".nv_debug_line_sass" in binary.read_bytes()

    assert lines(HATCH_CUDA_DEBUG=1) == (True, True)
    assert lines() == (False, False)


def test_compile_commands_compile_and_stay_out_of_the_sdist(checkout):
    entries = json.loads((checkout.root / "compile_commands.json").read_text())
    assert sorted(Path(entry["file"]) for entry in entries) == sorted(
        checkout.root.glob("csrc/*.c*")
    )
    for entry in entries:
        assert entry["file"] in entry["arguments"]
        run(*entry["arguments"], cwd=entry["directory"])
    with tarfile.open(build(checkout.root, target="sdist")) as sdist:
        assert not [name for name in sdist.getnames() if "compile_commands" in name]


def test_compile_commands_of_another_tool_are_kept(checkout):
    (checkout.root / "compile_commands.json").write_text("[]")
    checkout.add(6)
    assert checkout.run().endswith("answer 48\n")
    assert (checkout.root / "compile_commands.json").read_text() == "[]"


def test_install_in_the_first_format_still_rebuilds(checkout, tmp_path):
    """An install keeps its install.json after an upgrade, so never edit this one."""
    first = {"format": 1, "id": "0", "project": "plain", "root": str(checkout.root), "builds": "b"}
    env = {"HATCH_CUDA_CACHE": checkout.cache, "HATCH_CUDA_PYTHON": checkout.python}

    def rebuild(install):
        (tmp_path / "install.json").write_text(json.dumps(install))
        command = sys.executable, "-m", "hatch_cuda.editable.rebuild", tmp_path / "install.json"
        return json.loads(run(*command, env=env).stdout.partition("\0")[2])

    record = json.loads(Path(rebuild(first)["folder"], "record.json").read_text())
    assert record["format"] == 1
    assert set(record) >= {"install", "variables", "target", "config", "modules"}
    assert set(record["modules"]["plain._C"]) >= {"file", "globs", "files"}
    assert "[editable-format]" in rebuild({**first, "format": 999})["error"]


@pytest.mark.slow
def test_pip_with_a_src_layout_and_a_stale_binary_that_cannot_be_rebuilt(tmp_path, hook_wheel):
    checkout = Checkout(tmp_path, hook_wheel, pip=True)
    (checkout.root / "src").mkdir()
    (checkout.root / "plain").rename(checkout.root / "src/plain")
    checkout.install()
    shutil.rmtree(checkout.cache / "builders")
    assert checkout.run() == "answer 42\n"
    checkout.add(3)
    output = checkout.run(HATCH_CUDA_MODE=None)
    assert "[rebuild-failed]" in output and "(csrc/answer.cpp has changed)" in output
    command = shlex.split(re.search("next:  run `(.*)`", output)[1])
    run(*command, env={"HATCH_CUDA_CACHE": checkout.cache})
    assert checkout.run() == "answer 45\n"
    edit(checkout.root / "csrc/answer.cpp", "+ 3", "+ 5")
    assert checkout.run().endswith("answer 47\n")


def test_filled_cache_that_is_read_only(tmp_path, hook_wheel, plain_wheel):
    checkout = Checkout(tmp_path, hook_wheel)
    checkout.cache.chmod(0o555)
    checkout.installer[:0] = UNPRIVILEGED
    checkout.install().add(3)
    output = run(*UNPRIVILEGED, checkout.python, "-c", ANSWER, cwd="/", env=IMPORT_ENV).stdout
    assert "is read-only" in output and output.endswith("answer 45\n")
    with tarfile.open(build(checkout.root, target="sdist")) as sdist:
        assert not [name for name in sdist.getnames() if ".hatch-cuda" in name]


def test_bare_binary_is_kept_fresh_beside_the_sources(tmp_path, hook_wheel):
    checkout = Checkout(tmp_path, hook_wheel)
    edit(checkout.root / "pyproject.toml", 'reference = "plain.reference"', "loader = false")
    checkout.install().add(3)
    output = checkout.run("import torch, plain._C as m; print(m.answer(), m.__file__)")
    assert output.splitlines()[-1].startswith(f"45 {checkout.root}/plain/_C.cpython-")


@pytest.mark.slow
def test_uv_sync(tmp_path, hook_wheel):
    checkout = Checkout(tmp_path, hook_wheel)
    env = {"UV_PROJECT_ENVIRONMENT": tmp_path / "venv", "HATCH_CUDA_CACHE": checkout.cache}
    run(UV, "sync", "--python", checkout.python, cwd=checkout.root, env=env)
    checkout.add(3)
    assert checkout.run().endswith("answer 45\n")


@pytest.mark.slow
def test_declared_operators_follow_their_schema(tmp_path, hook_wheel):
    python = borrowed_torch_venv(tmp_path / "venv")
    checkout = Checkout(tmp_path, hook_wheel, "declared", python).install()
    edit(checkout.root / "pyproject.toml", "float alpha=1.0", "float alpha=3.0")
    code = (
        "import torch; from declared import ops\n"
        "print(ops.__build__.kernel, ops.scale_add(torch.ones(1), torch.zeros(1)).item())"
    )
    assert checkout.run(code).endswith("True 3.0\n")


@pytest.mark.gpu
@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="needs compute-sanitizer")
def test_compute_sanitizer_names_the_line_in_a_debug_build(tmp_path):
    project = shutil.copytree(ROOT / "docs/tutorial", tmp_path / "softcap")
    edit(project / "csrc/softcap.cu", "y[i] =", "y[i - 4096] =")
    site = unpack(build(project, {"HATCH_CUDA_DEBUG": 1}), tmp_path / "site")
    code = "import torch, softcap; softcap.softcap(torch.ones(2, device='cuda')).tolist()"
    output = run("compute-sanitizer", sys.executable, "-c", code, cwd=site, check=False).stdout
    assert "Invalid __global__ write" in output and "softcap.cu:9" in output, output


def test_a_header_of_the_machine_follows_the_search_path(tmp_path, hook_wheel):
    for name, value in ("first", 1), ("second", 2):
        (tmp_path / name).mkdir()
        (tmp_path / name / "outside.h").write_text(f"#define OUTSIDE {value}\n")
    checkout = Checkout(tmp_path, hook_wheel)
    source = checkout.root / "csrc/answer.cpp"
    source.write_text(f"#include <outside.h>\n{source.read_text()}")
    checkout.add("OUTSIDE")
    checkout.install(CPATH=tmp_path / "first")
    assert checkout.run().strip() == "answer 43"
    edit(source, "+ OUTSIDE", "+ 10 * OUTSIDE")
    assert "answer 52" in checkout.run()
    output = checkout.run(CPATH=tmp_path / "second")
    assert "CPATH has changed" in output and "answer 62" in output
    assert checkout.run().strip() == "answer 52"
