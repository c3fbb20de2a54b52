"""Libraries and linker scripts of the project's own."""

import tarfile

import pytest
from support import append, build, build_error, edit, python, run, try_build, unpack

from hatch_cuda.settings import read_settings

ANSWER = "import plain._C as m; print(m.answer())"
REQUIRE = {"HATCH_CUDA_MODE": "require"}


@pytest.fixture
def vendor(plain, plain_wheel):
    """Makes `plain` call a library, and gives a function that writes that library."""
    edit(plain / "csrc/answer.cu", "{ return kAnswer; }", '{ int foo() asm("foo"); return foo(); }')
    (folder := plain / "vendor").mkdir()
    gcc = min(read_settings().cache.glob("toolchains/*/bin/*-linux-gnu-gcc"))

    def write(name, value):
        (folder / "foo.c").write_text(f"int foo(void) {{ return {value}; }}")
        if name.endswith(".so"):
            run(gcc, "-shared", "-fPIC", "foo.c", "-o", name, cwd=folder)
        else:
            run(gcc, "-c", "-fPIC", "foo.c", cwd=folder)
            run(f"{gcc}-ar", "rcs", name, "foo.o", cwd=folder)

    return write


def test_a_changed_archive_is_linked_again_and_travels_in_the_sdist(plain, vendor, tmp_path):
    append(plain / "pyproject.toml", 'link-flags = ["-Lvendor"]\nlibraries = ["foo"]')
    (plain / ".gitignore").write_text("*.a\n")
    for value in 1, 2:
        vendor("libfoo.a", value)
        assert python(ANSWER, unpack(build(plain), tmp_path / "site"), REQUIRE) == str(value)
    with tarfile.open(build(plain, target="sdist")) as sdist:
        assert "plain-1.0/vendor/libfoo.a" in sdist.getnames()


def test_a_shared_library_outside_the_wheel_is_named(plain, vendor):
    vendor("libfoo.so", 1)
    append(plain / "pyproject.toml", 'link-flags = ["vendor/libfoo.so"]')
    assert "link it as `-LFOLDER -l:libfoo.so`" in build_error(plain)
    flags = '"-Lvendor", "-l:libfoo.so", "-Wl,-rpath,/opt/foo"'
    edit(plain / "pyproject.toml", '"vendor/libfoo.so"', flags)
    assert "looks for libfoo.so, /opt/foo at import" in try_build(plain).stdout


def test_version_script_starts_from_the_project_and_ld_s_reason_is_shown(plain, tmp_path):
    append(plain / "pyproject.toml", 'link-flags = ["-Wl,--version-script=e.map"]')
    (plain / "e.map").write_text("{ global: PyInit_*; local: *; };")
    assert python(ANSWER, unpack(build(plain), tmp_path / "site"), REQUIRE) == "42"
    edit(plain / "pyproject.toml", "--version-script=e.map", "-T,absent.ld")
    assert "cannot open linker script file absent.ld" in build_error(plain)
