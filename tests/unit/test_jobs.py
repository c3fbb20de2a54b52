"""Jobs are sized to the cores and the memory, and a killed compiler is recognised."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import run

from hatch_cuda.compiler.jobs import HEAVY, LIGHT, count_jobs, share_jobs
from hatch_cuda.compiler.ninja_process import Failure
from hatch_cuda.platforms.resources import Limits, within_control_groups

GB = 2**30
GROUPS = "sys/fs/cgroup"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({}, (64, 200), id="no control groups"),
        pytest.param(
            {
                "proc/self/cgroup": "0::/\n",
                f"{GROUPS}/cpu.max": "150000 100000\n",
                f"{GROUPS}/memory.max": f"{4 * GB}\n",
                f"{GROUPS}/memory.stat": f"anon {GB}\nfile {2 * GB}\nanon_thp 0\n",
            },
            (2, 3),
            id="container",
        ),
        pytest.param(
            {
                "proc/self/cgroup": "0::/slurm/job_7/step_0\n",
                f"{GROUPS}/slurm/job_7/memory.high": f"{8 * GB}\n",
                f"{GROUPS}/slurm/job_7/step_0/memory.max": "max\n",
                f"{GROUPS}/slurm/job_7/step_0/cpu.max": "max 100000\n",
            },
            (64, 8),
            id="a limit further up",
        ),
        pytest.param(
            {
                "proc/self/cgroup": "5:cpu,cpuacct:/job\n4:memory:/job\n1:name=systemd:/\n",
                f"{GROUPS}/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
                f"{GROUPS}/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
                f"{GROUPS}/cpu,cpuacct/job/cpu.cfs_quota_us": "400000\n",
                f"{GROUPS}/cpu,cpuacct/job/cpu.cfs_period_us": "100000\n",
                f"{GROUPS}/memory/memory.limit_in_bytes": "9223372036854771712\n",
                f"{GROUPS}/memory/job/memory.limit_in_bytes": f"{6 * GB}\n",
                f"{GROUPS}/memory/job/memory.stat": f"cache 5\ntotal_rss {2 * GB}\n",
            },
            (4, 4),
            id="version 1",
        ),
    ],
)
def test_limits(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    cores, memory = within_control_groups(Limits(64, 200 * GB), tmp_path)
    assert (cores, memory / GB) == expected


@pytest.mark.parametrize("setup", ["true", "mount -t tmpfs none /proc"])
def test_limits_in_a_sandbox_without_its_own_proc(setup):
    code = "from hatch_cuda.platforms.resources import read_limits; print(min(read_limits()) > 0)"
    command = "unshare", "-Urmpf", "sh", "-c", f'{setup} && exec "$@"', "sh"
    assert run(*command, sys.executable, "-c", code).stdout.endswith("True\n")


def test_four_gigabytes_on_64_cores():
    small = Limits(64, 4 * GB)
    assert count_jobs(small, [HEAVY] * 10) == 1
    assert count_jobs(small, [LIGHT] * 10) == 4
    assert count_jobs(small, [LIGHT] * 9 + [HEAVY]) == 2


@given(st.integers(1, 64), st.integers(-1, 99), st.lists(st.sampled_from([LIGHT, HEAVY])))
def test_any_jobs_that_run_together_fit(cores, gigabytes, needs):
    count = count_jobs(Limits(cores, gigabytes * GB), needs)
    assert 1 <= count <= cores
    assert count == 1 or sum(sorted(needs)[-count:]) <= max(0, gigabytes * GB)


@pytest.mark.parametrize(
    ("output", "killed"),
    [
        ("g++: fatal error: Killed signal terminated program cc1plus\n", True),
        ("nvcc error   : '\"$CICC_PATH/cicc\"' died due to signal 9 (Kill signal)\n", True),
        ("Killed\n", True),
        ("cc1plus: out of memory allocating 65536 bytes\n", True),
        ("", True),
        ('src/a.cu(3): error: expected a ";"\n    fail("out of memory: Killed")\n', False),
    ],
)
def test_a_killed_compiler_is_distinguished_from_a_compile_error(output, killed):
    assert Failure("a.o", f"FAILED: [code=1] a.o\nthe command\n{output}").killed == killed


def test_small_extensions_share_the_jobs_and_a_large_one_gets_them_all_later():
    assert share_jobs({"a": 1, "b": 3, "large": 16}, 16) == {"b": 12, "a": 4}
    assert list(share_jobs({"a": 2, "b": 3, "c": 2}, 4).items()) == [("b", 3), ("a", 2), ("c", 2)]
    assert share_jobs({"a": 2, "b": 2}, 3) == {}
