"""The cache of `hatch-cuda run` is never stale, can be shared by processes, and can be moved."""

import os
import shutil
import signal

import pytest
from programs import Clone, builds, compilers, last_line, wait_until, with_gpu
from support import append, edit


def test_only_changes_rebuild(clone):
    code = """
        from pathlib import Path
        def step(**options):
            print("value", host(**options), flush=True)
        header = Path("csrc/answer.h")
        original = header.read_text()
        step()
        header.write_text(original.replace("42", "VALUE"))
        for value in 1, 2, 1:
            step(extra_cflags=[f"-DVALUE={value}"])
        header.write_text(original.replace("42", "43"))
        step()
        header.write_text(original)
        step()
    """
    output = clone.run(code)
    values = [line.split()[1] for line in output.splitlines() if line.startswith("value")]
    assert values == ["42", "1", "2", "1", "43", "42"] and builds(output) == 4
    defaults = {"HATCH_CUDA_DEBUG": "0", "HATCH_CUDA_HEADERS": "lean"}
    assert "hatch-cuda:" not in clone.run(code, defaults)


def test_new_header_that_hides_the_old_one_rebuilds(clone):
    clone.write("csrc/host.cpp", "#include <value.h>\nint answer() { return kValue; }")
    clone.write("first/other.h", "")
    clone.write("second/value.h", "constexpr int kValue = 2;")
    code = "print(host(extra_include_paths=['first', 'second']))"
    assert last_line(clone.run(code)) == "2"
    clone.write("first/value.h", "constexpr int kValue = 1;")
    assert last_line(clone.run(code)) == "1"


def test_failed_build_and_damaged_files_leave_no_trace(clone):
    append(clone.csrc / "host.cpp", "mistake")
    clone.error("host()", "compile-failed")
    edit(clone.csrc / "host.cpp", "mistake", "")
    assert last_line(clone.run("print(host())")) == "42"
    for pattern in "modules/*/*/*.so", "modules/*/*.json":
        (file,) = clone.cache.glob(pattern)
        os.truncate(file, 100)
        assert last_line(clone.run("print(host())")) == "42"


def test_cache_works_on_a_machine_with_no_toolchain_and_no_network(clone, tmp_path):
    clone.run("answer()", {"TORCH_CUDA_ARCH_LIST": "8.0"})
    node = Clone(tmp_path / "compute node", clone.env["PYTHONPATH"])
    shutil.rmtree(node.cache)
    shutil.copytree(clone.cache / "modules", node.cache / "modules")
    shutil.rmtree(clone.folder)
    shutil.rmtree(clone.cache)
    env = {"HATCH_CUDA_OFFLINE": 1, "PATH": "", "TORCH_CUDA_ARCH_LIST": None}
    output = node.run(with_gpu(8, 6) + "print(answer())", env)
    assert last_line(output) == "42" and "so sample is one built for sm_80" in output
    assert "hatch-cuda:" not in node.run(with_gpu(8, 0) + "answer()", env)
    assert "hatch-cuda fetch" in node.error(with_gpu(9, 0) + "answer()", "offline", env)


def test_build_for_another_gpu_says_that_it_will_not_run(clone):
    output = clone.run(with_gpu(7, 5) + "answer()", {"TORCH_CUDA_ARCH_LIST": "9.0"})
    assert "will not run on this machine's GPU" in output


RANKS = """
    import errno, fcntl, multiprocessing
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")
    def rank(barrier, results):
        barrier.wait()
        results.put(host())
    fcntl.flock = {flock}
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(8), context.SimpleQueue()
    ranks = [context.Process(target=rank, args=(barrier, results)) for _ in range(8)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    print([results.get() for process in ranks if process.exitcode == 0])
"""


def test_eight_ranks_compile_once(clone):
    output = clone.run(RANKS.format(flock="fcntl.flock"))
    assert last_line(output) == str([42] * 8) and builds(output) == 1
    assert "waiting for another process" in output


@pytest.mark.slow
@pytest.mark.parametrize("flock", ["lambda *_: None", "refuse"])
def test_eight_ranks_on_a_disk_without_working_locks(clone, flock):
    assert last_line(clone.run(RANKS.format(flock=flock))) == str([42] * 8)
    assert len(clone.binaries()) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_compilers_end_with_the_program_and_the_next_run_builds(clone, number):
    os.mkfifo(pipe := clone.csrc / "endless.h")  # the compiler waits here
    append(clone.csrc / "host.cpp", '#define ENDLESS "endless.h"\n#include ENDLESS')
    with clone.start(clone.script("print(host())")) as process, pipe.open("w"):
        assert compilers(clone)
        process.send_signal(number)
        assert process.wait(60) == -number
        wait_until(lambda: not compilers(clone))
    pipe.unlink()
    pipe.touch()
    assert last_line(clone.run("print(host())")) == "42"


def test_order_of_the_sources_does_not_matter(clone):
    clone.run("host()")
    assert not builds(clone.run("load('sample', ['csrc/host.cpp', 'csrc/answer.cpp'])"))


def test_code_for_this_cpu_is_not_used_on_another(clone):
    call = "host(extra_cflags=['-march=native'])"
    other = "from _hatch_cuda_guest.intercept import store\nstore.cpu_features = str\n"
    assert [builds(clone.run(code)) for code in (call, call, other + call)] == [1, 0, 1]


def test_lock_is_found_where_run_started_unless_another_user_owns_it(clone, tmp_path):
    code = """
        import os, pathlib
        from _hatch_cuda_guest.intercept import store
        os.chdir("/")
        os.geteuid = lambda: 1000
        print(store.find_conda_lock(pathlib.Path("/usr")))
    """
    lock = clone.write("conda-lock.yml", "cuda-nvcc")
    assert last_line(clone.run(code)) == str(lock)
    if os.geteuid() == 0:
        try:
            os.chown(lock, 1001, 1001)
        except OSError:
            pytest.skip("this user namespace has no other user")
    clone.folder.chmod(0o1777)
    assert last_line(clone.run(code)) == "None"


@pytest.mark.parametrize("forced", [False, True], ids=["included", "forced"])
def test_new_header_that_only_one_of_several_includers_finds(clone, forced):
    first = "" if forced else '#include "k/k.h"\n'
    clone.write(
        "csrc/host.cpp", first + '#include "util.h"\n#include "v.h"\nint answer() { return V; }'
    )
    for name in "csrc/k/k.h", "inc/util.h":
        clone.write(name, '#include "v.h"')
    clone.write("inc/v.h", "#ifndef V\n#define V 1\n#endif")
    flags = ["-include", "csrc/k/k.h"] * forced
    code = f"print(host(extra_include_paths=['inc'], extra_cflags={flags}))"
    assert last_line(clone.run(code)) == "1"
    clone.write("csrc/k/v.h", "#define V 2")
    assert last_line(clone.run(code)) == "2"


def test_build_for_another_gpu_is_not_taken_where_the_right_one_can_be_made(clone):
    unset = {"TORCH_CUDA_ARCH_LIST": None}
    clone.run("answer()", {"TORCH_CUDA_ARCH_LIST": "8.0;9.0"})
    assert not builds(clone.run(with_gpu(8, 0) + "answer()", unset))
    assert "sample for 8.6\n" in clone.run(
        with_gpu(8, 6) + "answer()", {"TORCH_CUDA_ARCH_LIST": "8.6"}
    )
    assert "sample for 9.0a\n" in clone.run(
        with_gpu(9, 0) + "answer()", {"TORCH_CUDA_ARCH_LIST": "9.0a"}
    )


def test_order_of_the_sources_counts_where_it_decides_which_copy_wins(clone):
    for n in 1, 2:
        clone.write(
            f"{n}.cpp", f"inline int one() {{ return {n}; }}\nint use{n}() {{ return one(); }}"
        )
    clone.write("csrc/host.cpp", "int use1();\nint answer() { return use1(); }")
    code = """
        first = ["csrc/answer.cpp", "csrc/host.cpp"]
        print(*(load("sample", [*first, f"{a}.cpp", f"{b}.cpp"]).answer() for a, b in ("12", "21")))
    """
    assert last_line(clone.run(code)) == "1 2"
