"""Install all that the checks need in .venv-dev, and run the linters and the tests.

Arguments go to pytest, as in `-m slow`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from environment import ROOT, Environment

CXX_DIRECTORIES = ("benchmarks", "docs", "hatch_cuda", "kernels", "tests")
CXX_SUFFIXES = (".cpp", ".cu", ".cuh", ".h", ".hpp")
PYTEST = ("pytest", "-q", "-n", "auto", "--maxprocesses", "4", *sys.argv[1:])


def cxx_files() -> list[Path]:
    """Return the C++ and CUDA files that must be formatted. The checkout may lack git."""
    files = []
    for directory in CXX_DIRECTORIES:
        for path in sorted((ROOT / directory).rglob("*")):
            file = path.relative_to(ROOT)
            is_hidden = any(part.startswith(".") for part in file.parts)  # such as a .venv
            # Tests rely on the text and the line numbers of their projects.
            is_test_project = file.is_relative_to("tests/projects")
            if file.suffix in CXX_SUFFIXES and not is_hidden and not is_test_project:
                files.append(file)
    return files


def main() -> None:
    environment = Environment(".venv-dev")
    # The tests start thousands of Pythons. Where PYTHONDONTWRITEBYTECODE is set, as in many
    # container images, each would compile torch and hatch-cuda again.
    environment.install("--editable", ".[lock]", "--group", "dev", "--compile-bytecode")
    environment.run("python", "-m", "compileall", "-q", "hatch_cuda")
    environment.run("ruff", "check")
    environment.run("ruff", "format", "--check")
    environment.run("clang-format", "--dry-run", "--Werror", *cxx_files())
    environment.run("mypy")
    environment.run("lint-imports", "--no-cache")
    environment.run(*PYTEST)

    if {"arm", "windows"} & {*sys.argv[1:]}:  # kernels/ has no tests with these markers
        return
    kernels = ROOT / "kernels"
    env = {"TORCH_CUDA_ARCH_LIST": "native" if shutil.which("nvidia-smi") else "9.0"}
    with tempfile.TemporaryDirectory() as dist:
        environment.run("hatchling", "build", "-t", "wheel", "-d", dist, cwd=kernels, env=env)
        environment.install("--reinstall", "--no-deps", *Path(dist).glob("*.whl"))
    # mypy checks the installed package, because the source tree lacks the generated modules.
    packages = "-p", "hatch_cuda_kernels", "-p", "hatch_cuda_swaps"
    environment.run("mypy", "--config-file", kernels / "pyproject.toml", *packages)
    environment.run(*PYTEST, cwd=kernels)


if __name__ == "__main__":
    main()
