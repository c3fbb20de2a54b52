"""What lean headers keep, and the way back to the full ones, on a torch of a few lines."""

import re

import pytest
from stand_ins import own_cache, site_of, stand_in_venv
from support import append, build_error, edit, try_build

from hatch_cuda.compiler.lean.index import SWITCH, load_index
from hatch_cuda.compiler.lean.reach import Reach
from hatch_cuda.compiler.lean.text import blank, words

HEADERS = {
    "torch/extension.h": """\
#pragma once
#include <c10/things.h>
#include <fstream>
namespace at {
inline int spelled() { return 7; }
inline int helper() { return 1; }
inline int twice(int x) { return 2 * x * helper(); }
inline double twice(double x) { return 2 * x; }
inline void parallel() {
#pragma omp parallel
  {}
}
inline void save() { std::ofstream("}"); }  // }
#define AT_TWICE(x) at::twice(x)
}
""",
    "c10/things.h": """\
#pragma once
#include <functional>
namespace c10 {
struct Base {
  virtual int kind() { return 0; }
};
class Thing : public Base {
 public:
  Thing() : first_{1}, second_(2) {}
  int kind() { return 1; }
  int called() const;
  int idle() const { return first_; } int third_;
  int size() const { return 3; }
  void (*callback_)(int);
 private:
  int first_, second_ = int(2);
};
inline int Thing::called() const { return second_; }
inline bool operator<(const Thing&, const Thing&) { return false; }
}
namespace std {
template <> struct hash<c10::Thing> {};
}
""",
}


def write_headers(include):
    for name, text in HEADERS.items():
        (include / name).parent.mkdir(parents=True, exist_ok=True)
        (include / name).write_text(text)
    return include


@pytest.fixture
def kept(tmp_path):
    """Gives the text of the headers as a source sees them."""
    folder, index = load_index(write_headers(tmp_path / "include"), [tmp_path / "cache"])
    copies = "".join((folder / name).read_text() for name in HEADERS)

    def text(source):
        on = Reach(index, lambda _: ()).kept(words(blank(source, literals=True)))
        switched = rf"(?s)#ifdef {SWITCH}(\d+)\n(.*?)#endif"
        return re.sub(switched, lambda match: match[2] * (int(match[1]) in on), copies)

    return text


@pytest.mark.parametrize(
    ("source", "present", "absent"),
    [
        ('// twice\n"Thing"', ["#define AT_TWICE"], ["int twice", "class Thing", "omp", "fstream"]),
        ("at::twice(1)", ["int twice", "double twice", "int helper"], ["spelled"]),
        ("AT_TWICE(1)", ["int twice"], []),
        ("at::parallel()", ["#pragma omp"], []),
        ("at::save()", ["<fstream>"], []),
        ("std::ifstream file;", ["<fstream>"], ["save"]),
        (
            "c10::Thing thing;",
            ["operator<", "hash<", "return 1;", "size()", "second_(2)", "third_", "callback_"],
            ["called", "idle"],
        ),
        ("c10::Thing().called()", ["int called()", "Thing::called()"], ["idle"]),
    ],
)
def test_what_is_kept(kept, source, present, absent):
    text = kept(source)
    assert [part for part in present if part not in text] == []
    assert [part for part in absent if part in text] == []


def test_copies_follow_a_patched_torch_and_mend_themselves(tmp_path):
    include, caches = write_headers(tmp_path / "include"), [tmp_path / "cache"]
    first, index = load_index(include, caches)
    whole = (first / "c10/things.h").read_text()
    (first / "c10/things.h").write_text(whole[:50])
    assert load_index(include, caches) == (first, index)
    assert (first / "c10/things.h").read_text() == whole
    assert load_index(include, [*caches, tmp_path / "unused"])[0] == first
    edit(include / "c10/things.h", "return 3", "return 4")
    assert "return 4" in (load_index(include, caches)[0] / "c10/things.h").read_text()


@pytest.fixture
def env(plain, tmp_path):
    python = stand_in_venv(tmp_path / "venv")
    write_headers(site_of(python) / "torch/include")
    # A name in three parts is out of sight.
    code = "#include <torch/extension.h>\n#define NAME(a, b, c) a##b##c\n"
    append(plain / "csrc/answer.cpp", f"{code}int hidden() {{ return at::NAME(spe, ll, ed)(); }}")
    cache = own_cache(tmp_path / "cache")
    return {"HATCH_CUDA_PYTHON": python, "HATCH_CUDA_CACHE": cache, "HATCH_CUDA_HEADERS": None}


def outcome(project, env):
    """Build, and tell whether it fell back, and whether it ended lean."""
    result = try_build(project, env)
    assert result.returncode == 0 and "error" not in result.stdout, result.stdout
    (ninja,) = env["HATCH_CUDA_CACHE"].glob("builds/*/build.ninja")
    return "answer.cpp again with torch's full" in result.stdout, ".lean.h" in ninja.read_text()


def test_falling_back_is_remembered_until_the_file_changes(plain, env):
    assert outcome(plain, env) == (True, False)
    assert outcome(plain, env) == (False, False)
    edit(plain / "csrc/answer.cpp", "NAME(spe, ll, ed)", "spelled")
    assert outcome(plain, env) == (False, True)
    assert outcome(plain, env | {"HATCH_CUDA_HEADERS": "full"}) == (False, False)


def test_errors_come_from_the_full_compile_alone(plain, env):
    append(plain / "csrc/answer.cpp", "int wrong() { return mistake; }")
    message = build_error(plain, env)
    (log,) = env["HATCH_CUDA_CACHE"].glob("builds/*/build.log")
    assert "mistake" in message and "spelled" not in message + log.read_text()
    assert not log.with_name("full-headers.txt").exists()
