"""Getting another Python from conda-forge, with the real micromamba and a tiny channel."""

import sys

from hatch_cuda.commands.matrix.pythons import get_python
from hatch_cuda.settings import read_settings


def test_nothing_is_written_outside_the_pythons_own_folder(solver, mirror, tmp_path):
    mirror.add("python", "3.6.0", {"bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'})
    mirror.add("pip")
    solvers_files = set(solver.rglob("*"))
    get_python("3.6", read_settings())
    assert (tmp_path / "cache/pythons/3.6/conda-meta/python-3.6.0-0.json").is_file()
    assert set(solver.rglob("*")) == solvers_files
    assert not list((tmp_path / "home").rglob("*"))
