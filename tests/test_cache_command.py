"""`hatch-cuda cache` removes what we made, and only that, and only when no build needs it."""

import errno
import fcntl
import subprocess
import sys

import pytest
from stand_ins import own_cache
from support import build, hatch_cuda

from hatch_cuda.cache import claim_packages
from hatch_cuda.cli import main

KEY = "0123456789abcdef"
BUILT = [
    f"builds/plain-{KEY}/build.log",
    f"builds/plain-{KEY}.lock",
    "objects/a/stats",
    f"headers/{KEY}/index.json",
    f"headers/{KEY}.partial-a1b2c3_4/headers/x.h",
    f"modules/fused-{KEY}/record.json",
    f"editables/plain-{KEY}/{KEY}/record.json",
]
DOWNLOADED = [
    f"builders/hatch-cuda-0.1.0-{KEY}/lib/x.py",
    f"toolchains/{KEY}/bin/nvcc",
    "packages/ccache-4.14-h1_0.conda",
    "packages/gxx_impl_linux-64-11.4.0-h1_0/info/index.json",
    "torches/2.8.0+cu129/torch/version.py",
    "pythons/3.13t/bin/python",
    "pythons/micromamba/pkgs/urls",
    "packages/.ccache-4.14-h1_0Ab3dE6/bin/ccache",
]
USERS = [
    "thesis.tex",
    "builds/release-1.0/app",
    "modules/cuda/12.8.lua",
    "objects/a.obj",
    "objects/1/teapot.obj",
    "objects/ccache.conf",
    "packages/notes.txt",
    "packages/mylib-1.0-h1_0.conda",
    "packages/thesis-2024-final/main.tex",
    "packages/.git/HEAD",
    "toolchains/gcc-13/bin/gcc",
    "torches/2024/olympics.jpg",
]


def fill(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x" * 100_000)


def files(folder):
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    return found - {"in-use.lock", "packages.txt"}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    fill(tmp_path / "cache", [*BUILT, *DOWNLOADED, *USERS])
    claim_packages(tmp_path / "cache", ["ccache-4.14-h1_0", "gxx_impl_linux-64-11.4.0-h1_0"])
    monkeypatch.setenv("HATCH_CUDA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("arguments", "removed"),
    [
        ([], []),
        (["clean"], BUILT),
        (["clean", "--all"], BUILT + DOWNLOADED),
        (["clean", "modules", "toolchains"], [BUILT[5], DOWNLOADED[1]]),
    ],
)
def test_what_is_removed(cache, arguments, removed):
    assert main(["cache", *arguments]) == 0
    assert files(cache) == {*BUILT, *DOWNLOADED, *USERS} - {*removed}


def test_sizes_count_our_files_once(cache, capsys):
    (cache / f"toolchains/{KEY}/copy").hardlink_to(cache / DOWNLOADED[3])
    main(["cache"])
    sizes = {row.split()[0]: row.split()[1] for row in capsys.readouterr().out.splitlines()[1:]}
    assert (sizes["toolchains"], sizes["packages"], sizes["objects"]) == ("0.2", "0.2", "0.1")
    assert float(sizes["total"]) == pytest.approx(len(BUILT + DOWNLOADED) / 10, abs=0.11)


def test_an_absent_cache_is_not_created(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HATCH_CUDA_CACHE", str(tmp_path / "absent"))
    assert main(["cache"]) == main(["cache", "clean", "--all"]) == 0
    assert "nothing to remove" in capsys.readouterr().out
    assert not (tmp_path / "absent").exists()


def test_a_misspelt_kind_removes_nothing(cache):
    result = hatch_cuda("cache", "clean", "builds", "toolchain", check=False)
    assert result.returncode == 1 and "did you mean `toolchains`?" in result.stdout
    assert (cache / BUILT[0]).exists()


def test_a_cache_in_use_is_left_alone(cache):
    code = (
        "import pathlib, sys; from hatch_cuda import cache\n"
        "cache.hold(pathlib.Path(sys.argv[1])); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, cache], **pipes) as builder:
        builder.stdout.readline()
        result = hatch_cuda("cache", "clean", "--force", check=False)
        builder.communicate(b"\n")
    assert result.returncode == 1 and "a build is using it" in result.stdout
    assert (cache / BUILT[0]).exists()
    hatch_cuda("cache", "clean")
    assert not (cache / BUILT[0]).exists()


def test_without_locks_it_takes_force(cache, monkeypatch, capsys):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(SystemExit):
        main(["cache", "clean"])
    assert "--force" in capsys.readouterr().err and (cache / BUILT[0]).exists()
    main(["cache", "clean", "--force"])
    assert not (cache / BUILT[0]).exists()


def test_after_a_real_build_links_are_not_followed(plain, tmp_path):
    cache = own_cache(tmp_path / "cache", objects=False)
    env = {"HATCH_CUDA_CACHE": cache}
    wheel = build(plain, env).read_bytes()
    project, toolchains = files(plain), sorted(cache.glob("toolchains/*/bin/nvcc"))
    assert "a link to" in hatch_cuda("cache", env=env).stdout
    hatch_cuda("cache", "clean", "--all", env=env)
    assert not [*cache.glob("builds/*"), *cache.glob("objects/?")]
    assert files(plain) == project and all(nvcc.exists() for nvcc in toolchains)
    assert build(plain, env).read_bytes() == wheel
