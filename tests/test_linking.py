"""Libraries and linker scripts of the project's own."""

import re
import sys
import tarfile

import pytest
from support import append, build, build_error, edit, fake_torch, python, run, try_build, unpack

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


def test_cuda_library_that_torch_does_not_open_or_does_not_bring(plain, tmp_path):
    use = "#include <curand.h>\nvoid use(int* version) { curandGetVersion(version); }"
    append(plain / "csrc/answer.cpp", use)
    append(plain / "pyproject.toml", 'libraries = ["curand"]')
    site = fake_torch(unpack(build(plain), tmp_path / "site"))
    assert python(ANSWER, site, REQUIRE) == "42"
    alone = run(sys.executable, "-S", "-c", ANSWER, cwd=site, env=REQUIRE, check=False).stdout
    assert "does not bring libcurand.so.10" in alone and "`pip install nvidia-curand`" in alone


def test_libstdcxx_that_is_older_than_the_binary_needs(plain, tmp_path):
    append(plain / "csrc/answer.cpp", "#include <string>\nstd::string f(char* s) { return s; }")
    site = fake_torch(unpack(build(plain), tmp_path / "site"))
    (binary,) = site.rglob("*.so")
    binary.write_bytes(binary.read_bytes().replace(b"GLIBCXX_3.4.21", b"GLIBCXX_3.4.99"))
    message = python(ANSWER, site, REQUIRE, check=False)
    assert re.search(r"needs GLIBCXX 3\.4\.99, and /\S+ has 3\.4\.\d+", message)
