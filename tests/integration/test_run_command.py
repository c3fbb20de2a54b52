"""`hatch-cuda run` as a launcher: what passes through it, and what its programs find."""

import json
import signal
import sys
import zipfile

import pytest
from environments import decoys
from programs import RUN, builds, last_line
from support import error_message, run

from hatch_cuda.guest.intercept import session
from hatch_cuda.target.torch import read_torch

ARGUMENTS = ["--help", "two words", "", "--", "-m", "$HOME"]


@pytest.mark.parametrize(
    "command",
    [["show.py"], ["-m", "show"], ["-c", "import show"], ["--", sys.executable, "show.py"]],
)
def test_arguments_and_exit_status_pass_through(clone, command):
    clone.write("show.py", "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)")
    result = clone.command(*command, *ARGUMENTS, check=False)
    assert (result.returncode, json.loads(result.stdout)) == (7, ARGUMENTS)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_signals_and_input_reach_the_program(clone, number):
    code = (
        f"import signal, sys; signal.signal({number:d}, lambda *_: sys.exit(5))\n"
        "print(input(), flush=True); input()"
    )
    with clone.start("-c", code) as process:
        print("typed", file=process.stdin, flush=True)
        assert process.stdout.readline() == "typed\n"
        process.send_signal(number)
        assert process.wait(60) == 5


def test_run_ends_with_the_signal_that_killed_its_command(clone):
    assert clone.command("sh", "-c", "kill -PIPE $$", check=False).returncode == -signal.SIGPIPE


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [("absent.py", 127, "name a Python script"), ("./job.sh", 126, "run bash ./job.sh")],
)
def test_command_that_cannot_run(clone, command, status, expected):
    clone.write("job.sh", "true")
    result = clone.command(command, check=False)
    assert result.returncode == status
    assert expected in error_message(result.stdout, "cannot-start")


def test_kernels_option_needs_the_library(clone):
    clone.write("own/hatch_cuda_swaps.py", "raise ImportError('hidden by the test')")
    env = {"PYTHONPATH": clone.folder / "own"}
    result = clone.command("--kernels", "-c", "print('started')", env=env, check=False)
    assert result.returncode == 1 and "started" not in result.stdout
    assert "pip install ./kernels" in error_message(result.stdout, "kernels-missing")


def test_program_that_builds_nothing_loads_nothing_of_ours(clone):
    clone.write("own/sitecustomize.py", "mark = 'theirs'")
    code = (
        "import sitecustomize, sys\n"
        "print(sitecustomize.mark, [m for m in sys.modules if m.startswith(('hatch_c', 'torch'))])"
    )
    output = clone.command("-c", code, env={"PYTHONPATH": clone.folder / "own"}).stdout
    assert output == "theirs []\n"


def test_probes_find_nvcc_and_ninja_on_a_bare_machine(clone):
    clone.write("yaml.py", "raise SystemExit('a file of the program')")
    code = """
        import os, shutil, subprocess
        cpp_extension.verify_ninja_availability()
        assert cpp_extension.is_ninja_available() and shutil.which("nvcc")
        assert subprocess.check_output(["ninja", "--version"]).startswith(b"1.")
        assert os.path.isfile(os.environ["CUDA_HOME"] + "/bin/nvcc")
        words = subprocess.check_output([cpp_extension.CUDA_HOME + "/bin/nvcc", "-V"]).split()
        print(words[words.index(b"release") + 1].decode())
    """
    cuda = read_torch(clone.env["PYTHONPATH"] / "torch").cuda
    assert last_line(clone.run(code, {"PATH": "/nowhere", "CUDA_HOME": None})) == f"{cuda},"


def test_shims_can_be_run_from_the_wheel(hook_wheel):
    with zipfile.ZipFile(hook_wheel) as wheel:
        ninja = wheel.getinfo("hatch_cuda/guest/intercept/shims/bin/ninja")
    assert ninja.external_attr >> 16 & 0o111 == 0o111


def test_program_that_calls_nvcc_itself_gets_the_pinned_one(clone):
    clone.command("nvcc", "-c", "csrc/answer.cu", "-o", "answer.o")
    assert b"_Z6answerv" in (clone.folder / "answer.o").read_bytes()


def test_machine_without_any_compiler(clone):
    assert last_line(clone.run("print(answer())", {"PATH": "", "CUDA_HOME": "/nowhere"})) == "42"


def test_machines_own_tools_and_variables_are_ignored(clone, tmp_path):
    environ, marker = decoys(tmp_path / "decoys")
    output = clone.run("print(answer())", environ)
    assert last_line(output) == "42" and not marker.exists()
    assert "ignoring CC, CXX, CUDA_HOME, CXXFLAGS" in output


def test_workers_of_every_kind_and_shell_scripts_are_intercepted(clone):
    clone.script("""
        import multiprocessing
        if __name__ == "__main__":
            results = []
            for kind in "spawn", "fork", "forkserver":
                with multiprocessing.get_context(kind).Pool(1) as pool:
                    results.append(pool.apply(host))
            print(results)
    """)
    output = clone.command("sh", "-c", f"'{sys.executable}' main.py").stdout
    assert last_line(output) == "[42, 42, 42]" and builds(output) == 1


def test_python_without_hatch_cuda_is_intercepted(clone, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "torch").symlink_to(clone.env["PYTHONPATH"] / "torch")
    for name in "setuptools", "_distutils_hack", "typing_extensions":
        source = __import__(name).__file__.removesuffix("/__init__.py")
        (site / source.rpartition("/")[2]).symlink_to(source)
    env = {"HATCH_CUDA_PYTHON": tmp_path / "venv", "PYTHONPATH": None}
    output = clone.run("import sys; print(host(), sys.prefix)", env)
    assert last_line(output) == f"42 {tmp_path / 'venv'}"


def test_an_environment_that_is_named_without_a_slash_is_found_from_any_directory(clone):
    run(sys.executable, "-m", "venv", "--without-pip", clone.folder / "venv")
    env = {"HATCH_CUDA_PYTHON": "venv", "PWD": clone.folder}
    output = clone.command("printenv", session.TARGET_PYTHON, env=env).stdout
    assert last_line(output) == str(clone.folder / "venv/bin/python")


def test_activate_intercepts_names_imported_earlier_and_child_processes(clone):
    script = clone.script("""
        import hatch_cuda, subprocess, sys
        hatch_cuda.activate()
        hatch_cuda.activate()
        print("parent", host(), flush=True)
        subprocess.run([sys.executable, "-c", "import helpers; print('child', helpers.host())"])
    """)
    output = run(sys.executable, script, cwd=clone.folder, env=clone.env | {"PATH": ""}).stdout
    assert "parent 42" in output and last_line(output) == "child 42" and builds(output) == 1


def test_run_inside_run(clone):
    assert last_line(clone.command(*RUN, clone.script("print(host())")).stdout) == "42"


def test_ranks_of_torchrun_are_intercepted(real_clone, light_site):
    script = real_clone.write(
        "rank.py",
        f"""
        import os, sys
        sys.path.insert(0, {str(light_site)!r})
        import helpers
        os.write(1, f"rank {{os.environ['RANK']}}: {{helpers.host()}}\\n".encode())
        """,
    )
    options = "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"
    output = real_clone.command("torchrun", *options, "--local-addr=127.0.0.1", script).stdout
    assert "rank 0: 42" in output and "rank 1: 42" in output and builds(output) == 1
