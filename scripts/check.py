"""Install all that the checks need in .venv-dev, and run ruff, mypy and the tests.

Arguments go to pytest, as in `-m slow`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from environment import ROOT, Environment


def main() -> None:
    environment = Environment(".venv-dev")
    environment.install("--editable", ".[lock]", "--group", "dev")
    environment.run("ruff", "check")
    environment.run("ruff", "format", "--check")
    environment.run("mypy")
    environment.run("pytest", "-q", "-n", "auto", "--maxprocesses", "4", *sys.argv[1:])

    kernels = ROOT / "kernels"
    env = {"TORCH_CUDA_ARCH_LIST": "native" if shutil.which("nvidia-smi") else "9.0"}
    with tempfile.TemporaryDirectory() as dist:
        environment.run("hatchling", "build", "-t", "wheel", "-d", dist, cwd=kernels, env=env)
        environment.install("--reinstall", "--no-deps", *Path(dist).glob("*.whl"))
    environment.run("mypy", "hatch_cuda_kernels", cwd=kernels)
    environment.run("pytest", "-q", *sys.argv[1:], cwd=kernels)


if __name__ == "__main__":
    main()
