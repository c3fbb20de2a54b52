"""Systems with no pinned toolchain, and Pythons without their headers."""

import dataclasses
import sys
import zipfile
from pathlib import Path

import pytest
from support import build, build_error, edit, fake_torch, python, try_build, unpack

from hatch_cuda.errors import Error
from hatch_cuda.target.python import running_python

PRETEND = """
import platform, sys
platform.system, platform.machine = lambda: {system!r}, lambda: {machine!r}
import subprocess, tempfile, shutil, pathlib  # these decide by the real system
sys.modules.update(dict.fromkeys(["fcntl", "resource", "ninja", "rattler"]))
"""


@pytest.mark.parametrize(
    ("system", "machine", "way"),
    [
        ("Windows", "AMD64", "WSL2"),
        ("Darwin", "arm64", "build on a Linux machine"),
        ("Linux", "riscv64", "HATCH_CUDA_TOOLCHAIN=system"),
    ],
)
def test_platform_without_a_lock(plain, tmp_path, system, machine, way):
    (tmp_path / "sitecustomize.py").write_text(PRETEND.format(system=system, machine=machine))
    env = {"PYTHONPATH": f"{tmp_path}:{':'.join(sys.path)}", "HATCH_CUDA_CACHE": tmp_path / "cache"}
    assert way in try_build(plain, env).stdout
    (wheel,) = plain.glob("dist/*-none-any.whl")
    site = fake_torch(unpack(wheel, tmp_path / "site"), "2.11.0", None)
    assert python("import plain._C as m; print(m.answer())", site) == "-1"
    edit(plain / "pyproject.toml", 'reference = "plain.reference"', "")
    assert way in build_error(plain, env)
    assert not (tmp_path / "cache").exists()


def test_python_without_headers(tmp_path):
    with pytest.raises(Error, match=r"install python3\.\d+-dev"):
        dataclasses.replace(running_python(), include=tmp_path).check_headers()


def test_python_with_its_configuration_in_a_multiarch_folder(plain, tmp_path):
    real = running_python()
    include = tmp_path / "include" / real.include.name
    multiarch = tmp_path / "include" / real.multiarch / real.include.name
    include.mkdir(parents=True), multiarch.mkdir(parents=True)
    for header in real.include.iterdir():
        if header.name != "pyconfig.h":
            (include / header.name).symlink_to(header)
    (include / "pyconfig.h").write_text(f"#include <{real.multiarch}/{include.name}/pyconfig.h>\n")
    (multiarch / "pyconfig.h").symlink_to((real.multiarch_include or real.include) / "pyconfig.h")
    (tmp_path / "sitecustomize.py").write_text(
        f"import sysconfig; sysconfig.get_config_vars()['INCLUDEPY'] = {str(include)!r}"
    )
    wheel = build(plain, {"PYTHONPATH": f"{tmp_path}:{':'.join(sys.path)}"})
    assert any(Path(name).suffix == ".so" for name in zipfile.ZipFile(wheel).namelist())
