import pytest

from dse.hls import CompileError, Target, compile_c
from tests.hls.harness import compiled, pragmas

REFUSED = {
    "recursion": "\nint top(int n) { return n ? top(n - 1) : 0; }",
    "floating point": "int top(int n) {\nfloat x = n; return x; }",
    "C\\+\\+": "int top(int n) { return n; }\ntemplate <int N> int f() { return N; }",
    "not valid C": "int top(int n) {\nreturn n +* ; }",
    "no body": "int f(int); int top(int n) {\nreturn f(n); }",
    "no bound": "int top(int n) {\nint a[n]; return a[0]; }",
    "needs a size": "int top(int *a) {\nreturn a[3]; }",
    "undeclared": "int top(int n) {\nreturn m; }",
    "vitis backend": "\n#include <vector>\nint top(int n) { return n; }",
    "elements, which no FPGA": "int top(int n) {\nint a[100000][100000]; return a[n][n]; }",
    "whole number": "void top(int a[8]) { for (int i = 0; i < 8; i++) {\n#pragma HLS UNROLL factor=many\n} }",
    "4,096 parts": "int top(int n) { int a[100000];"
    + pragmas("ARRAY_PARTITION variable=a complete")
    + "return a[n]; }",
    "4,096 trips": "void top(int a[8]) {\nfor (int i = 0; i < 1 << 30; i++) {"
    + pragmas("UNROLL")
    + "a[0] += i; } }",
}


@pytest.mark.parametrize(("reason", "source"), REFUSED.items(), ids=REFUSED)
def test_what_is_outside_the_subset_gets_file_line_and_reason(reason, source):
    with pytest.raises(CompileError, match=rf"^k\.c:4: .*{reason}"):
        compiled(source)


def test_nested_unrolling_is_refused_before_it_fills_memory():
    loops = "".join(f"for (int {name} = 0; {name} < 1000; {name}++) {{" + pragmas("UNROLL") for name in "ijk")
    with pytest.raises(CompileError, match="limit of 400,000 operations"):
        compiled(f"int top(int x) {{ {loops} x = x * 5 ^ (x >> 3) ^ (i + j + k); }} }} }} return x; }}")


def test_a_missing_top_lists_the_functions():
    with pytest.raises(CompileError, match=r"no function 'top'.*: filter"):
        compile_c({"k.c": "int filter(int x) { return x; }"}, "top", Target(3.3))


LOOP = "void top(int a[8], int n) {{ for (int i = 0; i < {bound}; i++) {{ {pragma} a[i] = i; }} }}"
UNHONOURED = {
    "DATAFLOW": LOOP.format(bound=8, pragma=pragmas("DATAFLOW")),
    "rewind": LOOP.format(bound=8, pragma=pragmas("PIPELINE rewind")),
    "no constant trip count": LOOP.format(bound="n", pragma=pragmas("UNROLL")),
    "'b' is not declared": LOOP.format(bound=8, pragma=pragmas("ARRAY_PARTITION variable=b complete")),
    "no dimension 2": LOOP.format(bound=8, pragma=pragmas("ARRAY_PARTITION variable=a complete dim=2")),
    "needs a factor": LOOP.format(bound=8, pragma=pragmas("ARRAY_PARTITION variable=a cyclic")),
    "only operation": LOOP.format(bound=8, pragma=pragmas("ALLOCATION operation instances=add limit=1")),
    "perfect nest": LOOP.format(bound=8, pragma=pragmas("LOOP_FLATTEN")),
    "inside a loop": "void top(int a[8]) {" + pragmas("UNROLL") + "a[0] = 1; }",
    "'f' is inlined": "int f(int x) {" + pragmas("INLINE") + "return x; } int top(int x) {"
    + pragmas("ALLOCATION function instances=f limit=1") + "return f(x); }",
    "can run as one": "void top(int a[9], int b[8]) {" + pragmas("LOOP_MERGE")
    + "for (int i = 0; i < 8; i++) a[i] = i; for (int i = 0; i < 8; i++) b[i] = a[i + 1]; }",
}  # fmt: skip


@pytest.mark.parametrize(("reason", "source"), UNHONOURED.items(), ids=UNHONOURED)
def test_a_pragma_that_is_not_honoured_flags_the_result(reason, source):
    (warning,) = compiled(source).warnings
    assert warning.startswith("k.c:") and "not honoured" in warning and reason in warning


def test_later_spellings_and_macros_are_read():
    design = compiled(
        "#define LANES (2 * 2)\nvoid top(int a[16]) {"
        + pragmas("array_partition variable = a type=cyclic factor=LANES")
        + "for (int i = 0; i < 16; i++) {"
        + pragmas("unroll factor=LANES", "pipeline ii=1")
        + "a[i] = i; } }"
    )
    assert not design.warnings
    assert len(design.rtl().arguments[0].banks) == 4
    assert design.module_reports()[0]["loops"][0]["ii"] == 1
