"""Comparing assembly and PTX listings, as HATCH_CUDA_HEADERS=verify does."""

import pytest

from hatch_cuda.compiler.lean.listing import differences, read_assembly, read_ptx

ASSEMBLY = """
	.section	.rodata
.LC{n}:
	.string	"{text}"
	.text
	.type	helper_{n}, @function
helper_{n}:
	leaq	.LC{n}(%rip), %rax
	.size	helper_{n}, .-helper_{n}
	.globl	entry
	.type	entry, @function
entry:
.L{n}:
	call	helper_{n}
	call	{callee}@PLT
	jmp	.L{n}
	.size	entry, .-entry
	.data
	.globl	table
table:
	.long	{value}
"""


PTX = """
.version 9.0
.global .align 1 .b8 $str${n}[2] = {{{value}, 0}};
.visible .entry kernel(.param .u64 kernel_param_0)
{{
$L__BB{n}_1:  // callseq {n}
	mov.u64 %rd1, $str${n};
	bra $L__BB{n}_1;
}}
"""


@pytest.mark.parametrize(
    ("change", "host", "device"),
    [
        ({"n": 17}, set(), set()),
        ({"text": ".L2"}, {"helper_1"}, set()),
        ({"callee": "sinf"}, {"entry"}, set()),
        ({"value": 2, "n": 17}, {"table"}, {"kernel"}),
    ],
)
def test_listings_differ_by_content_and_not_by_numbering(change, host, device):
    first = {"n": 1, "text": ".L1", "callee": "sin", "value": 1}
    for read, text, expected in (read_assembly, ASSEMBLY, host), (read_ptx, PTX, device):
        listings = (read(text.format(**values)) for values in (first, first | change))
        assert differences(*listings) == expected


def test_two_variables_with_one_value_are_told_apart():
    variables = "".join(f"\t.globl\ttable{n}\ntable{n}:\n\t.zero\t4\n" for n in (1, 2))
    text = "\t.globl\tpointer\npointer:\n\t.quad\ttable{}\n" + variables
    assert differences(*(read_assembly(text.format(n)) for n in (1, 2))) == {"pointer"}


def test_a_weak_reference_is_no_part_of_the_variable_above_it():
    def listing(callee, target):
        text = ASSEMBLY.format(n=1, text="", callee=callee, value=1)
        return read_assembly(text + (f"\t.weakref\talias,{target}\n" if target else ""))

    assert not differences(listing("sin", None), listing("sin", "pthread_once"))
    assert differences(listing("alias", "sin"), listing("alias", "cos")) == {"alias"}
