"""C whose Verilog was once wrong, or refused, with the system's compiler as the judge."""

import shutil

import pytest

from dse.backends.builtin.cycles import count_cycles
from dse.kernel import Argument
from tests.backends.builtin.icarus import run_icarus
from tests.hls import test_vitis_rules as rules
from tests.hls.fuzz.generator import Program
from tests.hls.fuzz.oracle import answered_cases
from tests.hls.harness import HEADERS, compiled, pragmas

pytestmark = pytest.mark.skipif(not shutil.which("iverilog"), reason="needs iverilog on PATH")


def assert_agrees(before, body, folder, **target):
    source = f"{before}\nvoid top(uint32_t r[64], const uint32_t a[64], uint8_t n) {{\n{body}\n}}\n"
    arguments = (
        Argument("r", "uint32_t", 64, "inout"),
        Argument("a", "uint32_t", 64, "in"),
        Argument("n", "uint8_t", None, "in"),
    )
    program = Program(0, HEADERS + source, arguments, "void", "", 0, False)
    cases = answered_cases(program, folder)
    design, kernel = compiled(source, **target), program.kernel(cases)
    run = run_icarus(design.rtl(), kernel, cases, 20_000, folder)
    assert run.failure is None
    assert count_cycles(design, kernel, cases).cycles == run.cycles


WALKERS = f"""
typedef struct {{ uint32_t c[6]; }} row;
typedef struct {{ uint32_t tag; uint32_t m[4][6]; }} grid;
static void copy(uint32_t *to, const uint32_t *from, int count) {{ {pragmas("INLINE off")}
    for (int i = 0; i < count; i++) {{ {pragmas("PIPELINE")} to[i] = from[i]; }} }}
static void add_back(uint32_t *end, int count) {{ {pragmas("INLINE")}
    while (count--) {{ {pragmas("PIPELINE")} end--; end[0] += end[-1]; }} }}
"""
WALKS = """
copy(&@[0][0], a, 24);
copy(@[1] + n % 9, a + 30, 9);
add_back(&@[3][0] + 6, 20);
uint32_t *p = @[0] + 7 + (n & 7);
p[0] ^= p[8] + p[-7];
for (uint32_t *q = @[0]; q != @[3] + 6; q += 3) *q += 5;
memset(@[1] + 4, n, (n & 7) * sizeof(uint32_t));
memcpy(@[0] + 2, a + 50, 7 * sizeof(uint32_t));
memcpy(r + 24, @, 24 * sizeof(uint32_t));
r[48] = ((uint32_t *)@)[n % 24] + (p - @[0]);
for (int i = 0; i < 4; i++) for (int j = 0; j < 6; j++) r[6 * i + j] = @[i][j];
"""
LAYOUTS = [
    [],
    ["ARRAY_PARTITION complete dim=1"],
    ["ARRAY_PARTITION complete dim=2"],
    ["ARRAY_PARTITION complete dim=0"],
    ["ARRAY_PARTITION cyclic factor=4 dim=2"],
    ["ARRAY_RESHAPE cyclic factor=4 dim=2"],
    ["ARRAY_PARTITION block factor=2 dim=2", "ARRAY_RESHAPE cyclic factor=3 dim=1"],
]


def laid_out(variable, layout):
    return pragmas(*(line.replace(" ", f" variable={variable} ", 1) for line in layout))


@pytest.mark.parametrize("layout", LAYOUTS, ids=" ".join)
def test_a_pointer_walks_across_rows(layout, tmp_path):
    assert_agrees(WALKERS, "uint32_t m[4][6];" + laid_out("m", layout) + WALKS.replace("@", "m"), tmp_path)


@pytest.mark.parametrize("layout", [LAYOUTS[1], LAYOUTS[4]], ids=" ".join)
def test_a_pointer_walks_across_the_rows_of_a_member(layout, tmp_path):
    body = "grid g[2];" + laid_out("g.m", layout) + WALKS.replace("@", "g[n >> 7].m")
    assert_agrees(WALKERS, body, tmp_path)


def test_walking_an_array_in_one_piece_costs_no_division():
    walk = f"int *p = m[n]; for (int i = 0; i < 1000; i++) {{ {pragmas('PIPELINE')} *p++ += 1; }}"
    top = compiled(f"void top(int m[3][701], int n) {{ {walk} }}", clock_ns=10).top
    assert not any(node.op in ("div", "rem") for block in top.blocks() for node in block.nodes())
    assert [loop.ii for loop in top.loops()] == [1]


def results(*expressions):
    return "".join(f"r[{at}] = {each};\n" for at, each in enumerate(expressions))


STRUCTS = """
#define BODY { uint8_t a; uint32_t b; uint16_t c; uint64_t d; uint8_t e; }
#define PACKED __attribute__((packed))
struct s0 BODY;
#pragma pack(push, 2)
struct s1 BODY;
#pragma pack(push)
#pragma pack(1)
struct s2 BODY;
struct s3 { char a; _Alignas(8) int b; } __attribute__((aligned(4)));
#pragma pack(pop)
struct s4 { char a; struct s0 b; };
#pragma pack(pop)
struct PACKED s5 BODY;
struct s6 BODY PACKED;
struct s7 BODY __attribute__((__packed__, aligned(2 * sizeof(short))));
struct __attribute__((aligned(64))) s8 BODY;
struct s9 { char a; short b[3] __attribute__((aligned(16))); char c; };
struct s10 { char a; _Alignas(long) char b, c; };
struct s11 { char a; struct s5 b; struct s8 c; };
struct s12 { char a; struct s8 b; __attribute__((aligned(2))) int c; } PACKED;
struct s13 { char a; struct PACKED { char b; int c; } d; int e; };
struct s14 { char a; } __attribute__((unused)) __attribute__((aligned));
_Pragma("pack(4)") struct s15 BODY; _Pragma("pack()")
struct s16 { char a; enum { X } b; struct s9 c[2]; };
static const uint8_t TABLE[3] __attribute__((aligned(32))) = {1, 2, 3};
_Static_assert(sizeof(struct s5) == 16, "packed");
"""
PROGRAMS = {
    "layouts": (
        STRUCTS,
        results(*(f"{measure}(struct s{n})" for n in range(17) for measure in ("sizeof", "_Alignof")))
        + "struct s5 x = {1, a[0]}, y; memcpy(&y, &x, 16); r[40] = y.b + sizeof TABLE;",
    ),
    "literals": (
        r"""static const uint8_t A[] = "\x01" "domain" "\1" "23" "\0" "7", B[] = {"\\" "n" "\"'" u8"é"};
            static const char C[2][4] = {"a" "\xf" "f", {"\18"}}, D[] = "\u00e9" "0";""",
        "for (int i = 0; i < sizeof A; i++) r[10 + i] = A[i];"
        "for (int i = 0; i < sizeof B; i++) r[30 + i] = B[i];"
        + results(
            "sizeof A",
            "sizeof B + sizeof D",
            "C[n & 1][n >> 1 & 3]",
            r"""'"' + '\'' + '\377'""",
            r'sizeof("\x1" "2")',
        ),
    ),
    "structs in initializers": (
        "typedef struct { uint32_t lo, hi[5]; } pair; typedef struct { pair p; int x; pair q; } outer;",
        "pair p = {a[0], {a[1], a[2]}}; pair both[] = {p, {p.hi[0], p.lo}, p};"
        "const outer o = {.q = both[n & 1], .x = 4}; outer more[3] = {p, 7, both[1], o};"
        + results("both[0].hi[1]", "both[1].hi[0]", "sizeof both", "o.q.lo + o.p.lo", "more[n % 3].q.hi[0]"),
    ),
    "rows of structs and three dimensions": (
        WALKERS + "typedef struct { row v[3]; } vector;",
        "vector v; uint32_t cube[2][3][4];"
        + pragmas(
            "ARRAY_PARTITION variable=cube complete dim=2", "ARRAY_PARTITION variable=v.v complete dim=1"
        )
        + "memcpy(&v, a, sizeof v); memcpy(cube, a + 9, sizeof cube); copy(r + 10, v.v[0].c, 18);"
        "uint32_t (*rows)[4] = cube[0]; copy(r + 30, rows[1 + n % 3], 12);"
        + results("rows[n % 6][3]", "v.v[n % 3].c[5]", "(&cube[1][2][3])[-(n % 24)]"),
    ),
    "qualifiers through typedefs": (
        "typedef uint32_t *pointer; typedef const uint8_t entry; static entry T[2] = {5, 9};"
        "static void bump(const pointer p) { for (int i = 0; i < 3; i++) *p += 2; }",
        "uint32_t x = 1, y = 2; const pointer p = &y; bump(&x); for (int i = 0; i < 3; i++) *p += y;"
        + results("x", "y", "T[n & 1]"),
    ),
    "a struct assigned within an expression": (
        "typedef struct { uint32_t c[8]; } row;",
        "row s = {{a[0], a[1]}}, t; r[n & 7] = (a[2] + n) * 3 + (t = s, t.c[1]);",
    ),
    "a declaration that a switch jumps over": (
        "",
        "uint32_t x = 1; switch (1) { case 0:; uint32_t x; case 1: x = 7; r[1] = x; } r[0] = x;"
        "switch (n & 1) { case 0: break; uint32_t x; default: x = 8; r[2] = x; } r[3] = x;",
    ),
    "an assertion with an effect": (
        "#include <assert.h>",
        "int x = n; assert(r != NULL); assert(++x > 0); r[0] = x;",
    ),
    "names in their own initializers, and types of each inlined copy": (
        f"static int size(int count) {{ {pragmas('INLINE')} typedef char row[count];"
        "row x; return sizeof x; }",
        "int t[1] = {0}; { const int t[3] = {sizeof t, 1, 2}; r[0] = t[0]; } r[1] = size(2); r[2] = size(5);",
    ),
    "stdint's other names": (
        "",
        "uint_least8_t x = n + 200; r[0] = x;\n#if INT_FAST32_MAX > 0 && PTRDIFF_MIN < 0\nr[1] = 1;\n#endif",
    ),
    "volatile": (
        "static void wipe(volatile uint32_t *p, int count) { while (count--) *p++ = 0; }",
        "volatile uint32_t s[8], t = n; volatile uint32_t *out = r;"
        + pragmas("ARRAY_RESHAPE variable=s cyclic factor=2")
        + f"for (int i = 0; i < 8; i++) {{ {pragmas('PIPELINE')} s[i] = a[i]; s[i] += t; t = s[i]; }}"
        + f"for (int i = 1; i < 8; i++) {{ {pragmas('PIPELINE')} out[i] = out[i - 1] * s[i] + out[i + 8]; }}"
        + "wipe(s, 5); r[20] = s[n & 7];",
    ),
    "guarded accesses": (
        "static uint32_t sum(const uint32_t *p) {"
        "uint32_t s = 0; for (int i = 0; i < 9; i++) s += p[i]; return s; }",
        "uint32_t t[4] = {1, 2, 3, 4}; int count = 1 + (a[0] & 1) + (a[0] & 2);"
        "for (int i = 0; i < 9; i++) { if (i < 4) r[i] = t[i]; }"
        "for (int i = 0; i < 9; i++) { if (i == count) break; r[4] += t[i]; }"
        "for (int i = 0; i < 9; i++) { if (i >= count) continue; r[5] += t[i]; }"
        f"for (int i = 0; i < 9; i++) {{ {pragmas('UNROLL')} r[6] += i < count ? t[i] : 0; }}"
        f"for (int i = 0; i < 4; i++) {{ {pragmas('UNROLL factor=3')} r[7] += t[i]; }}"
        "for (int i = 0; i < 4; i++) for (int j = i; j < 4; j++) r[8] += t[j - i];"
        "for (int i = 0; i < 9; i++) r[9] += t[i & 3] + (i && i < 5 && t[i - 1]);"
        "for (uint32_t *p = t; p != &t[4]; p++) r[10] += *p;"
        "if (a[1] + 1 == a[1]) r[11] = sum(t);",
    ),
}


@pytest.mark.parametrize(("before", "body"), PROGRAMS.values(), ids=PROGRAMS)
def test_the_verilog_does_what_the_c_does(before, body, tmp_path):
    assert_agrees(before, body, tmp_path)


def in_turn(*bodies):
    return "".join(f"{{ {body} }} r[62] = 3 * r[62] + r[63] + r[0];" for body in bodies)


@pytest.mark.parametrize("clock_ns", [3.3, 20])
def test_shared_multipliers_and_copied_tables(clock_ns, tmp_path):
    mixed = (
        body.replace("r[i] =", "r[i] +=") for body in (rules.products(4), rules.CHAINED, rules.lookups(1))
    )
    assert_agrees("", in_turn(*mixed), tmp_path, clock_ns=clock_ns)


def test_a_copied_table_that_is_an_argument(tmp_path):
    assert_agrees(rules.LOOK_UP, f"{rules.TABLE} look(r, a, table); r[0] ^= table[n];", tmp_path)


def test_counted_loops(tmp_path):
    assert_agrees("", in_turn(*rules.COUNTED, *rules.UNCOUNTED, *rules.NESTED), tmp_path)


def test_moved_loads_and_sums(tmp_path):
    bodies = rules.two_loops("i"), rules.ROW_SUMS, rules.taps("a", "n & 63"), rules.ACCUMULATED
    assert_agrees("", in_turn(*bodies), tmp_path)


def test_a_pipeline_through_calls(tmp_path):
    assert_agrees(*rules.rounds(8), tmp_path, auto_pipeline=True)
