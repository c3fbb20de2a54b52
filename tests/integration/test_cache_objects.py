"""Compiled objects are reused: by ninja, by ccache, and through ccache's remote storage."""

import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
from stand_ins import own_cache
from support import append, copy_project, edit, python, run, unpack

from hatch_cuda.toolchain.network import read_network
from hatch_cuda.toolchain.solve import solver_environ

BUILD = sys.executable, "-m", "hatchling", "build", "-t", "wheel"


class Machine:
    """A machine with a cache of its own, with nothing in it but the toolchain."""

    def __init__(self, folder, **env):
        self.cache, self.log = own_cache(folder / "cache", objects=False), folder / "ccache.log"
        self.env = {name: None for name in os.environ if name.startswith("CCACHE_")}
        self.env |= {"HATCH_CUDA_CACHE": self.cache, "CCACHE_LOGFILE": self.log, **env}
        # Another test's install may add hard links to the headers while they are being read.
        self.env["CCACHE_SLOPPINESS"] = "include_file_ctime"

    def build(self, project, *wrapper):
        """Return how many files ccache had compiled, and how many it had found."""
        self.log.write_text("")
        run(*wrapper, *BUILD, cwd=project, env=self.env)
        log = self.log.read_text(errors="replace")
        compiled = set(re.findall(r" (\d+) *\] Executing ", log))
        return len(compiled), log.count("Succeeded getting cached result")


def wheel(project):
    return next(project.glob("dist/*.whl"))


def test_a_second_clone_compiles_nothing(plain, tmp_path):
    machine, clone = Machine(tmp_path), copy_project("plain", tmp_path / "another place")
    assert machine.build(plain) == (2, 0)
    assert machine.build(plain) == machine.build(clone) == (0, 0)
    shutil.rmtree(machine.cache / "builds")
    assert machine.build(clone) == (0, 2)
    assert wheel(clone).read_bytes() == wheel(plain).read_bytes()


def test_an_edit_that_only_the_host_sees_is_compiled(plain, tmp_path):
    """ccache's default mode looks at a device pass alone."""
    machine, source = Machine(tmp_path), plain / "csrc/answer.cu"
    edit(source, "int answer() { return kAnswer; }", "")
    append(source, '#ifndef __CUDA_ARCH__\n#include "host.h"\n#endif')
    for number, expected in (1, (2, 0)), (2, (1, 0)), (1, (0, 1)):
        (plain / "csrc/host.h").write_text(f"int answer() {{ return {number}; }}\n")
        assert machine.build(plain) == expected
    site = unpack(wheel(plain), tmp_path / "site")
    code = "import plain._C; print(plain._C.answer())"
    assert python(code, site, {"HATCH_CUDA_MODE": "require"}) == "1"


@pytest.mark.parametrize("listens", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_server_that_is_down_only_costs_time(plain, tmp_path, listens):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        address = f"redis://127.0.0.1:{server.getsockname()[1]}"
        machine = Machine(tmp_path, CCACHE_REMOTE_STORAGE=address)
        assert machine.build(plain) == (2, 0)
    assert re.search("Result: remote_storage_(error|timeout)", machine.log.read_text())


READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"'


@pytest.mark.slow
def test_objects_in_a_read_only_cache_are_reused(plain, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    machine = Machine(tmp_path, TMPDIR=temporary)
    machine.build(plain)
    expected = wheel(plain).read_bytes()
    shutil.rmtree(plain / "dist")
    command = "unshare", "-rm", "sh", "-c", READ_ONLY, machine.cache
    assert machine.build(plain, *command) == (0, 2)
    assert wheel(plain).read_bytes() == expected
    edit(plain / "csrc/answer.cu", "x[threadIdx.x]", "x[0]")
    assert machine.build(plain, *command) == (1, 1)
    assert not list(temporary.iterdir())


@pytest.fixture
def valkey(micromamba, tmp_path):
    options = "--yes", "--quiet", "--override-channels", "--channel=conda-forge"
    env = solver_environ(read_network()) | {"MAMBA_ROOT_PREFIX": tmp_path / "mamba"}
    run(micromamba, "create", *options, "--prefix", tmp_path / "valkey", "valkey-server", env=env)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = tmp_path / "valkey/bin/valkey-server", "--bind", "127.0.0.1", "--port", str(port)
    with subprocess.Popen([*command, "--save", ""], cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept connections" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.mark.slow
def test_a_server_shares_objects_between_machines(valkey, tmp_path):
    wheels = []
    for name, expected in ("one", (2, 0)), ("other", (0, 2)):
        project = copy_project("plain", tmp_path / name / "project")
        assert Machine(tmp_path / name, CCACHE_REMOTE_STORAGE=valkey).build(project) == expected
        wheels.append(wheel(project).read_bytes())
    assert wheels[0] == wheels[1]
