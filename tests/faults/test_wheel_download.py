"""A lock's wheels come from the user's own index, and only if they match their hashes."""

import sys

import pytest
from stand_ins import publish
from support import raises_error, run

from hatch_cuda.files import file_digest
from hatch_cuda.settings import Settings
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.lockfile import INDEX, Lock, Package

FILE = "nvidia_made_up-1.0-py3-none-win_amd64.whl"


@pytest.fixture
def index(tmp_path, monkeypatch):
    program = tmp_path / "content/nvidia/cu13/bin/nvcc.exe"
    program.parent.mkdir(parents=True)
    program.write_text("a compiler")
    index = tmp_path / "index"
    publish(index, "nvidia-made-up", "1.0", "py3-none-win_amd64", content=tmp_path / "content")
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
    # A user's constraint on what may be installed does not concern the toolchain.
    (tmp_path / "constraints.txt").write_text("nvidia-made-up==2")
    monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "constraints.txt"))
    return index / "nvidia-made-up"


def lock_of(sha256):
    package = Package("nvidia-made-up", "1.0", "", f"{INDEX}/nvidia-made-up/{FILE}", sha256)
    return Lock((package,), "a test", kind="msvc")


def test_a_wheel_is_installed_and_repaired_without_the_index(index, tmp_path):
    lock = lock_of(file_digest(index / FILE))
    program = install(lock, Settings(tmp_path / "cache")) / "bin/nvcc.exe"
    program.write_text("damaged")
    install(lock, Settings(tmp_path / "cache", offline=True))
    assert program.read_text() == "a compiler"


def test_another_file_or_none_is_an_error(index, tmp_path):
    with raises_error("download-failed", match=file_digest(index / FILE)):
        install(lock_of("0" * 64), Settings(tmp_path / "cache"))
    (index / "index.html").write_text("")
    with raises_error("download-failed", match="PIP_INDEX_URL"):
        install(lock_of("0" * 64), Settings(tmp_path / "cache"))
    assert not list(tmp_path.glob("cache/*/*.whl"))


def test_setuptools_still_imports_after_a_download(index, tmp_path):
    program = (
        "from hatch_cuda.toolchain.wheels import pip_download\n"
        "pip_download('nvidia-made-up', 'win_amd64', '.')\n"
        "import setuptools\n"
    )
    run(sys.executable, "-c", program, cwd=tmp_path, env={"SETUPTOOLS_USE_DISTUTILS": None})
    assert (tmp_path / FILE).is_file()
