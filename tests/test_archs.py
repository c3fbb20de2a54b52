"""Architectures as people write them, and the choice among them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatch_cuda.errors import Error
from hatch_cuda.target.archs import (
    Arch,
    ArchRequest,
    Capability,
    choose_archs,
    describe_archs,
    parse_archs,
    parse_capability,
)

CUDA = {
    "12.6": "5.0 6.0 7.0 7.5 8.0 8.6 8.9 9.0",
    "13.0": "7.5 8.0 8.6 8.9 9.0 10.0 12.0",
}


def choose(wanted=None, cuda="13.0", gpu=None, minimum=None, torch="5.0 7.0 8.0 9.0"):
    request = ArchRequest(
        wanted and parse_archs(wanted), "`archs`", minimum and parse_capability(minimum)
    )
    supported = [arch.capability for arch in parse_archs(CUDA[cuda]).archs]
    gpus = [parse_capability(gpu)] if gpu else []
    archs, warnings = choose_archs(request, parse_archs(torch).archs, gpus, cuda, supported)
    return describe_archs(archs), " ".join(warnings)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((value, "8.6") for value in (8.6, 86, "86", "sm_86", "SM86", [8.6], " 8.6; ")),
        ("8.0;8.6+PTX", "8.0 8.6+PTX"),
        ("8.0 9.0a", "8.0 9.0a"),
        ("8.0, 8.0, 12.0 +ptx", "8.0 12.0+PTX"),
        ("Ampere", "8.0 8.6+PTX"),
        ([100, "compute_120"], "10.0 compute_120"),
    ],
)
def test_spellings(value, expected):
    assert describe_archs(parse_archs(value).archs) == expected


CAPABILITIES = st.builds(Capability, st.integers(5, 12), st.integers(0, 9))


@given(
    st.sets(
        st.builds(Arch, CAPABILITIES, st.sampled_from(["", "a", "f"]), st.booleans()), min_size=1
    )
)
def test_description_reads_back(archs):
    assert set(parse_archs(describe_archs(archs)).archs) == archs


@given(st.text(st.sampled_from(list("0189.;+PTXsm_ a`")), max_size=8))
def test_any_text_gives_plain_names_or_a_reason(text):
    try:
        archs = parse_archs(text).archs
    except ValueError as error:
        assert "GPU architecture" in str(error)
    else:
        assert all(str(arch).replace("_", "").isalnum() for arch in archs)


def test_default_is_torchs_list_whatever_gpu_is_present():
    assert choose(cuda="12.6", gpu="8.6") == ("7.0 8.0 9.0+PTX", "")


def test_native_is_the_gpu_else_the_default():
    assert choose("native", gpu="8.6")[0] == "8.6"
    assert choose("native")[0] == "8.0 9.0+PTX"


def test_gpu_newer_than_torchs_cuda():
    archs, warning = choose("native", "12.6", "12.0", torch="8.0 9.0+PTX")
    assert archs == "compute_90" and "it gets PTX" in warning
    with pytest.raises(Error, match=r"install a torch built for CUDA 12\.8 or newer"):
        choose("native", "12.6", "12.0")


def test_architecture_that_this_cuda_dropped():
    archs, warning = choose("7.0 8.0")
    assert archs == "8.0" and "no longer compiles for 7.0" in warning
    for options in {"wanted": "7.0"}, {"wanted": "7.0 8.0", "gpu": "7.0"}:
        with pytest.raises(Error, match=r"install a torch built for CUDA 12\.6"):
            choose(**options)


def test_min_arch():
    assert choose("7.5 8.0", minimum="8.0")[0] == "8.0"
    assert choose(minimum="8.6")[0] == "8.6 9.0+PTX"
    with pytest.raises(Error, match=r"`min-arch` is 8\.0"):
        choose("7.5", minimum="8.0")


def test_an_old_second_gpu_does_not_stop_the_build():
    request = ArchRequest(parse_archs("6.1 8.0"), "`archs`")
    gpus, supported = [Capability(6, 1), Capability(8, 0)], [Capability(7, 5), Capability(8, 0)]
    archs, (warning,) = choose_archs(request, (), gpus, "13.0", supported)
    assert describe_archs(archs) == "8.0" and "6.1" in warning


def test_a_family_with_members_that_this_cuda_does_not_know():
    archs, warning = choose("Blackwell")
    assert archs == "10.0 12.0+PTX" and "does not know 10.3, which runs 10.0's code" in warning
    for alone in "10.3", "10.0 10.3a":
        with pytest.raises(Error, match="cannot compile for sm_103"):
            choose(alone)
