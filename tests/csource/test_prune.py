import pytest

from dse.csource.lexer import behaviour
from dse.csource.prune import prune
from dse.csource.tidy import tidy

SOURCE = """\
#include <stdint.h>
#define USED (WIDTH + 1)
#define WIDTH 4
#define UNUSED(x) \\
    ((x) + 1)

/* Unused things */

/* This comment has a { and an empty line.

   It goes with its function. */
static int unused(void) { return UNUSED('}'); }
static const int UNUSED_TABLE[2] = {
    1, 2
};

/* Used things */

typedef struct {
    int unused_member;
} pair;
enum { FIRST, SECOND = 3 };
static const uint8_t A[1] = {1}, B[1] = {2};
#include <stdint.h>

// Calls no unused().
static int helper(pair p)
{
    return p.unused_member + B[0] + SECOND;
}

int top(void)
{
#pragma HLS ALLOCATION function instances=unused limit=1
#pragma HLS ALLOCATION function instances=helper limit=1
    pair p = {USED};
    return helper(p);
}
"""


def test_only_what_the_top_reaches_is_left():
    head, _, rest = SOURCE.partition("#define UNUSED")
    expected = head + "\n" + rest[rest.index("/* Used things") :].replace("#include <stdint.h>\n", "")
    expected = expected.replace("#pragma HLS ALLOCATION function instances=unused limit=1\n", "")
    assert tidy(prune(SOURCE, "top")) == expected


def test_a_limit_on_an_operation_outlives_a_function_of_its_name():
    limit = "#pragma HLS ALLOCATION operation instances=mul limit=1"
    assert limit in prune(
        f"int mul(void) {{ return 1; }}\nint top(void)\n{{\n{limit}\nreturn 0;\n}}\n", "top"
    )


def test_a_file_may_be_included_twice():
    assert tidy(prune(SOURCE + "\n" + SOURCE, "top")) == tidy(prune(SOURCE, "top"))


@pytest.mark.parametrize(
    "needed",
    [
        "static int f_16(void) { return 1; }\n#define F(n) f_##n()\nint top(void) { return F(16); }",
        "#define MAKE(f) static int f(void) { return 1; }\nMAKE(g);\nint top(void) { return g(); }",
        "static int f(void);\nint top(void) { return f(); }\nstatic int f(void) { return 1; }",
        "static int f(void) { return 1; } static int g(void) { return 2; }\nint top(void) { return g(); }",
        "typedef int row[4]; static int g(void) { return 2; }\nint top(void) { row r; return g(); }",
        "#define A 1\n#if A\n#define B 1\n#else\n#define B 2\n#endif\nint top(void) { return B; }",
        "#define X typedef int a;\n#if 0\nX\n#endif\ntypedef int b;\nint top(void) { return 0; }",
        "#define X typedef int a;\nX\ntypedef int b;\nint top(void) { a v = 0; return v; }",
        "#define X typedef int a;\n#define Y X\nY\nstatic int b(void) { return 1; }\nint top(a v) { }",
        "static int f(void)\n{\n#define ONE 1\nreturn ONE;\n}\nint top(void) { return ONE; }",
        "static const int T[] = {\n#if A\n1 };\n#else\n2 };\n#endif\nint top(void) { return 0; }",
        "struct s {\n#pragma pack(1)\nint a;\n};\nint top(void) { return 0; }",
        "#define NDEBUG\n#include <assert.h>\nint top(void) { assert(0); }",
        "#include <assert.h>\n#define NDEBUG\n#include <assert.h>\nint top(void) { assert(0); }",
        "#define AP_INT_MAX_W 4096\n#include <ap_int.h>\nint top() { return 0; }",
        "struct s { int a; };\nstatic struct s v = {1};\nint top(void) { return v.a; }",
        "static const int T[2] =\n{\n    1, 2\n}\n;\nint top(void) { return T[0]; }",
        "#define LANES 2\nint top(void)\n{\n#pragma HLS UNROLL factor=LANES\n}",
        "namespace n {\nint f() { return 1; }\n}\nint top() { return n::f(); }",
        "struct s {};\nint operator+(s, s) { return 1; }\nint top() { return s() + s(); }",
        "static const ap_uint<clog2(8)> T[1] = {1};\nint top() { return T[0]; }",
        'static int f() { return 1; }\nextern "C" {\nint top() { return f(); }\n}',
    ],
)
def test_nothing_needed_is_removed(needed):
    assert prune(needed + "\n", "top").split() == needed.split()


def test_a_missing_top():
    assert prune(SOURCE, "main") is None


def test_indentation_follows_the_braces():
    tidied = """\
int f(int a)
{
    /* One
     * two. */
    switch (a) {
    case 1:
        a = g(a,
              '{');
        break;
    }
    loop: for (;;) {
#pragma HLS PIPELINE
        if (a)
            return a;
    }
}
"""
    scattered = tidied.replace("\n", "\n      ").replace("        loop", "loop").replace("{\n", "{\n\n\n", 1)
    assert tidy(scattered) == tidy(tidied) == tidied


def test_behaviour_ignores_hls_pragmas_and_comments_alone():
    plain = behaviour('int a;\nchar *s = "/* x */";\n')
    assert behaviour('int a; // a\n  #pragma hls UNROLL\n\nchar *s = "/* x */";\n') == plain
    assert behaviour('int a;\nchar *s = "/* y */";\n') != plain
    assert behaviour('int a;\n#pragma pack(1)\nchar *s = "/* x */";\n') != plain
