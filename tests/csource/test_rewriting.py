"""Each rewrite gives plain C that computes what the original does."""

import ctypes
import subprocess

import pytest

from dse.csource.editing.document import documents
from dse.csource.errors import CompileError
from dse.csource.reader.linker import read_program
from dse.csource.reader.preprocess import Search
from dse.csource.rewriting.static import made_static, needs_rewriting
from dse.system.compilers import c_compiler

HEADERS = "#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n"


def rewrite(sources):
    sources = {"k.c": HEADERS + sources} if isinstance(sources, str) else sources
    return made_static(documents(sources, Search()), ["top"], Search())


def answers(sources, folder, *options):
    folder.mkdir()
    for name, text in sources.items():
        (folder / name).write_text(text)
    files = [name for name in sources if name.endswith(".c")]
    subprocess.run([c_compiler(), "-shared", "-fPIC", *options, *files, "-o", "k.so"], cwd=folder, check=True)
    top = ctypes.CDLL(str(folder / "k.so")).top
    return [top(n) for n in range(40)]


PROGRAMS = {
    "function pointers": {
        "k.c": HEADERS
        + """#include "apply.h"
static int up(int x) { return x + 1; }
static int f(int x) { return x * 3; }
static void bump(int *p) { ++*p; }
typedef int step(int);
typedef struct { op first; int (*rest[2])(int); void (*done)(int *); } plan;
static const plan PLAN = {up, {&f, twice}, NULL};
static int hide(step *f, int x) { return (*f)(x); }
#define CALL(what, x) (what)((x) + 1)
int top(int n) {
    int (*g)(int) = n & 1 ? up : f, (*h)(int) = (op)twice;
    void (*last)(int *) = n > 9 ? bump : PLAN.done;
    if (last != NULL) last(&n);
    return apply(g, n) + CALL(h, n) + PLAN.rest[n & 1](n) + hide(PLAN.first, n);
}
void unreached(int *a) { qsort(a, 1, 4, (int (*)(const void *, const void *))up); }
""",
        "apply.h": "#pragma once\ntypedef int (*op)(int);\nint apply(op, int);\nint twice(int);\n",
        "apply.c": '#include "apply.h"\n#include "apply.h"\nstatic int up(int x) { return x - 7; }\n'
        "int apply(int g(int), int x) { return g(up(x)); }\nint twice(int x) { return 2 * x; }\n",
    },
    "recursion": {
        "k.c": HEADERS
        + """static int odd(unsigned n);
static int even(unsigned n) { return n == 0 || odd(n - 1); }
static int odd(unsigned n) { switch (n) { case 0: return 0; default: return even(n - 1); } }
#define HALF(n) ((n) / 2)
#define ALIAS HALF
static int sum(const int *p, int n) {
#if 0
    never
#else
    if (n == 1) return *p;
    int copy[n];
#endif
    memcpy(copy, p, n * sizeof *p);
    return sum(copy, ALIAS(n)) * 2 + sum(copy + HALF(n), n - HALF(n));
}
static int search(int lo, int hi, int x) {
    if (lo >= hi) goto found;
    int middle = (lo + hi) / 2;
    return x <= middle ? search(lo, middle, x) : search(middle + 1, hi, x);
found:
    return lo;
}
int top(int n) {
    int a[11] = {n, 2, 3, 4, n, 6, 7, 8, 9, n};
    return even(n & 7) + sum(a, 11) + search(0, 20, n);
}
"""
    },
    "variable-length arrays": {
        "k.c": HEADERS
        + """typedef struct { int rows, sizes[2]; } shape;
static const shape SHAPE = {3, {2, 5}};
static int bytes(int level) { return level == 1 ? 16 : 32; }
static int trace(int n, int m[n][n]) { int x = 0; for (int i = 0; i < n; i++) x += m[i][i]; return x; }
static int square(int n, int x) {
    typedef int row[n];
    row m[n];
    for (int i = 0; i < n * n; i++) ((int *)m)[i] = x + i;
    return trace(n, m) + sizeof m;
}
static int last(const shape *s, int at, int x) {
    char b[s->sizes[at & 1] + bytes(1)];
    return b[17] = x;
}
int top(int n) {
    int x = square(2, n) + square(SHAPE.rows, n) + last(&SHAPE, n, n);
    for (int i = 1; i < 5; i++) { int b[i]; b[i - 1] = i; x += b[i - 1]; }
    return x;
}
"""
    },
    "heap": {
        "k.c": HEADERS
        + """typedef struct { uint16_t *at; int count; } list;
static void *checked(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }
static void start(list *l, int count) { l->count = count; l->at = calloc(count, sizeof *l->at); }
static list made(void) { list l; start(&l, 4); return l; }
static void swap(list *a, list *b) { list t = *a; *a = *b; *b = t; }
int top(int n) {
    uint32_t *a = checked(8), *b = (uint32_t *)checked(n % 5 * 4u % 32 + 4);
    list l = made(), m = made();
    *a = n, *b = 7, l.at[3] = 5;
    swap(&l, &m);
    for (int i = 0; i < 3; i++) { free(l.at); start(&l, 2 + i); l.at[1] += i; *a += l.at[1]; }
    int x = *a * *b + m.at[3];
    if (n) free(a); else free(b);
    return x;
}
"""
    },
}


@pytest.mark.parametrize("sources", PROGRAMS.values(), ids=PROGRAMS)
def test_the_rewritten_c_is_plain_and_computes_the_same(sources, tmp_path):
    after = {name: each.marked() for name, each in rewrite(sources).items()}
    assert not needs_rewriting(read_program(after, ["top"], Search()))
    strict = ["-Werror", "-pedantic", "-std=c11"]
    assert answers(after, tmp_path / "after", *strict) == answers(sources, tmp_path / "before")


SPONGE = """#define BYTES (8 * 26)
typedef struct {
    uint64_t *lanes; // And the position.
} sponge;
/* Starts it. */
static void start(sponge *s) {
    s->lanes = malloc(BYTES);
    if (s->lanes == NULL) {
        exit(111);
    }
    memset(s->lanes, 0, BYTES); // All zero.
}
int top(int n) {
    sponge s;
    start(&s);
    n += s.lanes[3];
    free(s.lanes);
    return n;
}
"""


def test_a_member_that_owns_its_block_becomes_an_array_and_all_else_stays():
    gone = ["    s->lanes = malloc(BYTES);\n", "    free(s.lanes);\n"]
    expected = SPONGE.replace("*lanes", "lanes[26]").replace(
        "    if (s->lanes == NULL) {\n        exit(111);\n    }\n", ""
    )
    assert rewrite(SPONGE)["k.c"].text == HEADERS + expected.replace(gone[0], "").replace(gone[1], "")


@pytest.mark.parametrize(
    "use", ["sponge t = s; t.lanes[3]++;", "n += sizeof s;", "uint64_t *old = s.lanes; start(&s); *old = 1;"]
)
def test_a_member_stays_a_pointer_where_an_array_would_differ(use):
    assert "*lanes;" in rewrite(SPONGE.replace("n += s.", use + "n += s."))["k.c"].text


def test_the_calls_of_one_level_share_a_copy_whose_lines_are_the_originals():
    source = "int top(int n);\nint f(int n) {\nif (n < 2) return 1;\nreturn f(n / 2) + f(n - n / 2);\n}\n"
    document = rewrite(source + "int top(int n) { return f(13); }")["k.c"]
    lines = list(zip(document.text.split("\n"), document.origins, strict=True))
    assert [where.line for line, where in lines if line.startswith("int f")] == [5] * 5
    assert ("return f_2(n / 2) + f_2(n - n / 2);", ("k.c", 7)) in lines


REFUSED = """int *kept;
typedef struct { int *p; } box;
int endless(int n) { return n ? endless(n - 1) + endless(n - 2) : 0; }
void grow(box *b) { int *t = malloc(8); t[0] = b->p[1]; b->p = t; }
int *more(int *old) { int *p = malloc(8); p[0] = old[1]; return p; }
int id(int x) { return x; }
int top(int n) {
    int *rows[4], *p = &n, *q = p; box b = {p};
    char *unbounded = malloc(n);
    int wide[n];
    int measured[(n & 3) + 1]; n += sizeof measured;
    int stepped[n++ & 3];
    for (int i = 0; i < 4; i++) rows[i] = malloc(4);
    for (int i = 0; i < 4; i++) { int *old = p; p = malloc(4); *p = *old; }
    for (int i = 0; i < 4; i++) grow(&b);
    for (int i = 0; i < 4; i++) q = more(q);
    kept = malloc(4);
    return endless(n) + ((int (*)(long))id)(1);
}
"""


def test_all_that_cannot_be_fixed_is_named_at_once():
    with pytest.raises(CompileError) as refusal:
        rewrite(REFUSED)
    found = dict(line.removeprefix("k.c:").split(": ", 1) for line in str(refusal.value).splitlines())
    expected = {6: "recursion", 12: "no bound", 13: "no bound", 14: "sizeof", 15: "changes something"}
    expected |= dict.fromkeys(range(16, 20), "one trip") | {20: "global", 21: "change its type"}
    assert list(found) == list(map(str, expected))
    assert all(reason in found[str(line)] for line, reason in expected.items())
