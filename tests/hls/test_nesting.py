"""The compiler's work, counted in Python calls, does not explode with the depth of a program."""

import sys

import pytest

from dse.hls import Target, compile_c
from tests.hls.harness import pragmas


def nested(opening, core, closing):
    def program(depth):
        body = "".join(opening.replace("@", str(n)) for n in range(depth)) + core + closing * depth
        return f"int top(int r[64], const int a[64], int x) {{ {body}; return x; }}"

    return program


def expression(opening, closing):
    def program(depth):
        return (
            "int sum(const int *a) { int s = 0; for (int i = 0; i < 4; i++) s += a[i]; return s; }"
            "int id(int v) { return v ^ 3; }"
            f"int top(const int a[64], int x) {{ return {opening * depth} x {closing * depth}; }}"
        )

    return program


def calls(body):
    def program(depth):
        functions = "void f0(int *s) { *s = *s * 5 + 1; }" + "".join(
            f"void f{n + 1}(int *s) {{ {body.replace('@', f'f{n}')} }}" for n in range(depth)
        )
        return f"{functions} int top(int x) {{ f{depth}(&x); return x; }}"

    return program


FOR = "for (int i@ = 0; i@ < 2; i@++) {"
NESTS = {
    "counted loops": nested(FOR, "r[i0] = a[i0];", "}"),
    "loops that carry values": nested("int v@ = x; " + FOR + "x += v@; v@ ^= a[i@];", "r[i0] = x;", "}"),
    "a flattened nest": nested(FOR, pragmas("PIPELINE") + "r[i0] += x;", "}"),
    "while loops": nested("while (x > @) { x -= a[@];", "r[0] = x;", "}"),
    "do loops with exits": nested("do { if (a[@] == x) return 1;", "x++;", "if (x & 1) break; } while (x);"),
    "loops that cannot be unrolled": nested("while (x > @) {" + pragmas("UNROLL"), "x--;", "}"),
    "ifs": nested("if (a[@] > x) { x += @;", "r[0] = x;", "} else x ^= 5;"),
    "ifs around a loop": nested("if (a[@] > x) {", "while (x > 9) x -= a[1];", "} else x ^= 5;"),
    "switches": nested("switch (a[@]) { case 0: x++; case 1:", "r[0] = x;", "break; default: x--; }"),
    "inlined calls": calls(pragmas("INLINE") + "for (int i = 0; i < 2; i++) @(s);"),
    "modules called twice": calls(pragmas("INLINE off") + "@(s); *s ^= 1; @(s);"),
    "parentheses": expression("((", ") + 1)"),
    "casts": expression("(short)(3 + ", ")"),
    "sizes": expression("sizeof(char[1 + sizeof(", ")])"),
    "choices": expression("(x & 4 ? x + 1 : 2 * ", ")"),
    "conditions with calls": expression("(sum(a) > x && (x > 3 || ", "))"),
    "arguments": expression("id(1 + ", ")"),
    "subscripts": expression("a[63 & ", "]"),
}


def work(source, most=None):
    count = 0

    def note(*_):
        nonlocal count
        count += 1
        assert most is None or count <= most, "the work grows faster than the cube of the depth"

    before = sys.gettrace()
    sys.settrace(note)
    try:
        design = compile_c({"k.c": source}, "top", Target(3.3))
        design.rtl()
        design.module_reports()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("program", NESTS.values(), ids=NESTS)
def test_twice_the_depth_takes_at_most_eight_times_the_work(program):
    assert work(program(24), most=8 * work(program(12)))
