"""`hatch-cuda lock`, with the real conda-lock and a channel of tiny packages."""

import sys
import tarfile

import pytest
from environments import TOOLS
from support import (
    append,
    build,
    command_error,
    edit,
    failure_message,
    hatch_cuda,
    raises_error,
    run,
)

from hatch_cuda.toolchain.environment import find_environment, new_environment, with_spec
from hatch_cuda.toolchain.solve import without_hosts
from hatch_cuda.toolchain.specs import toolchain_specs

RESEARCH = "name: paper\ndependencies:\n- python=3.7\n- pip:\n  - lpips\n"


@pytest.fixture(scope="session")
def conda_lock(tmp_path_factory):
    """A directory with conda-lock. It gets its own venv, as it would force an old Hatch."""
    folder = tmp_path_factory.mktemp("conda-lock")
    run(TOOLS / "uv", "venv", "-q", "--python", sys.executable, folder / "venv")
    run(TOOLS / "uv", "pip", "install", "-q", "--python", folder / "venv", "conda-lock>=4,<5")
    (folder / "conda-lock").symlink_to(folder / "venv/bin/conda-lock")
    return folder


@pytest.fixture
def project(conda_lock, solver, mirror, plain, monkeypatch):
    monkeypatch.setenv("PATH", str(conda_lock), prepend=":")
    mirror.add_toolchain("13.0", "11")
    mirror.add_toolchain("12.4", "12")
    mirror.add("glm", files={"include/glm.h": "// glm"})
    return plain


@pytest.fixture
def locked(mirror, plain):
    """A project whose lock is up to date, made without a solver."""
    mirror.add_toolchain()
    environment = new_environment(
        plain / "environment.yml", toolchain_specs("13.0", activation=True)
    )
    environment.path.write_text(environment.text)
    mirror.write_lock(plain / "conda-lock.yml", mirror.url)
    return plain


def lock_error(code, *arguments, **options):
    return command_error(code, "lock", *arguments, **options)


def stock_install(project, solver, prefix):
    run("conda-lock", "install", "--conda", solver / "bin/micromamba", "-p", prefix, cwd=project)
    assert (prefix / "bin/nvcc").is_file()


def test_from_nothing_to_a_host_free_lock_with_an_extra_package(project, mirror, solver, tmp_path):
    assert "pins nvcc 13.0.1, gcc 11.4.0" in hatch_cuda("lock", project).stdout
    assert mirror.url in (project / "conda-lock.yml").read_text()
    assert not (solver / "pkgs").exists() and not list((tmp_path / "home").iterdir())
    stock_install(project, solver, tmp_path / "stock")

    append(project / "environment.yml", "- glm  # for the camera")
    assert "it lacks `glm`" in lock_error("lock-out-of-date", project, "--check")
    told = hatch_cuda("lock", project, "--host-free", "--cuda", "12.4", "--gcc", "12").stdout
    assert "pins nvcc 12.4.1, gcc 12.4.0" in told and "builds here will not use it" in told
    assert "# for the camera" in (project / "environment.yml").read_text()
    assert "://" not in (project / "conda-lock.yml").read_text()
    hatch_cuda("lock", project, "--check", "--host-free")
    stock_install(project, solver, tmp_path / "host-free")
    hatch_cuda("fetch", project, "--cuda", "12.4")
    assert list(tmp_path.glob("cache/toolchains/*/include/glm.h"))
    with tarfile.open(build(project, target="sdist")) as sdist:
        assert "plain-1.0/conda-lock.yml" in sdist.getnames()


def test_a_research_environment_and_a_mirrors_password_stay_out(project, mirror):
    (project / "environment.yml").write_text(RESEARCH)
    mirror.login = "ann:s3cret"
    alias = {"CONDA_CHANNEL_ALIAS": f"http://ann:s3cret@{mirror.host}/t/t0ken"}
    told = hatch_cuda("lock", project, "--add", "glm", env=alias).stdout
    assert (project / "environment.yml").read_text() == RESEARCH
    assert "- glm\n" in (project / "environment.cuda.yml").read_text()
    lock = (project / "conda-lock.yml").read_text()
    assert f"{mirror.url}/conda-forge/linux-64/glm" in lock
    told += lock + hatch_cuda("fetch", project, env=alias).stdout
    assert "s3cret" not in told and "t0ken" not in told


def test_a_package_that_does_not_exist_changes_no_file(project):
    before = set(project.iterdir())
    assert "glmm" in lock_error("solve-failed", project, "--add", "glmm")
    assert set(project.iterdir()) == before


def test_an_up_to_date_lock_needs_no_network(locked, mirror):
    before = (locked / "conda-lock.yml").read_bytes()
    for options in [], ["--check"], ["--cuda", "13.0"]:
        assert "is up to date" in hatch_cuda("lock", locked, *options).stdout
    assert (locked / "conda-lock.yml").read_bytes() == before and not mirror.requests


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- ccache\n", "- ccache\n- glm\n", "it lacks `glm`"),
        ("- ccache\n", "", "it has ccache, which nothing asks for"),
        ("11.*", "12.*", "it has gxx_linux-64 11.4.0"),
        ("- conda-forge\n", "- lab\n- conda-forge\n", "solved from conda-forge"),
    ],
)
def test_check_sees_a_changed_environment(locked, old, new, cause):
    edit(locked / "environment.yml", old, new)
    assert cause in lock_error("lock-out-of-date", locked, "--check")


def test_check_sees_hosts_and_a_missing_lock(locked):
    assert "it names hosts" in lock_error("lock-out-of-date", locked, "--check", "--host-free")
    (locked / "conda-lock.yml").unlink()
    assert "it does not exist" in lock_error("lock-out-of-date", locked, "--check")


def test_files_that_others_wrote_are_never_changed(locked):
    before = (locked / "conda-lock.yml").read_bytes()
    assert 'lock = "cuda-lock.yml"' in lock_error("file-in-the-way", locked, "--update")
    assert (locked / "conda-lock.yml").read_bytes() == before
    edit(locked / "environment.yml", "Written by `hatch-cuda lock`", "Mine")
    assert "environment.yml" in lock_error("file-in-the-way", locked, "--add", "glm")
    assert "glm" not in (locked / "environment.yml").read_text()


def test_offline(plain, mirror):
    assert "HATCH_CUDA_OFFLINE" in lock_error("offline", plain, env={"HATCH_CUDA_OFFLINE": 1})


@pytest.mark.parametrize(
    "entries",
    [
        "\n- cuda-version 13.0.*  # torch's\n- ccache  # last",
        "\n    - 'cuda-version=13.0'\n    - ccache\n\n# last\nname: x\n",
        " [cuda-version 13.0.*, ccache]  # last\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edited_environment_keeps_its_comments(tmp_path, entries, newline):
    text = f"\ufeff# Written by `hatch-cuda lock`\ndependencies:{entries}"
    (tmp_path / "environment.yml").write_bytes(text.replace("\n", newline).encode())
    environment = find_environment(tmp_path)
    for spec in "cuda-version 12.8.*", "glm >=1,<2":
        environment = with_spec(environment, spec)
    assert environment.specs == ("cuda-version 12.8.*", "ccache", "glm >=1,<2")
    assert "# last" in environment.text


@pytest.mark.parametrize(
    ("addition", "cause"),
    [("\t- glm", "not valid YAML"), ("- pip:\n  - x", "no `pip:`"), ("- g/l*m", "not a conda")],
)
def test_a_mistake_in_our_environment_is_named(locked, addition, cause):
    append(locked / "environment.yml", addition)
    with raises_error("bad-environment", cause):
        find_environment(locked)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"dependencies:\n- cuda-nvcc\n\t- gxx\n", "line 3 is not valid YAML"),
        (b"name: caf\xe9\n", "not UTF-8"),
        (b"- cuda-nvcc\n- gxx\n", "no `key: value` lines"),
        (b"dependencies: cuda-nvcc gxx\n", "is not a list"),
        (b"dependencies: [conda-forge::cuda-nvcc=13, gxx, g/l*m]\n", "not a conda package"),
    ],
)
def test_a_users_environment_that_cannot_be_parsed_is_named(tmp_path, content, cause):
    (tmp_path / "environment.yml").write_bytes(content)
    result = hatch_cuda("lock", tmp_path, "--cuda=13.0", env={"HATCH_CUDA_OFFLINE": 1}, check=False)
    assert cause in failure_message(result, "bad-environment")
    assert "no toolchain" not in result.stdout
    assert [file.name for file in tmp_path.iterdir()] == ["environment.yml"]


def test_a_research_environment_with_a_compiler_in_it_is_left_alone(tmp_path):
    (tmp_path / "environment.yml").write_text(RESEARCH + "  - hatch-cuda\n- gxx_linux-64\n")
    assert find_environment(tmp_path) == tmp_path / "environment.cuda.yml"


def test_entries_for_other_systems_are_left_out(locked):
    append(locked / "environment.yml", "- vs2019_win-64  # [win]\n- glm  # [linux]\n- m  # [osx]")
    assert find_environment(locked).specs[-2:] == ("libcusparse-dev", "glm")


def test_host_free_form_keeps_what_came_from_defaults():
    lock = (
        "\n  - url: conda-forge\n  - url: defaults\n"
        "  url: https://a.invalid/conda-forge/linux-64/a-1-0.conda\n"
        "  url: https://b.invalid/pkgs/main/linux-64/b-1-0.conda\n"
    )
    assert without_hosts(lock) == lock.replace("https://a.invalid", "$CONDA_CHANNEL_ALIAS")


def test_the_solver_uses_the_users_mirror_under_miniforge(mirror, project, monkeypatch, tmp_path):
    (mirror.folder / "remote").symlink_to("conda-forge")
    (tmp_path / "miniforge").mkdir()
    stock = f"mirrored_channels:\n  conda-forge: [{mirror.url}/stock]"
    (tmp_path / "miniforge/.condarc").write_text(stock)
    own = f"custom_multichannels:\n  conda-forge: [{mirror.url}/remote]"
    (tmp_path / "home/.condarc").write_text(own)
    monkeypatch.setenv("MAMBA_ROOT_PREFIX", str(tmp_path / "miniforge"))
    monkeypatch.delenv("CONDA_CHANNEL_ALIAS")
    hatch_cuda("lock", cwd=project)
    hatch_cuda("fetch", cwd=project)
    assert not [path for path in mirror.requests if path.startswith("/stock")]
