"""Whole builds that are killed, run at once, or find no room to write."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from stand_ins import site_of, stand_in_torch, stand_in_venv
from support import (
    append,
    build,
    build_error,
    copy_project,
    error_message,
    hatch_cuda,
    python,
    run,
    unpack,
)

from hatch_cuda.settings import read_settings
from hatch_cuda.toolchain.install import installed_packages
from hatch_cuda.toolchain.lockfile import BUILT_IN, read_lock

SHARED_CACHE = read_settings().cache
BUILD = (sys.executable, "-m", "hatchling", "build", "-t", "wheel")
# About how many seconds each phase lasts.
PHASES = {"download": 0.3, "unpacking": 3.0, "compile": 0.5, "link": 0.02, "packaging": 0.02}


@pytest.fixture
def expected(plain_wheel):
    return plain_wheel.read_bytes()


@pytest.fixture
def real_mirror(expected, mirror):
    """A mirror that serves the real toolchain's packages to the test's empty cache."""
    folder = mirror.folder / "conda-forge"
    folder.mkdir()
    for subdir in "linux-64", "noarch":
        (folder / subdir).symlink_to(SHARED_CACHE / "packages")
    yield mirror
    shutil.rmtree(read_settings().cache, ignore_errors=True)  # over a gigabyte


def share_toolchain(cache):
    cache.mkdir(parents=True)
    (cache / "toolchains").symlink_to(SHARED_CACHE / "toolchains")
    return cache


def start(project, log):
    with log.open("w") as file:
        return subprocess.Popen(BUILD, cwd=project, stderr=file, start_new_session=True)


def processes(session):
    """Return the names of a session's processes by id. ninja gives each compiler its own group."""
    found = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, tail = file.read_text(errors="replace").rpartition(")")
            if int(tail.split()[3]) == session and tail.split()[0] != "Z":
                found[int(file.parent.name)] = head.partition("(")[2]
    return found


def kill_during(phase, seconds, seed, project, log):
    """SIGKILL a build at most `seconds` into a phase, and tell whether it was still running."""
    cache, chance = read_settings().cache, random.Random(seed)
    victim = start(project, log)
    begun = {
        "download": lambda: any(cache.glob("packages/.*partial*/*")),
        "unpacking": lambda: any(cache.glob("toolchains/*partial*")),
        "compile": lambda: {"cc1plus", "cicc"} & {*processes(victim.pid).values()},
        "link": lambda: "collect2" in processes(victim.pid).values(),
        "packaging": lambda: "built in" in log.read_text(),
    }[phase]
    while victim.poll() is None and not begun():
        time.sleep(0.002)
    time.sleep(chance.uniform(0, seconds))
    victim.kill()
    # A scheduler kills the whole job; a user kills one process, and its children work on.
    if chance.random() < 0.5:
        while children := processes(victim.pid):
            for child in children:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
    return victim.wait() == -signal.SIGKILL


def check_recovery(phase, seed, project, expected):
    cache, log = read_settings().cache, project.with_name("log")
    at_start = set(cache.glob("*"))
    # On a busy machine, a short phase can pass unseen. On a fast one, the build can end first.
    for attempt in range(5):
        if kill_during(phase, PHASES[phase] / 2**attempt, seed, project, log):
            break
        for folder in (project / "dist", *(set(cache.glob("*")) - at_start)):
            shutil.rmtree(folder, ignore_errors=True)
    else:
        pytest.fail(f"never caught the build during {phase}:\n{log.read_text()}")
    assert all(zipfile.ZipFile(wheel).testzip() is None for wheel in project.glob("dist/*"))
    assert start(project, log).wait(timeout=600) == 0, log.read_text()
    assert [wheel.read_bytes() for wheel in project.glob("dist/*")] == [expected]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("phase", ["download", "unpacking"])
def test_killed_while_installing_the_toolchain(real_mirror, plain, expected, phase, seed):
    check_recovery(phase, seed, plain, expected)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
@pytest.mark.parametrize("phase", ["compile", "link", "packaging"])
def test_killed_while_building(plain, expected, tmp_path, monkeypatch, phase, seed):
    monkeypatch.setenv("HATCH_CUDA_CACHE", str(share_toolchain(tmp_path / "cache")))
    check_recovery(phase, seed, plain, expected)


ENDLESS = """
constexpr long spin(long n) { long sum = 0; while (n--) sum += n % 3; return sum; }
#define TEN(x) x x x x x x x x x x
TEN(TEN(TEN(static_assert(spin(200000 + __COUNTER__) > 0);)))
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "terminate"])
def test_interrupt_stops_every_compiler(plain, tmp_path, monkeypatch, stop):
    monkeypatch.setenv("HATCH_CUDA_CACHE", str(share_toolchain(tmp_path / "cache")))
    append(plain / "csrc/answer.cpp", ENDLESS)
    victim = start(plain, tmp_path / "log")
    while "cc1plus" not in processes(victim.pid).values():
        assert victim.poll() is None, (tmp_path / "log").read_text()
        time.sleep(0.01)
    os.killpg(victim.pid, stop)  # as a terminal does
    assert victim.wait(timeout=60) != 0
    deadline = time.monotonic() + 20
    while (left := processes(victim.pid)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert left == {} and not list(plain.glob("dist/*"))
    assert "Traceback" not in (tmp_path / "log").read_text()


@pytest.mark.slow
def test_eight_builds_on_one_cold_cache_download_once(real_mirror, expected, tmp_path):
    projects = [copy_project("plain", tmp_path / str(n)) for n in range(8)]
    builds = {project: start(project, project.with_suffix(".log")) for project in projects}
    for project, process in builds.items():
        assert process.wait(timeout=900) == 0, project.with_suffix(".log").read_text()
        assert [wheel.read_bytes() for wheel in project.glob("dist/*")] == [expected]
    packages = installed_packages(read_lock(BUILT_IN / "cuda-13.0.yml"))
    assert len(real_mirror.requests) == len(packages)


@pytest.mark.slow
def test_build_after_fetch_with_the_mirror_gone(real_mirror, plain, expected):
    assert "`hatch-cuda fetch`" in build_error(plain, "offline", {"HATCH_CUDA_OFFLINE": 1})
    hatch_cuda("fetch", plain)
    assert real_mirror.requests
    real_mirror.stop()
    assert build(plain).read_bytes() == expected


def test_two_torches_share_one_cache(plain, tmp_path):
    append(plain / "csrc/answer.h", "#include <torch/version.h>")
    (plain / "csrc/answer.cu").write_text('#include "answer.h"\nint answer() { return MINOR; }\n')
    user = stand_in_venv(tmp_path / "venv")
    env = {"HATCH_CUDA_CACHE": share_toolchain(tmp_path / "cache"), "HATCH_CUDA_PYTHON": user}
    for minor in 11, 10, 11:
        stand_in_torch(site_of(user), f"2.{minor}.0")
        (site_of(user) / "torch/include/torch/version.h").write_text(f"#define MINOR {minor}\n")
        site = unpack(build(plain, env), tmp_path / "site")
        code = "import plain._C as m; print(m.answer())"
        assert python(code, site, {"HATCH_CUDA_MODE": "require"}, executable=user) == str(minor)


def with_mounts(script, *arguments, **options):
    """Run a shell script that may mount file systems, which only it sees."""
    return run("unshare", "-rm", "sh", "-c", script, "sh", *arguments, check=False, **options)


ON_A_SMALL_DISK = """
disk=$1 size=$2; shift 2
mount -t tmpfs -o size=$size tmpfs "$disk" || exit 99
[ "$disk" = "$HATCH_CUDA_CACHE" ] && ln -s "$TOOLCHAINS" "$disk/toolchains"
"$@"; echo "status $? left [$(ls dist)]"
mount -o remount,size=200m "$disk"
"$@" && cp dist/*.whl second.whl
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("full", "size"),
    [("cache", "8k"), ("cache", "48k"), ("cache", "400k"), ("tmp", "8k"), ("plain/dist", "8k")],
)
def test_full_disk_is_reported_and_the_build_works_once_there_is_space(
    plain, expected, tmp_path, full, size
):
    for folder in "tmp", "plain/dist":
        (tmp_path / folder).mkdir()
    env = {"HATCH_CUDA_CACHE": share_toolchain(tmp_path / "cache"), "TMPDIR": tmp_path / "tmp"}
    env["TOOLCHAINS"] = SHARED_CACHE / "toolchains"
    output = with_mounts(ON_A_SMALL_DISK, tmp_path / full, size, *BUILD, cwd=plain, env=env).stdout
    assert "status 1 left []" in output, output
    # The code depends on which write is the first to fail.
    assert "free some space" in error_message(output, "disk-full", "disk-error")
    assert "lack of memory" not in output
    assert (plain / "second.whl").read_bytes() == expected


READ_ONLY_HOME = 'mount --bind "$HOME" "$HOME" && mount -o remount,ro,bind "$HOME" && exec "$@"'


@pytest.mark.slow
def test_read_only_home(plain, expected, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    env = {"HOME": home, "XDG_CACHE_HOME": None, "HATCH_CUDA_CACHE": None}
    named = {"HATCH_CUDA_CACHE": home / "cache"}
    output = with_mounts(READ_ONLY_HOME, *BUILD, cwd=plain, env=env | named).stdout
    message = error_message(output, "read-only-cache")
    assert str(home) in message and "set HATCH_CUDA_CACHE" in message

    moved = {"HATCH_CUDA_CACHE": share_toolchain(tmp_path / "cache")}
    share_toolchain(home / ".cache/hatch-cuda")
    for remedy in moved, {}:
        shutil.rmtree(plain / "dist", ignore_errors=True)
        result = with_mounts(READ_ONLY_HOME, *BUILD, cwd=plain, env=env | remedy)
        assert result.returncode == 0, result.stdout
        assert [wheel.read_bytes() for wheel in plain.glob("dist/*")] == [expected]
