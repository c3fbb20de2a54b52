"""`hatch-cuda run --kernels`, on made-up files with the originals' names."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from hatch_cuda_swaps import fingerprints, table

ACTIVATION = {
    "fused_act.py": (
        "from torch.utils.cpp_extension import load\n"
        "extension = load('fused', ['absent.cpp'])\n"
        "def fused_leaky_relu(input):\n"
        "    return 'theirs'\n"
    ),
    "fused_bias_act.cpp": "#error not to be compiled\n",
    "fused_bias_act_kernel.cu": "#error not to be compiled\n",
}
PLUGIN = {
    "bias_act.py": "def bias_act(x):\n    return 'theirs'\n",
    **{f"bias_act.{suffix}": "int a;\n" for suffix in ("cpp", "cu", "h")},
}
CALL_PLUGIN = "import torch; from ops import bias_act; print(bias_act.bias_act(torch.ones(1)))"


@pytest.fixture
def program(tmp_path):
    """`program(files, code, edits)` runs `code`, where `files` were known before the edits."""

    def write(files):
        for name, text in files.items():
            (tmp_path / "ops" / name).write_bytes(text.encode())

    def run(files, code, edits=None, options=("--kernels",)):
        (tmp_path / "ops").mkdir(exist_ok=True)
        write(files)
        known = [fingerprints.fingerprint(str(tmp_path / "ops" / name)) for name in files]
        write(edits or {})
        learn = f"from hatch_cuda_swaps.fingerprints import known; known().update({known})\n"
        command = sys.executable, "-m", "hatch_cuda", "run", *options, "-c", learn + code
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        said = [line for line in result.stderr.splitlines() if line.startswith("hatch-cuda: ")]
        return result.stdout.strip(), said

    return run


def test_a_known_copy_is_swapped_and_named(program):
    # A licence header, other line ends and other imports make no difference.
    copy = "# Copyright\r\nimport os\r\n\r\n" + PLUGIN["bias_act.py"].replace("\n", "\r\n")
    output, said = program(
        PLUGIN, CALL_PLUGIN, {"bias_act.py": copy, "bias_act.h": "/*\n * Copyright\n */\nint a;"}
    )
    assert output == "tensor([1.])"
    assert said == [f"hatch-cuda: swapped StyleGAN's bias_act in {Path('ops/bias_act.py')}"]


@pytest.mark.parametrize("name", ["bias_act.py", "bias_act.cu"])
def test_changed_code_is_left_alone(program, name):
    output, (said,) = program(PLUGIN, CALL_PLUGIN, {name: PLUGIN[name] + "a = 2;\n"})
    assert output == "theirs"
    assert "alone" in said and f"{name} is not known" in said


def test_kernels_are_not_swapped_for_references(program):
    gpu = "import torch; torch.cuda.device_count = lambda: 1\n"
    unfit = "import os; os.environ['HATCH_CUDA_MODE'] = 'reference'\n"
    output, (said,) = program(PLUGIN, gpu + unfit + CALL_PLUGIN)
    assert output == "theirs" and "the library has no kernels here" in said


def test_nothing_is_swapped_without_the_option(program):
    assert program(PLUGIN, CALL_PLUGIN, options=()) == ("theirs", [])


def test_a_module_that_only_shares_a_name_goes_unmentioned(program):
    assert program({"bias_act.py": PLUGIN["bias_act.py"]}, CALL_PLUGIN) == ("theirs", [])


def test_a_swapped_module_builds_its_extension_only_on_use(program):
    code = (
        "import torch; from ops import fused_act\n"
        "print(fused_act.fused_leaky_relu(-torch.ones(1, 1), None, 0.5, 4).item())\n"
        "try: fused_act.extension.forward\n"
        "except Exception as error: print('absent.cpp' in str(error))"
    )
    assert program(ACTIVATION, code)[0].split() == ["-2.0", "True"]


def test_a_known_extension_is_not_compiled(program):
    files = dict.fromkeys(["adam_upd.cpp", "adam_upd_kernel.cu"], "#error not to be compiled\n")
    code = (
        "import hatch_cuda_kernels; from torch.utils.cpp_extension import load\n"
        f"extension = load('adam', sources={[f'ops/{name}' for name in files]})\n"
        "print(extension.adam_upd is hatch_cuda_kernels.adam_upd)"
    )
    assert program(files, code)[0] == "True"


def test_starting_python_does_not_import_torch(program):
    assert program({}, "import sys; print('torch' in sys.modules)")[0] == "False"


@pytest.mark.parametrize("swap", table.MODULES + table.EXTENSIONS, ids=lambda swap: swap.files[0])
def test_every_swap_has_an_adapter_and_known_files(swap):
    module, _, function = swap.adapter.partition(":")
    adapters = importlib.import_module(f"hatch_cuda_kernels.compat.swaps.{module}")
    assert callable(getattr(adapters, function))
    names = {line.partition(" ")[0] for line in fingerprints.known()}
    assert {Path(name).name for name in swap.files} <= names
