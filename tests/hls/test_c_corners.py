"""C that the random programs never hold."""

import shutil

import pytest

from dse.backends.builtin.cycles import count_cycles
from dse.hls import CompileError
from dse.kernel import Argument, Case, Kernel
from tests.backends.builtin.icarus import run_icarus
from tests.hls.harness import compiled, pragmas

RETURNS = {
    "unrolled up to any 64-bit bound": (
        "uint64_t end = -(uint64_t)n, i; for (i = 0; i < end && i < 9; i++) {"
        "\n#pragma HLS UNROLL factor=2\n} return i;",
        9,
    ),
    "pointer first set in a loop": (
        "uint8_t t[8]; uint8_t *p; for (int i = 0; i < 8; i++) { if (i == 0) p = t; *p++ = i; } return t[n];",
        5,
    ),
    "pointer that steps below its array": (
        "const uint8_t t[4] = {1, 2, 3, 4}; int s = n; for (const uint8_t *p = t + 3; p >= t; p--) s += *p;"
        "return s;",
        15,
    ),
    "unsigned enumeration": ("enum e { A, B }; enum e x = n - 5; return x - 1 > 0;", 1),
    "signed enumeration": ("enum e { A = -1, B }; enum e x = n - 5; return x - 1 > 0;", 0),
    "byte order": ("\n#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__\nreturn 0;\n#endif\nreturn 1;", 1),
    "limits": ("\n#include <limits.h>\n#if ULONG_MAX > UINT_MAX\nreturn 1;\n#endif\nreturn 0;", 1),
    "escapes": (r"const char s[] = " + r'"\x1\?\101\n"' + r"; return s[n - 3] + sizeof s + '\x2';", 72),
    "two characters": ("return 'ab';", 0x6162),
    "array designators": ("const int t[] = {[5] = 7, 8, [1] = 2}; return t[n] + sizeof t;", 35),
    "local prototype": ("int f(int); return f(n); } int f(int x) { return x + 1;", 6),
    "assertion in a struct": ('struct { int x; _Static_assert(1, ""); } s = {n}; return s.x;', 5),
    "harmless attribute": ("int x __attribute__((unused)) = n; return x;", 5),
    "claim on one member": (
        "struct { int x[8], y[8]; } s = {{0}}; for (int i = 0; i < 8; i++) {"
        + pragmas("PIPELINE", "DEPENDENCE variable=s.x inter false")
        + "s.x[i ^ n] += i; s.y[(i & n) >> 2] += i; } return s.x[0] + s.y[1];",
        27,
    ),
}


@pytest.mark.skipif(not shutil.which("iverilog"), reason="needs iverilog on PATH")
@pytest.mark.parametrize(("body", "expected"), RETURNS.values(), ids=RETURNS)
def test_the_verilog_returns_what_c_does(body, expected, tmp_path):
    design = compiled(f"int top(uint8_t n) {{ {body} }}")
    cases = (Case("five", {"n": b"\5"}, {}, expected),)
    kernel = Kernel("top", {}, (Argument("n", "uint8_t", None, "in"),), gate=cases)
    run = run_icarus(design.rtl(), kernel, cases, 1000, tmp_path)
    assert run.failure is None
    assert count_cycles(design, kernel, cases).cycles == run.cycles


REFUSED = {
    "needs a size": "void top(uint8_t *a, const uint8_t *b) {\nmemcpy(a, b, 32); }",
    "runs past the end of 'm'": "void top(int m[4][4]) {\nmemset(&m[0][0], 0, 68); }",
    "end of 's_x'": "struct s { int x, y; }; void top(struct s s[2]) {\nmemset(&s[0].x, 0, 8); }",
    "wider than 64": "\ntypedef unsigned wide __attribute__((mode(TI))); int top(wide n) { return n; }",
    "member twice": "int top(void) {\nint m[2][2] = {[0] = {1, 2}, [0] = {3}}; return m[0][1]; }",
    "wide strings": 'int top(int n) {\nconst int t[] = L"é"; return t[n]; }',
    "attribute cleanup": "void f(int *p) {} void top(void) {\nint x __attribute__((unused, cleanup(f))); }",
    "attribute constructor": "\n__attribute__((constructor(101))) void f(void) {} void top(void) {}",
    "pragma pack": "#define N 1\n#pragma pack(N)\nvoid top(void) {}",
    "drops the const": "void f(const int *p) { for (int i = 0; i < 3; i++)\n*(int *)p += 2; }"
    "int top(int x) { f(&x); return x; }",
    "case label": "int top(int n) { switch (n) { case 0: if (0) {\ncase 1: return 5; } } return 0; }",
    "parameter's size": "\nint f(int k, int t[k++]) { return k; } int top(int t[4]) { return f(2, t); }",
    "is volatile": "\nvoid top(volatile int *flag) { *flag = 1; *flag = 0; }",
    "no more than max": "void top(int n) { while (n--) {" + pragmas("LOOP_TRIPCOUNT min=9 max=2") + "} }",
}


@pytest.mark.parametrize(("reason", "source"), REFUSED.items(), ids=REFUSED)
def test_what_would_make_wrong_hardware_or_figures_is_refused(reason, source):
    with pytest.raises(CompileError, match=rf"^k\.c:4: .*{reason}"):
        compiled(source)


def in_loop(before, *lines):
    return f"void top(int a[8]) {{ for (int i = 0; i < 8; i++) {{ {before} {pragmas(*lines)} a[i]++; }} }}"


WARNED = {
    "its loop is unrolled": in_loop("", "PIPELINE II=2", "UNROLL"),
    "has one trip": "void top(int a[8]) { for (int i = 0; i < 1; i++) {"
    + pragmas("PIPELINE")
    + "for (int j = 0; j < 8; j++) a[j]++; } }",
    "replaces it": in_loop("", "PIPELINE II=4", "PIPELINE II=1"),
    "on a local variable": in_loop("", "BIND_OP variable=a op=mul impl=fabric"),
    "no member 'z'": in_loop("", "DEPENDENCE variable=a.z inter false"),
    "not declared here": "void top(void) { enum { a };" + pragmas("DEPENDENCE variable=a false") + "}",
    "in a struct": "struct s { int h[8];"
    + pragmas("ARRAY_PARTITION variable=h")
    + "}; int top(struct s *s) { return s->h[0]; }",
}


@pytest.mark.parametrize(("reason", "source"), WARNED.items(), ids=WARNED)
def test_a_dropped_pragma_leaves_a_warning(reason, source):
    (warning,) = compiled(source).warnings
    assert reason in warning


def test_a_member_of_a_local_struct_does_not_take_the_pragma_of_an_array_with_its_name():
    source = "int top(int h[8]) { struct { int h[2]; } s;" + pragmas("ARRAY_PARTITION variable=h complete")
    assert compiled(source + "return h[0] ^ h[1] ^ h[2]; }").module_reports()[0]["latency_max"] == 0
