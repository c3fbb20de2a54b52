"""The extensions of one setup.py share the cores, and come out as if built one after another."""

import contextlib
import os
import signal
import sysconfig
import textwrap

import pytest
from programs import builds, compilers, wait_until
from support import append, edit, failure_message, python

SETUP = """
    from setuptools import setup
    from torch.utils.cpp_extension import BuildExtension, CppExtension

    first = CppExtension("first", ["csrc/answer.cpp", "csrc/first.cpp"])
    second = CppExtension("second", ["csrc/answer.cpp", "csrc/second.cpp"])
    setup(name="sample", ext_modules=[first, second], cmdclass={"build_ext": BuildExtension})
"""
BUILD = "setup.py", "build_ext", "--build-lib", "out"
FIRST = f"first{sysconfig.get_config_var('EXT_SUFFIX')}"


@pytest.fixture
def project(clone):
    clone.write("setup.py", SETUP)
    clone.write("csrc/first.cpp", "int answer() { return 1; }\n")
    clone.write("csrc/second.cpp", "int answer() { return 2; }\n")
    clone.env["MAX_JOBS"] = "4"
    return clone


def before_setup(project, code):
    edit(project.folder / "setup.py", "\nsetup(", f"\n{textwrap.dedent(code)}\nsetup(")


def answers(project):
    code = "import torch, first, second; print(first.answer(), second.answer())"
    return python(code, project.folder / "out", {"PYTHONPATH": project.env["PYTHONPATH"]})


def test_each_extension_is_built_once(project):
    output = project.command(*BUILD).stdout
    assert "building 2 extensions side by side" in output
    assert builds(output) == 2 and answers(project) == "1 2"
    assert "hatch-cuda:" not in project.command(*BUILD).stdout


def test_max_jobs_holds_for_all_extensions_together(project):
    output = project.command(*BUILD, env={"MAX_JOBS": "3"}).stdout
    assert "side by side" not in output and answers(project) == "1 2"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_compilers_run_at_once_and_end_after_a_signal(project, number):
    before_setup(project, "import atexit; atexit.register(input)  # outlives a Ctrl-C")
    pipes = [project.csrc / "first.h", project.csrc / "second.h"]
    for pipe in pipes:
        os.mkfifo(pipe)  # the compiler waits here
        append(pipe.with_suffix(".cpp"), f'#define ENDLESS "{pipe.name}"\n#include ENDLESS')

    with project.start(*BUILD) as process, contextlib.ExitStack() as stack:
        stack.callback(process.kill)

        def all_are_being_read():
            with contextlib.suppress(OSError):  # the pipe has no reader yet
                stack.callback(os.close, os.open(pipes[-1], os.O_WRONLY | os.O_NONBLOCK))
                pipes.pop()
            return not pipes

        wait_until(all_are_being_read)
        process.send_signal(number)
        wait_until(lambda: not compilers(project))


def test_compile_error_is_shown_once(project):
    append(project.csrc / "second.cpp", "int a = mistake;")
    result = project.command(*BUILD, check=False)
    assert f"cause: {project.csrc}/second.cpp:" in failure_message(result, "compile-failed")
    assert result.stdout.count("[compile-failed]") == 1


@pytest.mark.parametrize(
    "words", [["-Lout", f"-l:{FIRST}"], ["-Wl,-L,out", f"-l:{FIRST}"], [f"out/{FIRST}"]]
)
def test_extension_links_against_an_earlier_one(project, words):
    before_setup(project, f"second.extra_link_args = {[*words, '-Wl,-rpath,$ORIGIN']}")
    append(project.csrc / "first.cpp", "int shared() { return 7; }")
    project.write("csrc/second.cpp", "int shared();\nint answer() { return shared(); }")
    project.command(*BUILD)
    assert answers(project) == "1 7"


def test_extension_that_searches_the_outputs_waits_for_its_turn(project):
    (project.folder / "out").mkdir()
    before_setup(project, 'second.library_dirs.append("out")')
    assert "side by side" not in project.command(*BUILD).stdout


CHANGES = {
    "in a subclass": """
        class BuildExtension(BuildExtension):
            def build_extension(self, extension):
                extension.define_macros.append(("VALUE", "5"))
                super().build_extension(extension)
    """,
    "in a later base class": """
        from setuptools.command.build_ext import build_ext

        class Later(build_ext):
            def build_extensions(self):
                for extension in self.extensions:
                    extension.define_macros.append(("VALUE", "5"))
                super().build_extensions()

        class BuildExtension(BuildExtension, Later):
            pass
    """,
    "on the instance": """
        class BuildExtension(BuildExtension):
            def run(self):
                def build_extension(extension, original=self.build_extension):
                    extension.define_macros.append(("VALUE", "5"))
                    original(extension)

                self.build_extension = build_extension
                super().run()
    """,
}


@pytest.mark.parametrize("where", CHANGES)
def test_script_that_changes_flags_late_builds_nothing_in_vain(project, where):
    before_setup(project, CHANGES[where])
    edit(project.csrc / "second.cpp", "2", "VALUE")
    assert builds(project.command(*BUILD).stdout) == 2 and answers(project) == "1 5"
