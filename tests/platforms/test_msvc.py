"""`run` on Windows, under Wine: torch's own builder and the real nvcc.exe, and a made-up MSVC."""

import json
import shutil

import filelock
import pytest
from support import error_message
from visual_studio import add_toolset, write
from wine import BASE_PYTHON, BED, STAND_INS, make_bed, make_venv, windows_path, wine

pytestmark = pytest.mark.windows

VCVARS = r"""@echo off
set VSCMD_ARG_TGT_ARCH=%1
set INCLUDE={sdk}
set CHOSEN=%3
"""
LOAD = """
import os, sys
from torch.utils.cpp_extension import load
print("chosen:", os.environ.get("CHOSEN"), os.environ.get("VSCMD_ARG_TGT_ARCH"))
try:
    load("made_up", sys.argv[1:], build_directory=".", verbose=True, is_python_module=False)
except OSError as error:
    assert os.path.exists("made_up.pyd"), error
    print("built, and the empty file does not load")
except RuntimeError as error:
    print("hatch-cuda: error:", ascii(str(error)).replace("\\\\n", "\\n"))
"""


def stand_in(program, script):
    program.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(BED / "tool.exe", program)
    write(program.with_name(f"{program.name}.py"), script)


@pytest.fixture(scope="module")
def own_prefix():
    """Wine's prefix has one vswhere.exe, so pytest's workers must take turns."""
    make_bed()
    with filelock.FileLock(BED / "vswhere.lock"):
        yield


@pytest.fixture(scope="module")
def machine(tmp_path_factory, hook_wheel, own_prefix):
    """Return a function that calls `hatch-cuda` where Visual Studio 2022 and 2026 are installed."""
    home = tmp_path_factory.mktemp("msvc")
    python = make_venv(home / "venv", hook_wheel, "setuptools")
    write(home / "sdk/corecrt.h")
    listing = []
    for name, version in ("18", "14.50.35717"), ("2022 (x86) & co", "14.44.35207"):
        installation = home / "Visual Studio" / name
        programs = add_toolset(installation, version, "12.4")
        for program in "cl.exe", "link.exe":
            stand_in(programs / program, (STAND_INS / "cl.py").read_text(encoding="utf-8"))
        for script in "vcvarsall.bat", "vcvars64.bat":
            text = VCVARS.format(sdk=windows_path(home / "sdk")).replace("\n", "\r\n")
            write(installation / "VC/Auxiliary/Build" / script, text)
        listing.append({"installationPath": windows_path(installation)})
    vswhere = (
        BED / "prefix/drive_c/Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe"
    )
    stand_in(vswhere, f"print({json.dumps(listing)!r})")
    # torch finds link.exe with `where cl`, which in Wine 8 prints nothing.
    where = "import shutil, sys; print(shutil.which(sys.argv[-1]))"
    stand_in(BED / "prefix/drive_c/windows/system32/where.exe", where)
    env = {"HATCH_CUDA_CACHE": windows_path(home / "cache"), "TORCH_CUDA_ARCH_LIST": "8.6"}
    env["STAND_IN_PYTHON"] = windows_path(BASE_PYTHON)

    def command(*words, cwd=home, check=True, **variables):
        arguments = python, "-m", "hatch_cuda", *words
        return wine(*arguments, cwd=cwd, env={**env, **variables}, check=check)

    command("fetch")
    env["STAND_IN_CLANG"] = windows_path(next(home.glob("cache/toolchains/*/bin/*zig.exe")))
    yield command
    vswhere.unlink()


def test_doctor_names_the_toolset_and_run_keeps_the_status(machine):
    output = machine("doctor").stdout
    assert "MSVC 14.44.35207" in output and "experimental" in output
    assert "Microsoft" in machine("run", "cl").stdout
    assert machine("run", "-c", "raise SystemExit(7)", check=False).returncode == 7


def test_real_nvcc_accepts_torchs_command_line(machine, tmp_path):
    write(tmp_path / "train.py", LOAD)
    write(tmp_path / "kernel.cu", "__global__ void kernel() {}\n")
    # Without Microsoft's headers, nvcc can only check its arguments and list its steps.
    output = machine(
        "run", "train.py", "kernel.cu", cwd=tmp_path, NVCC_APPEND_FLAGS="--dryrun"
    ).stdout
    assert "chosen: 14.44.35207 x64" in output, output
    assert "built, and" in output and "ptxas -arch=sm_86" in output, output


def test_only_the_file_that_fails_gets_a_cure(machine, tmp_path):
    write(tmp_path / "train.py", LOAD)
    write(tmp_path / "a.cpp", "// without /DNOMINMAX: error C2589: 非法标记\n")
    write(tmp_path / "b.cpp")
    output = machine("run", "train.py", "a.cpp", "b.cpp", cwd=tmp_path, MAX_JOBS="1").stdout
    assert "built, and" in output, output
    calls = (tmp_path / "cl.log").read_text().splitlines()
    cured = [(line[0], "NOMINMAX" in line) for line in calls]
    assert cured == [("a", False), ("b", False), ("a", True)] and "/bigobj" in calls[0]


def test_a_failure_in_another_code_page_is_explained(machine, tmp_path):
    write(tmp_path / "train.py", LOAD)
    write(tmp_path / "a.cpp", "// without /never: error C2131: 表达式的计算结果不是常数\n")
    output = machine("run", "train.py", "a.cpp", cwd=tmp_path).stdout
    message = error_message(output, "compile-failed")
    assert "a.cpp(1): error C2131" in message and "std::vector" in message
