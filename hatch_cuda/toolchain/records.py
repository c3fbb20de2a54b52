"""A locked package as py-rattler takes it."""

import rattler.package
from rattler import PackageRecord

from hatch_cuda.toolchain.lockfile import PLATFORM


def package_record(name: str, version: str, build: str, sha256: str = "") -> PackageRecord:
    # PyPI's py-rattler demands a BuildString; conda-forge's is older, and has none.
    typed = vars(rattler.package).get("BuildString", str)(build)
    return PackageRecord(name, version, typed, 0, PLATFORM, sha256=bytes.fromhex(sha256) or None)
