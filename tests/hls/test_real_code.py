"""What reference code holds: each construct gives the C compiler's answer, or is refused."""

import shutil
import subprocess

import pytest

from dse.hls import CompileError, Search, Target, compile_c
from tests.hls.harness import compiled, pragmas, top_report
from tests.hls.test_against_cc import LAYOUTS, assert_agrees, laid_out, results

needs_icarus = pytest.mark.skipif(not shutil.which("iverilog"), reason="needs iverilog on PATH")

SPONGE = """#include <stdlib.h>
typedef struct { uint32_t *words; } context;
static void mix(uint32_t *w, uint32_t x) { for (int i = 0; i < 5; i++) w[i] = w[i] * 3 + x + i; }
static void start(context *c) { c->words = malloc(20); if (!c->words) exit(1); memset(c->words, 1, 20); }
static void clone(context *to, const context *from) { start(to); memcpy(to->words, from->words, 20); }
static uint32_t end(context *c) { uint32_t x = c->words[4]; free(c->words); return x; }
"""
PROGRAMS = {
    "views of structs and scalars": (
        "typedef struct { uint8_t a, b; uint16_t c[3]; uint32_t d; } record;"
        "typedef union { uint16_t h[2]; int32_t w; double unused; } both;",
        "record s[3]; memcpy(s, a, sizeof s); ((uint8_t *)s)[n % 36] = 7; memcpy(r + 10, s, sizeof s);"
        "uint64_t x = a[1]; ((char *)&x)[5] = n; both u = {.w = -n}; u.h[n & 1] ^= 9;"
        "record *p = (record *)(r + 30); p[n & 1].c[2] = 5; p[2] = s[1];"
        "memcpy((void *)r + 201, a, 6); memmove((char *)r + 203, (char *)r + 201, 5);"
        + results(
            "s[n % 3].d", "x >> 24", "u.w", "*(int16_t *)((char *)(a + 9) - n % 30)", "(char *)p - (char *)r"
        ),
    ),
    "bytes in a struct's padding": (
        "typedef struct { uint8_t a; uint32_t b; } inner; typedef struct { inner s[2]; uint16_t t; } outer;"
        "typedef struct { uint32_t a : 3, b : 9; } bits; static const inner T[2] = {{1, 2}, {.b = 7}};"
        "static void copy(inner *to, const inner *from) {"
        + pragmas("INLINE off")
        + "memcpy(to, from, sizeof *to); }",
        "outer o; inner x, y = {n, 5}; bits w; memcpy(&o, a, sizeof o); copy(&x, &o.s[1]);"
        "memcpy(r + 10, &x, 8); memcpy(r + 20, &o, sizeof o); memset(&w, n, 4); memcpy(r + 30, &w, 4);"
        + results("y.a + y.b", "T[n & 1].b", "memcmp(&x, a + 2, 8) == 0"),
    ),
    "a function's name in its copies, and the network's byte order": (
        "#include <arpa/inet.h>\nstatic int f(int n) { return n ? f(n - 1) + sizeof __func__ : 0; }",
        results("f(3)", "htonl(a[0])", "ntohs(n)"),
    ),
    "views given to modules": (
        "typedef struct { uint8_t a, b; uint16_t c[3]; } record;"
        "static void add(uint16_t *p, const uint8_t *q) {"
        + pragmas("INLINE off")
        + "for (int i = 0; i < 3; i++) *p++ += q[i - 1]; }",
        "record s[2]; uint64_t x = n; uint32_t m[2][3] = {{0}}; memcpy(s, a, sizeof s);"
        "const uint8_t *q = (const uint8_t *)a;"
        "add((uint16_t *)(r + 9) + n % 5, q + 3); add((uint16_t *)r + 41, q + 1 + n % 99);"
        "add((uint16_t *)s + 3, (uint8_t *)&x + 1); add((uint16_t *)&x + 1, (uint8_t *)s + 8);"
        "add((uint16_t *)m[1] - 1, q + 7); memcpy(r + 30, s, sizeof s);"
        + results("x >> 20", "m[0][2] + m[1][0]"),
    ),
    "contexts on the heap": (
        SPONGE,
        "context c, d; start(&c); mix(c.words, n); clone(&d, &c); mix(d.words, 2); r[0] = end(&c) ^ end(&d);"
        "for (int i = 1; i < 4; i++) { start(&c); mix(c.words, a[i]); r[i] = end(&c); }"
        "uint32_t x = 1; const void *v = &x; for (int i = 0; i < 3; i++) *(uint32_t *)v *= 3; r[6] = x;"
        "if (n & 1) { start(&d); mix(d.words, 1); r[5] = end(&d); }",
    ),
    "pointers into several arrays": (
        "static uint32_t *next(uint32_t **at) { return (*at)++; }"
        "static const uint32_t *find(const uint32_t *p, int n) {"
        "for (int i = 0; i < 4; i++) if ((p[i] & 3) == n) return p + i; return NULL; }",
        "uint32_t x[4] = {1, 2, 3, n}, y[4] = {0}, *from = x, *to = y, *at = r + 8;"
        "for (int i = 0; i < n % 5; i++) { for (int j = 0; j < 4; j++) to[j] = from[3 - j] + j;"
        "uint32_t *t = from; from = to; to = t; *next(&at) = *from; }"
        "int u = 1, v = 2, *p = &u; for (int i = 0; i < 4; i++) { *p += i + v; p = p == &u ? &v : &u; }"
        "r[30] = 100 * u + v;"
        "const uint32_t *found = find(a, n & 3); memcpy(r + 20, n & 1 ? x : a, 16);"
        + results("from[1]", "from == x", "found ? found - a : 9", "!found"),
    ),
    "goto": (
        "",
        "int tries = 0; if (n & 1) goto late; uint32_t x = 5; r[0] = x; late: x = n;"
        "again: r[1] += x; for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) {"
        "if (a[4 * i + j + tries] % 13 == 0) goto done; r[2]++; } if (++tries < 3) goto again;"
        "r[3] = 1; done: r[4] = tries;",
    ),
    "initializers, layouts and literals": (
        "#include <stddef.h>\ntypedef struct { int x, y[2]; } in;"
        "typedef int wide __attribute__((aligned(16)));"
        "struct p { char a; int b __attribute__((packed)); wide c; };"
        "enum __attribute__((packed)) e { A };"
        "extern const int T[4]; const int T[] = {1}; static int sum(const int *p) { return p[0] + p[1]; }",
        "struct { in s[2]; int z; } v = {.s[0].y[1] = n, 2, 3, 4, 5};"
        + results(
            *("v.s[0].y[1] + v.s[0].x", "v.s[1].y[1]", "v.z", "offsetof(struct p, b) + sizeof(struct p)"),
            *("sizeof(enum e) + sizeof T", "sum((int[]){n, 4})", '"abcdef"[n % 6] + strlen("xyz")', "L'a'"),
        ),
    ),
    "function pointers that are set later, and tables without const": (
        "static int up(int x) { return x + 1; }"
        "static int look(int x) { static int t[3] = {4, 9, 2}; return t[x % 3]; }",
        "int (*f)(int); f = up; r[0] = f(n); f = &look; for (int i = 1; i < 3; i++) r[i] = (*f)(n + i);"
        "if (n & 1) f = up; r[3] = f(n);",
    ),
    "globals and statics, over several calls": (
        "uint32_t total = 7, seen[40]; static struct { uint8_t at; uint16_t last[2]; } ring = {1, {2, 3}};"
        'static uint32_t *const middle = seen + 20; static const char *names[] = {"ab", "c"};'
        "static const uint32_t *cursor; static uint32_t next(void) { return *cursor++; }"
        "static int fill(int ring) { static int ready; if (ready) return ring;"
        "for (int i = 0; i < 40; i++) seen[i] = i * total; return ready = 1; }"
        "static void note(int x) { static int ready = 5; ring.last[ring.at++ & 1] = x + ready++;"
        "for (int i = 0; i < 3; i++) total += middle[i]++; }",
        "cursor = a; r[0] = fill(n); for (int i = 0; i < 3; i++) { r[1] += total; note(next()); }"
        "memcpy(r + 4, &seen, sizeof seen); r[2] = ring.last[0] + names[n & 1][0];",
    ),
    "statics in registers, over several calls": (
        "static void stir(uint32_t s[5], int8_t *turn) {"
        + pragmas("INLINE off")
        + "for (int i = 0; i < (*turn & 3); i++) s[i] += s[4] >> 3; *turn -= 3; }",
        "static uint32_t s[5] = {1, 0, 3, 0, 0xf0000000}; static int8_t turn = -7;"
        + pragmas("ARRAY_PARTITION variable=s complete")
        + "static int16_t low = -300, unset = -2; static uint8_t mode = 9, calls; r[9] = ++calls + unset;"
        "for (int i = 0; i < mode; i++) r[10] += low; mode = 2; low = n & 7;"
        "stir(s, &turn); memcpy(r, s, sizeof s); s[n % 5] ^= a[0];",
    ),
    "arrays of pointers": (
        "static uint32_t sum(const uint32_t *const rows[], int count) { uint32_t x = 0;"
        "for (int i = 0; i < count; i++) x += rows[i] ? *rows[i] : 9; return x; }",
        "uint32_t x[2] = {n, 4}, *out[2][2]; const uint32_t *in[4] = {a, x, a + n % 9};"
        "for (int i = 0; i < 4; i++) out[i / 2][i & 1] = r + 8 * i; *out[n & 1][1]++ = sum(in, 4);"
        "struct { int tag; uint32_t *p; } s[2] = {{1, x}, {2, r + 60}}; s[n & 1].p[1] = s[1].tag;"
        "*out[1][1] = x[1]; in[n & 3] = x + 1; r[63] = sum(in + 1, 3);",
    ),
    "bit-fields, and the results of copies": (
        "typedef struct { unsigned a : 3; int b : 11, : 0; _Bool c : 1; uint8_t d; uint64_t e : 20; } bits;"
        "static const bits T[2] = {{9, -5, 7, 1, 99999}, {.e = 3}};"
        "static void step(bits *p) { for (int i = 0; i < 2; i++) p[i].b -= p[i].a++; }",
        "bits s[2] = {T[n & 1], {n, n, n}}; step(s);"
        "union { uint32_t w[4]; bits s; } u = {{a[0], a[1], 7, 7}};"
        "u.s.e += n; *(uint32_t *)memset(r + 20, 1, 8) += 2; uint32_t *p = memcpy(r + 30, a, 8); p[1]++;"
        "*(char *)memmove(r + 31, r + 30, 8) = 0;"
        + results("s[0].b", "s[1].a - 8 < 0", "s[1].c + s[0].e", "s[1].b = 5000", "u.w[1] ^ u.w[2]", "u.s.b"),
    ),
    "first values through a union's later members": (
        "typedef union { int16_t h[4]; uint8_t b[8]; struct { int a : 5, b : 9; int32_t w; } s; } all;"
        "static all kept[2] = {{.b = {1, 2, 3, 200, [7] = 255}}, {.s = {-3, 77, -70000}}};"
        "static const union { uint8_t b[3]; int16_t h; } odd = {.h = -2};",
        results("kept[n & 1].h[n >> 6]++", "kept[0].h[1]", "kept[1].s.w", "kept[1].s.b", "odd.b[n & 1]"),
    ),
    "a choice with no middle": (
        "static int sum(uint32_t *p) { for (int i = 1; i < 3; i++) p[0] += p[i]; return *p & 1; }"
        "static int depth(int n) { return n ? (depth(n - 1) ?: 7) + 1 : 0; }",
        "uint32_t *p = n & 1 ? r + 20 : NULL; int i = n & 2; const int fixed = 0 ?: 5;"
        "for (int j = 0; j < 3; j++) r[30 + j] = sum(r + 40 + j) ?: 2 + sum(r + 50);"
        "r[60] += sum(r + 60);"
        + results("i-- ?: -9", "i", "*(p ?: r + 21)", "fixed ?: 1", "(int8_t)n ?: 1u", "depth(3)"),
    ),
    "strings in a recursion, and the library through pointers": (
        'static int spell(int n, int x) { return n ? "wxyz"[x & 3] + spell(n - 1, x >> 2) : 0; }'
        "static void *(*const volatile memset_v)(void *, int, size_t) = memset;"
        "static void *back(void *to, const void *from, size_t n) { return memset_v(to, 1, n); }",
        "r[0] = spell(3, n); memset_v(r + 1, n, 8); memset_v((char *)r + 17, 3, n & 7);"
        "void *(*move)(void *, const void *, size_t) = n & 1 ? memcpy : back; move(r + 9, a, 8);",
    ),
    "offsets that could be as wide as size_t": (
        "static uint8_t *after(void *base, void *end) { size_t k = (uint8_t *)end - (uint8_t *)base;"
        "return (uint8_t *)base + k + -k % 8; }",
        "uint64_t w[8] = {0}; size_t k = (size_t)1 << (a[0] & 63); k = k > 4 ? k >> 63 ^ (n & 3) : k;"
        "size_t far = ((size_t)a[1] << 32 | a[2]) * (n > 300u - a[3] % 2 * 44) + k;"
        "far -= ((size_t)a[1] << 32 | a[2]) * (n > 300u - a[3] % 2 * 44);"
        "uint32_t *p = (uint32_t *)(w + far) + 1; uint8_t *q = after(w, p);"
        "for (uint8_t *at = (uint8_t *)w; at < (uint8_t *)p; at++) r[9] += ++*at;"
        "for (const uint32_t *at = a + 1; at != a + 2 + far; at++) r[10] += *at;"
        + results("q - (uint8_t *)w", "(uint64_t *)q - w", "p < (uint32_t *)q", "w + far - (w + 3) < 0"),
    ),
    "recursion on arrays": (
        "static void fold(uint32_t *p, int n) { if (n == 1) { *p += 1; return; }"
        "fold(p, n / 2); fold(p + n / 2, n - n / 2); p[0] ^= p[n - 1] * 2; }",
        '__asm__("" : "+r"(n)); fold(r + (n & 3), 7);',
    ),
}


@needs_icarus
@pytest.mark.parametrize(("before", "body"), PROGRAMS.values(), ids=PROGRAMS)
def test_the_verilog_does_what_the_c_does(before, body, tmp_path):
    assert_agrees(before, body, tmp_path)


@needs_icarus
@pytest.mark.parametrize("layout", [LAYOUTS[3], LAYOUTS[6]], ids=" ".join)
def test_bytes_are_found_in_any_layout(layout, tmp_path):
    body = (
        "memcpy(m, (const char *)a + 3, sizeof m); uint8_t *p = (uint8_t *)m[1];"
        f"for (int i = -5; i < 30; i++) {{ {pragmas('PIPELINE')} p[i] += p[i - 1]; }}"
        "r[40] = *(uint64_t *)(p + n % 40) >> 20; memcpy(r, m, sizeof m);"
    )
    assert_agrees("", "uint32_t m[4][6];" + laid_out("m", layout) + body, tmp_path)


REFUSED = {
    "no bound at compile time": "int top(int n) {\nint *p = malloc(n); return *p; }",
    "not known where its loop": "int top(int a[4], int b[4]) { struct { int *p; } s = {a}; int x = 0;"
    "for (int i = 0; i < 4; i++) { x += *s.p;\ns.p = b; } return x; }",
    "cannot enter a block": "int top(int n) {\nif (n) goto in; while (n < 9) { in: n++; } return n; }",
    "mixed with break": "int top(int n) { for (;;) {"
    "\nup: if (++n & 1) goto up; if (n > 9) break; } return n; }",
    "null pointer is followed": "int top(int n) { int *p = NULL;\nreturn *p; }",
    "larger than 's_x'": "struct s { int x, y; }; int top(struct s s[2]) {\nreturn ((struct s *)&s->x)->y; }",
    "byte 4 is outside": "int top(int n) {\nreturn ((char *)&n)[4]; }",
    "seen as bytes": "int top(int a[2]) { struct { int *p; } s = {a};\nreturn *(char *)&s; }",
    "a byte over a _Bool": "int top(int n) { _Bool b[4];\n*(char *)b = n; return *(char *)b; }",
    "cannot become an integer": "int top(int a[2]) {\nreturn (long)a & 3; }",
    "--size p=32": "int top(\nvoid *p) { return *(char *)p; }",
    "cannot exit": "int top(int n) {\nif (n) exit(0); return 0; }",
    "assembly": 'int top(int n) {\n__asm__("" : "=r"(n) : "0"(5)); return n; }',
    "range of cases": "int top(void) { switch (2) {\ncase 1 ... 3: return 1; } return 0; }",
    "local and extern": "const int t = 1; int top(int t) { {\nextern const int t; return t; } }",
    "pointer 's_p'": "int top(int a[4], int b[4]) { struct { int *p; } s, t = {a}; int x = 0;"
    "for (int i = 0; i < 4; i++) { t = s;\ns.p = b; if (i) x += *t.p; } return x; }",
    "Set it first": "int top(int a[2], int n) { static int *p;\nif (n) p = a; return *p; }",
    "keep a pointer between calls": "int top(int a[2]) {\nstatic int *p; if (!p) p = a; return *p; }",
}


@pytest.mark.parametrize(("reason", "source"), REFUSED.items(), ids=REFUSED)
def test_what_could_not_be_right_is_refused(reason, source):
    with pytest.raises(CompileError, match=rf"^k\.c:5: .*{reason}"):
        compiled(f"#include <stdlib.h>\n{source}")


def test_padding_that_is_only_cleared_or_only_written_gets_no_storage():
    source = "int top(const char a[64], int n) { struct { char a; long b; } s[4]; BODY return s[n & 3].b; }"
    for body in ("memcpy(s, a, 64);", "memset(s, 0, 64); s[1].b = n; n += ((char *)s)[n & 63];"):
        assert not any("Gap" in each.name for each in compiled(source.replace("BODY", body)).top.memories)


def test_a_partitioned_static_costs_what_a_local_does():
    source = (
        f"static void mix(uint64_t s[25], uint64_t x) {{ {pragmas('INLINE off')}"
        "for (int i = 0; i < 9; i++) { uint64_t t = s[0] ^ x;"
        f"for (int j = 0; j < 24; j++) {{ {pragmas('UNROLL')}"
        "s[j] = s[j + 1] ^ s[j] >> 1; } s[24] = t; } }"
        "uint64_t top(uint64_t x) { KIND uint64_t lanes[25];"
        + pragmas("ARRAY_PARTITION variable=lanes complete")
        + "mix(lanes, x); return lanes[3]; }"
    )
    local, static = (top_report(source.replace("KIND", each)) for each in ("", "static"))
    assert static["resources"] == local["resources"] and static["resources"]["ff"] > 1600
    assert static["latency_max"] == local["latency_max"]


@needs_icarus
def test_a_static_outlasts_a_reset_and_a_start_during_one(tmp_path):
    files = compiled("uint8_t top(void) { static uint8_t count = 5; return count++; }").rtl().files()
    files["bench.v"] = """module bench; reg clock = 0, reset = 1; wire [7:0] count;
        top core(.ap_clk(clock), .ap_rst(reset), .ap_start(1'b1), .ap_return(count));
        initial repeat (3) begin
            reset = 1; repeat (8) #1 clock = !clock;
            #1 reset = 0; #1 $display("%0d", count); repeat (2) #1 clock = !clock;
        end endmodule"""
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    subprocess.run(["iverilog", "-o", "bench", *files], cwd=tmp_path, check=True)
    assert subprocess.check_output(["vvp", "bench"], cwd=tmp_path).split() == [b"5", b"6", b"7"]


def test_a_wipe_through_a_view_is_kept():
    source = (
        "int top(int n) { uint32_t key[8] = {n}; int x = key[n & 7]; QUALIFIER char *p = (char *)key;"
        "for (int i = 0; i < 32; i++) p[i] = 0; return x; }"
    )
    designs = [compiled(source.replace("QUALIFIER", each)) for each in ("", "volatile")]
    assert [[memory.volatile for memory in design.top.memories] for design in designs] == [[False], [True]]


@pytest.mark.parametrize("size", ["sizeof key", "5"])
def test_a_wipe_through_a_pointer_to_memset_is_kept(size):
    source = (
        "static void *(*volatile memset_v)(void *, int, size_t) = memset;"
        f"int top(int n) {{ uint32_t key[8] = {{n}}; int x = key[n & 7];"
        f"memset_v(key, 0, {size}); return x; }}"
    )
    assert [memory.volatile for memory in compiled(source).top.memories] == [True]


def test_refusals_come_in_order_of_file_and_line():
    sources = {
        "b.c": "int f(int); int g(int x) { return x * 0.5; }"
        + "\n" * 9
        + "int top(int n) { int a[n]; return g(f(n)); }",
        "a.c": "int h(int x) {\nreturn x * 0.5; } int f(int x) { x = h(x);" + "\n" * 8 + "return x * 0.5; }",
    }
    with pytest.raises(CompileError) as refusal:
        compile_c(sources, "top", Target(3.3))
    assert [line.split(": ")[0] for line in str(refusal.value).splitlines()] == [
        "a.c:2",
        "a.c:10",
        "b.c:1",
        "b.c:10",
    ]


def test_all_that_cannot_be_hardware_is_named_at_once():
    source = (
        "double unreached(double x) { return x / 2; }\nint missing(int);\n"
        "int f(int x) { return x * 0.5; }\nint g(int x) { __int128 y = x; return y; }\n"
        "int top(int x) { return f(x) + g(x) + missing(x); }"
    )
    with pytest.raises(CompileError) as refusal:
        compiled(source)
    assert sorted(line.split(" ")[0] for line in str(refusal.value).splitlines()) == [
        "k.c:5:",
        "k.c:6:",
        "k.c:7:",
    ]


def test_refusals_that_hang_on_values_are_named_at_once_too_and_with_no_echo():
    source = """int walk(int *p) { int x = 0; for (int i = 0; i < 9; i++) x += p[i]; return x; }
int wipe(int *p) { for (int i = 0; i < 2; i++) p[i] = 0; memset(p, 0, 99); return 0; }
int top(int n, int *one) {
    int a[4] = {0}, *p = (int *)(long)n;
    n += *p;
    for (int i = 0; i < 4; i++) a[i] = one[i];
    char big[n];
    if (n) n += wipe(a);
    return walk(a);
}"""
    with pytest.raises(CompileError) as refusal:
        compiled(source)
    assert sorted(int(line.split(":")[1]) for line in str(refusal.value).splitlines()) == [3, 4, 6, 8, 9]


def test_a_global_that_software_would_share_gets_a_warning():
    source = "int in[2], out; void unreached(void) { in[0] = 3; }\nvoid top(int n) { out = in[n]; }"
    first, second = sorted(compiled(source).warnings)
    assert "'out' is only written" in first and "nothing that the top reaches sets 'in'" in second


def test_printf_is_dropped_with_a_notice_but_its_arguments_still_act():
    design = compiled(
        "#include <stdio.h>\ndouble half(int x) { return x / 2.; } int top(void) {"
        'int x = 1; fprintf(stderr, "%d %f", x++, half(3)); return x; }'
    )
    assert design.warnings == ("k.c:4: fprintf is dropped, since hardware prints nothing",)
    assert design.top.result.facts[:2] == (2, 2)


def test_printf_may_be_given_floating_point():
    source = (
        '#include <math.h>\n#include <stdio.h>\nint top(int n) { int x = 1; printf("%f", VALUE); return x; }'
    )
    for value, result in {
        "1.5": 1,
        "-(double)x++ / 3": 2,
        "n ? sqrt(n) / 2. : 0": 1,
        "log2(x += 2)": 3,
    }.items():
        assert compiled(source.replace("VALUE", value)).top.result.facts[:2] == (result, result)
    with pytest.raises(CompileError, match="floating point"):
        compiled(source.replace("VALUE", "n ? 0.5 * x++ : 0"))


def test_a_failing_exit_is_dropped_with_a_notice():
    design = compiled("#include <stdlib.h>\nint top(int n) { if (n < 0) exit(2); return n; }")
    assert design.warnings == ("k.c:4: exit is dropped like an assert, so no run may get here",)


def returned(sources, **options):
    least, most, _ = compile_c(sources, "top", Target(3.3), **options).top.result.facts
    assert least == most
    return least


def test_each_file_has_its_own_statics_and_macros():
    own = "#define N {0}\nstatic const int T = N; static int f(void) {{ return T; }}\n"
    sources = {
        "a.c": own.format(1) + "int g(void); int top(void) { return f() + g() + GIVEN; }",
        "b.c": own.format(20) + "int g(void) { return f(); }",
    }
    assert returned(sources, search=Search(defines=["GIVEN=300"])) == 321
    with pytest.raises(CompileError, match=r"^c\.c:1: 'g' is also defined at b\.c:3"):
        returned(sources | {"c.c": "int g(void) { return 0; }"}, search=Search(defines=["GIVEN"]))
    with pytest.raises(CompileError, match="'f' has no body"):
        returned({"a.c": "int f(void); int top(void) { return f(); }", "b.c": own.format(1)})


@pytest.mark.parametrize(
    ("before", "old", "new", "sizes"),
    [
        ("typedef struct s T;\nstruct s { int a; };", "int a", "long a", (4, 8)),
        ("#pragma pack(1)\ntypedef struct { char a; int b; } T;", "(1)", "(2)", (5, 6)),
        ("struct o { struct i { char a[3]; } x; };\ntypedef struct i T;", "[3]", "[7]", (3, 7)),
        ("enum { A, B };\ntypedef char T[B];", "A,", "A = 4,", (1, 5)),
    ],
)
def test_a_kept_tree_is_not_used_once_a_type_behind_it_has_changed(before, old, new, sizes):
    source = before + "\nint top(void) { return sizeof(T); }"
    assert (returned({"k.c": source}), returned({"k.c": source.replace(old, new)})) == sizes
