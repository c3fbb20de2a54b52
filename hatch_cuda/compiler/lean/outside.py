"""The large headers of other libraries that torch includes, and the words that call for each.

None of them adds an overload for types that are not its own, so a source that needs one which
was left out does not compile, and falls back.
"""

import re

_WORDS = {
    "bitset": "bitset",
    "condition_variable": r"condition_variable\w*|cv_status",
    "deque": "deque",
    "fstream": r"(basic_)?[io]?fstream|filebuf",
    "iomanip": r"set(w|fill|precision|base|iosflags)|resetiosflags|put_time|get_time|quoted",
    "list": "list",
    "map": "(multi)?map",
    "mutex": r"\w*mutex|lock_guard|(unique|scoped)_lock|once_flag|call_once|chrono|system_error",
    "queue": "(priority_)?queue",
    "set": "(multi)?set",
    "shared_mutex": r"shared_(\w*mutex|lock)",
    "stack": "stack",
    "thread": "(j|this_)?thread",
    "unordered_set": "unordered_(multi)?set",
    "variant": r"\w*variant\w*|monostate|holds_alternative|get_if",
    "cublasLt.h": r"(?i:cublaslt\w*)",
    "cublas_v2.h": r"(?i:cublas\w*)|\w*cu(Float|Double)?Complex\w*",
    "cusolverDn.h": r"(?i:cusolver\w*)",
    "cusolver_common.h": r"(?i:cusolver\w*)",
    "cusparse.h": r"(?i:cusparse\w*)",
    "fmt/format.h": r"fmt|FMT_\w+",
    "x86intrin.h": "__rdtscp?",
}
HEADERS = {header: re.compile(pattern) for header, pattern in _WORDS.items()}

# Only a source's own words count for these. torch uses them in templates that code for real
# numbers never instantiates, and under macros that the source would have to define.
THRUST = "thrust/complex.h"
# Its unused variables have places in a table of addresses, so kernels that read that table would
# have other offsets in their SASS without it. These words foretell that, and the object confirms.
ADDRESS_TABLE = b".nv.constant4"
_READS_TABLE = r"assert|CUDA_KERNEL_ASSERT\w*|printf|malloc|(sin|cos|tan|sincos)f?|curand\w*"
DEVICE_VARIABLE = re.compile(r"__(?:device|managed|constant)__[^;(){}\n]*[;={]")
BY_SOURCE = {
    THRUST: re.compile(rf"(?i:complex|thrust)|^(cub|{_READS_TABLE})$"),
    "x86intrin.h": re.compile(
        r"^(_(mm|MM|_m\d|cvt|popcnt|[lt]zcnt|pdep|pext|bswap|rdtsc|bit_scan)|CPU_CAPABILITY)"
    ),
}
_FUNCTIONS = (
    "abs acos acosh arg asin asinh atan atanh cos cosh exp log log10 polar pow proj sin sinh sqrt "
    "tan tanh"
)
WITHOUT_THRUST = "namespace thrust {{ template <class T> struct complex; {} }}".format(
    " ".join(f"template <class... A> void {name}(A...) = delete;" for name in _FUNCTIONS.split())
)
