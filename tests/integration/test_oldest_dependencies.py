"""Every command works on the oldest Python, with the oldest dependencies that we allow."""

import json
import re
import sys

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.version import Version
from programs import light_torch
from stand_ins import UV, own_cache, publish, site_of, stand_in_torch
from support import ROOT, python, run, unpack

from hatch_cuda.commands.matrix.pythons import get_python
from hatch_cuda.config.load import read_pyproject
from hatch_cuda.settings import read_settings

PROJECT = read_pyproject(ROOT)["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIRE = {"HATCH_CUDA_MODE": "require"}
ANSWER = "import plain._C; print(plain._C.answer())"


def test_the_conda_recipe_allows_the_same_versions():
    recipe = yaml.safe_load((ROOT / "recipe/hatch-cuda/recipe.yaml").read_text())
    wanted = [f"python{PROJECT['requires-python']}", *PROJECT["dependencies"]]
    listed = recipe["requirements"]["run"]
    assert {entry.replace(" ", "") for entry in listed} == {e.partition(";")[0] for e in wanted}


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """The Python of a venv that has hatch-cuda with all its extras."""
    venv = tmp_path_factory.mktemp("oldest")
    base = get_python(PROJECT["requires-python"].removeprefix(">="), read_settings())
    run(UV, "venv", "-q", "--python", base.executable, venv)
    pip = UV, "pip", "install", "-q", "--python", venv
    run(*pip, "--resolution=lowest-direct", "-r", ROOT / "pyproject.toml", "--all-extras")
    run(*pip, "--no-deps", "--reinstall", ROOT, "editables")
    light_torch(site_of(venv / "bin/python"))
    return venv / "bin/python"


def tool(oldest, *arguments, **options):
    return run(oldest.with_name("hatch-cuda"), *arguments, **options).stdout


@pytest.mark.slow
def test_each_minimum_version_can_be_installed(oldest):
    listed = run(UV, "pip", "list", "-q", "--python", oldest, "--format=json").stdout
    installed = {entry["name"]: Version(entry["version"]) for entry in json.loads(listed)}
    for text in PROJECT["dependencies"] + [entry for extra in EXTRAS.values() for entry in extra]:
        floor = Version(re.search(r">=([\d.]+)", text)[1]).release
        assert installed[Requirement(text).name].release[: len(floor)] == floor, text


@pytest.mark.slow
def test_wheel_sdist_and_doctor(oldest, plain, tmp_path):
    run(oldest, "-m", "hatchling", "build", cwd=plain)
    (wheel,), (_,) = plain.glob("dist/*.whl"), plain.glob("dist/*.tar.gz")
    site = unpack(wheel, tmp_path / "site")
    assert python(ANSWER, site, REQUIRE, executable=oldest) == "42"
    assert list(site.glob("*.dist-info/sboms/*"))
    assert "installed in" in tool(oldest, "doctor", cwd=plain)


@pytest.mark.slow
def test_editable_install(oldest, plain, tmp_path):
    env = {"HATCH_CUDA_CACHE": own_cache(tmp_path / "cache")}
    code = "from hatchling.build import build_editable; build_editable('dist')"
    run(oldest, "-c", code, cwd=plain, env=env)
    site = unpack(*plain.glob("dist/*.whl"), tmp_path / "site")
    header = plain / "csrc/answer.h"
    header.write_text(header.read_text().replace("42", "43"))
    code = f"import site; site.addsitedir('.'); {ANSWER}"
    assert python(code, site, env | REQUIRE, executable=oldest).endswith("\n43")


@pytest.mark.slow
def test_run_and_init(oldest, plain, tmp_path):
    (plain / "pyproject.toml").write_text("# mine\n[tool.ruff]\nline-length = 80\n")
    (plain / "main.py").write_text(
        "from torch.utils.cpp_extension import load\n"
        "print(load('sample', ['csrc/answer.cpp', 'csrc/answer.cu']).answer())\n"
    )
    env = {"HATCH_CUDA_CACHE": own_cache(tmp_path / "cache"), "TORCH_EXTENSIONS_DIR": tmp_path}
    assert tool(oldest, "run", "main.py", cwd=plain, env=env).endswith("\n42\n")
    tool(oldest, "init", cwd=plain, env={"HATCH_CUDA_PYTHON": sys.executable})
    assert "sample" in read_pyproject(plain)["tool"]["cuda-kernels"]["modules"]


@pytest.mark.slow
def test_lock_and_fetch(oldest, solver, mirror, plain):
    mirror.add_toolchain()
    assert "pins nvcc 13.0.1" in tool(oldest, "lock", cwd=plain)
    assert "is up to date" in tool(oldest, "lock", "--check", cwd=plain)
    assert "(conda-lock.yml) is ready" in tool(oldest, "fetch", cwd=plain)


@pytest.mark.slow
def test_matrix(oldest, plain, tmp_path):
    content = stand_in_torch(tmp_path / "content", "2.10.0+cu130")
    publish(tmp_path / "index", "torch", "2.10.0", content=content)
    env = dict.fromkeys(["UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"])
    env |= {"UV_DEFAULT_INDEX": (tmp_path / "index").as_uri(), "UV_NO_CONFIG": 1}
    env |= {"UV_CACHE_DIR": tmp_path / "uv", "HATCH_CUDA_CACHE": own_cache(tmp_path / "cache")}
    tool(oldest, "matrix", "--torch", "2.10", cwd=plain, env=env)
    site = unpack(*plain.glob("dist/*.whl"), content)
    stand_in_torch(site, "2.10.0+cu130")
    assert python(ANSWER, site, REQUIRE, executable=oldest) == "42"
