"""The other ways in which a build is started under `run`: uv, build backends, released wheels."""

import shutil
import sys

import pytest
from mirror import Mirror
from programs import builds, last_line
from stand_ins import UV, publish, site_of
from support import gcc, python, run

SETUP = """
    from setuptools import setup
    from torch.utils.cpp_extension import BuildExtension, CUDAExtension
    commands = {{"build_ext": BuildExtension}}
    {}
    kernels = CUDAExtension("sample", ["csrc/answer.cpp", "csrc/host.cpp"])
    setup(name="sample", version="1", py_modules=[], ext_modules=[kernels], cmdclass=commands)
"""
PYPROJECT = """
    [build-system]
    requires = ["setuptools", "torch==1.0", "build-helper", "absent; python_version < '3'"]
    build-backend = "setuptools.build_meta"
"""
ANSWER = "import torch, sample; print(sample.answer())"


def installed_answer(clone):
    path = f"{clone.folder}/site:{clone.env['PYTHONPATH']}"
    return python(ANSWER, clone.folder / "site", {"PYTHONPATH": path})


@pytest.fixture
def index(clone, tmp_path):
    """The options for an index with a build requirement of the project, which nothing else has."""
    clone.write("setup.py", SETUP.format("import build_helper"))
    clone.write("pyproject.toml", PYPROJECT)
    helper = clone.write("helper/build_helper.py", "").parent
    needs = ["torch-helper", "numpy", "torch<2", "absent; extra == 'more'"]
    publish(tmp_path / "index", "build-helper", "1", requires=needs, content=helper)
    publish(tmp_path / "index", "torch-helper", "1")
    links = (f"--find-links={folder}" for folder in (tmp_path / "index").iterdir())
    return "--no-index", *links


@pytest.mark.parametrize("installer", [("-m", "pip"), (UV, "pip")], ids=["pip", "uv"])
def test_installer_builds_for_our_torch_with_the_other_build_requirements(clone, index, installer):
    python = ["--python", sys.executable, "--no-cache"] if UV in installer else ["--no-cache-dir"]
    clone.command(*installer, "install", *python, *index, "--target", "site", ".")
    assert installed_answer(clone) == "42"
    installed = sorted(folder.stem for folder in clone.cache.glob("requirements/*/*.dist-info"))
    assert installed == ["build_helper-1", "torch_helper-1"]


def test_uv_sync(clone, index):
    project = '[project]\nname = "sample"\nversion = "1"\n'
    clone.write("pyproject.toml", PYPROJECT.replace("    ", "") + project)
    run(UV, "venv", "-q", "--python", sys.executable, cwd=clone.folder)
    venv = clone.folder / ".venv/bin/python"
    (site_of(venv) / "borrowed.pth").write_text("\n".join(filter(None, sys.path)))
    clone.command(UV, "sync", "--no-cache", *index, env={"VIRTUAL_ENV": None})
    path = {"PYTHONPATH": clone.env["PYTHONPATH"]}
    assert python(ANSWER, clone.folder, path, executable=venv) == "42"


DOWNLOADS = """
    import os, shutil
    from setuptools.command.bdist_wheel import bdist_wheel
    class Download(bdist_wheel):
        def run(self):
            os.makedirs(self.dist_dir, exist_ok=True)
            shutil.copy("release/sample/sample-1-py3-none-any.whl", self.dist_dir)
    commands["bdist_wheel"] = Download
"""


@pytest.mark.parametrize(
    ("code", "compiled"),
    [("int f;", 0), ("extern int of_another_torch; int* p = &of_another_torch;", 1)],
)
def test_a_released_wheel_is_kept_only_if_it_loads(clone, plain_wheel, code, compiled):
    clone.write("setup.py", SETUP.format(DOWNLOADS.strip()))
    folder = clone.write("released/old.c", code).parent
    run(gcc(), "-shared", "-fPIC", "old.c", "-o", "sample.so", cwd=folder)
    publish(clone.folder / "release", "sample", "1", content=folder)
    output = clone.command("setup.py", "bdist_wheel").stdout
    (wheel,) = clone.folder.glob("dist/*.whl")
    assert builds(output) == compiled == ("none-any" not in wheel.name)
    assert ("of_another_torch); compiling" if compiled else "nothing was compiled") in output


def test_flags_can_be_added_without_an_edit(clone, plain_wheel):
    clone.write("csrc/host.cpp", 'extern "C" int more;\nint answer() { return BASE + more; }')
    clone.write("more.c", "int more = 2;")
    run(gcc(), "-c", "-fPIC", "more.c", cwd=clone.folder)
    env = {"HATCH_CUDA_CXX_FLAGS": "-DBASE='(30 + 10)'", "HATCH_CUDA_LINK_FLAGS": "more.o"}
    assert last_line(clone.run("print(host())", env)) == "42"


def test_an_extension_for_torch_0_4(clone):
    result = clone.command("-c", "from torch.utils.ffi import create_extension", check=False)
    assert "[torch-ffi]" in result.stdout and result.returncode == 1
    clone.command("-c", "import importlib.util as u; assert not u.find_spec('torch.utils.ffi')")


def test_build_requirements_come_from_an_index_that_only_trusted_host_allows(
    clone, index, tmp_path
):
    (tmp_path / "mirror/wheels").mkdir(parents=True)
    server = Mirror(tmp_path / "mirror")
    server.use_tls()  # with a certificate that pip does not trust
    for wheel in tmp_path.glob("index/*/*.whl"):
        shutil.copy(wheel, server.folder / "wheels")
    links = [f"--find-links={server.url}/wheels/{w.name}" for w in server.folder.glob("wheels/*")]
    options = ["--no-index", *links, "--trusted-host", server.host, "--no-cache-dir"]
    try:
        clone.command("-m", "pip", "install", *options, "--target", "site", ".")
    finally:
        server.stop()
    assert installed_answer(clone) == "42"
