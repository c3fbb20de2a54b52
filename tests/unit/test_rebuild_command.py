"""The command that the loader advises for rebuilding an installed package."""

import argparse
import json

import pytest

from hatch_cuda.cli import matrix
from hatch_cuda.guest.runtime._advice import next_step, rebuild_command
from hatch_cuda.guest.runtime._fit import Process
from hatch_cuda.guest.runtime._gpus import Gpus


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (None, "--no-binary some-project some-project==1.2"),
        ({"url": "file://TMP/my%20code", "dir_info": {}}, "'TMP/my code'"),
        ({"url": "file://TMP", "dir_info": {"editable": True}}, "-e TMP"),
        ({"url": "file://TMP/gone", "dir_info": {}}, "./SOURCE_DIRECTORY_OF_some-project"),
        ({"url": "file:///a-1-py3-none-any.whl"}, "./SOURCE_DIRECTORY_OF_some-project"),
        (
            {"url": "ssh://h/r", "vcs_info": {"vcs": "git", "commit_id": "1"}, "subdirectory": "k"},
            "'git+ssh://h/r@1#subdirectory=k'",
        ),
    ],
)
def test_rebuild_command_names_the_source_of_the_install(tmp_path, monkeypatch, origin, expected):
    info = tmp_path / "some_project-1.2.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: some-project\nVersion: 1.2\n")
    if origin:
        (info / "direct_url.json").write_text(json.dumps(origin).replace("TMP", str(tmp_path)))
    (tmp_path / "my code").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    expected = expected.replace("TMP", str(tmp_path))
    assert rebuild_command("some-project").endswith(f"--no-cache-dir --no-deps {expected}")


def test_matrix_is_advised_only_where_the_command_accepts_the_torch():
    build = {"stable_abi": None, "torch_git": "", "cuda": "12.1", "cxx11_abi": False, "python": ""}
    builds = [build | {"torch": version} for version in ("2.2.0", "2.3.0")]

    def advice(cuda):
        return next_step("absent", builds, Process("2.1.2", "", cuda, False, "", Gpus((), None)))

    parser = argparse.ArgumentParser()
    matrix.add_arguments(parser)
    words = advice("12.1").partition("`hatch-cuda matrix ")[2].rstrip("`").split()
    assert parser.parse_args(words).torch[-1].version == "2.1.2"
    assert "matrix" not in advice("11.8")
