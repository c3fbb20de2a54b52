"""The recipes, and what conda makes of them. The slow tests download several gigabytes."""

import shlex
import shutil

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from support import ROOT, copy_project, run

from hatch_cuda.config.load import read_pyproject

ENV = {"CONDA_OVERRIDE_CUDA": "12.9", "PYTHONPATH": None, "VIRTUAL_ENV": None}
REQUIRE = {**ENV, "HATCH_CUDA_MODE": "require"}
FORGE = "--yes", "--quiet", "--override-channels", "-c", "conda-forge"


@pytest.mark.parametrize(("name", "folder"), [("hatch-cuda", "."), ("kernels", "kernels")])
def test_recipe_agrees_with_pyproject(name, folder):
    recipe = yaml.safe_load((ROOT / "recipe" / name / "recipe.yaml").read_text())
    project = read_pyproject(ROOT / folder)["project"]
    assert recipe["package"] == {key: project[key] for key in ("name", "version")}
    wanted = [*project["dependencies"], f"python{project['requires-python']}"]
    listed = (entry.replace("pytorch", "torch").split() for entry in recipe["requirements"]["run"])
    assert {name: SpecifierSet(versions) for name, versions in listed} == {
        requirement.name: requirement.specifier for requirement in map(Requirement, wanted)
    }


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A folder for environments and downloads. They take 40 GB, too much for pytest to keep."""
    folder = tmp_path_factory.mktemp("conda")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAMBA_ROOT_PREFIX", str(folder / "mamba"))
        patch.setenv("RATTLER_CACHE_DIR", str(folder / "rattler"))
        yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def tools(micromamba, scratch):
    prefix = scratch / "tools"
    run(micromamba, "create", *FORGE, "--no-pyc", "-p", prefix, "rattler-build", "conda")
    return prefix / "bin"


@pytest.fixture(scope="module")
def channel(tools, scratch):
    """Run the command that the manual gives, with another output directory."""
    (line,) = (
        line
        for line in (ROOT / "docs/how-to/conda.md").read_text().splitlines()
        if "--recipe-dir" in line
    )
    variable, program, *arguments, _ = shlex.split(line)
    folder = scratch / "channel"
    env = dict([variable.split("=")])
    output = run(tools / program, *arguments, folder, cwd=ROOT, env=env).stdout
    assert "(system, unpinned)" in output
    return folder


COMPUTE = """
import importlib.util, sys, torch, hatch_cuda_kernels as kernels
device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.tensor([[-3.0, 1.0]], device=device)
builds = [m.__build__ for name, m in list(sys.modules.items()) if name.startswith("hatch_cuda_k")
          and name.endswith("._ops")]
print(kernels.bias_act(x, torch.ones_like(x[0]), act="relu", gain=1).tolist(),
      {build.kernel for build in builds}, importlib.util.find_spec("hatch_cuda"))
"""


@pytest.mark.slow
@pytest.mark.parametrize("installer", ["conda", "micromamba"])
def test_packages_from_the_local_channel_compute_and_build(
    micromamba, tools, channel, scratch, tmp_path, installer
):
    program = tools / "conda" if installer == "conda" else micromamba
    prefix = scratch / f"installed-by-{installer}"
    python = prefix / "bin/python"
    options = "-p", prefix, "-c", channel.as_uri(), *FORGE
    run(program, "create", *options, "hatch-cuda-kernels", "pytorch=*=cuda*", env=ENV)
    output = run(python, "-c", COMPUTE, cwd=tmp_path, env=REQUIRE).stdout
    assert output.endswith("[[0.0, 2.0]] {True} None\n")

    run(program, "install", *options, "hatch-cuda", "pip", env=ENV)
    pip = python, "-m", "pip", "install", "--no-build-isolation", "--no-deps"
    if installer == "conda":
        # An empty cache, so that conda-forge's py-rattler installs the toolchain.
        tutorial = shutil.copytree(ROOT / "docs/tutorial", tmp_path / "tutorial")
        run(*pip, tutorial, env={**ENV, "HATCH_CUDA_CACHE": scratch / "cache"})
        output = run(python, shutil.copy(tutorial / "example.py", tmp_path), env=REQUIRE).stdout
        assert "[0.0, 30.0] [1.0, 0.0]\nkernel: " in output
    else:
        run(*pip, copy_project("bound", tmp_path / "project"), env=ENV)
        code = "import bound._C as m; print(m.answer())"
        assert run(python, "-c", code, cwd=tmp_path, env=REQUIRE).stdout.endswith("42\n")
