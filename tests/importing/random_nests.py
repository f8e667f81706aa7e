"""Random loop nests, each run before and after every transformation that calls itself legal on it."""

import random
import re
import subprocess
from collections import Counter

from dse.importing.analysis.order import Refusal
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from tests.importing.programs import FORMS, opened, transformed

SIZE = 96
PARAMETERS = "uint16_t *a, uint16_t *b, uint16_t *c"
_CALLS = ("a, b, c",) * 5 + ("a, a, c", "a, b, a + 3", "a, c + 1, c")
_HELPERS = """
static void bump(uint16_t *p, uint16_t by) { p[1] += by; p[0] ^= p[1]; }
static uint16_t peek(const uint16_t *p) { return p[2]; }
"""
_MAIN = """
static int differs(uint32_t (*before)(uint16_t *, uint16_t *, uint16_t *), __typeof__(before) after) {
    uint32_t state = 1;
    for (int trial = 0; trial < 6; trial++) {
        uint16_t x[3][SIZE], y[3][SIZE];
        for (int i = 0; i < 3 * SIZE; i++)
            x[i / SIZE][i % SIZE] = (state = state * 1664525u + 1013904223u) >> 16;
        memcpy(y, x, sizeof x);
        if (before(x[0], x[1], x[2]) != after(y[0], y[1], y[2]) || memcmp(x, y, sizeof x)) return 1;
    }
    return 0;
}
"""


class _Generator:
    def __init__(self, seed):
        self.random, self._labels = random.Random(seed), 0
        self._wild = self.random.choice([0, 0.1, 0.3])

    def _index(self, names):
        pick, (i, *others) = self.random.choice, names
        j = others[0] if others else i
        if self.random.random() < self._wild:
            return pick(
                [f"c[{i}] & 15", f"({i} * 5 + {j}) % 11", f"40 - {j}", f"2 * {j}", "3", f"{j} + (s & 1)"]
            )
        return pick([f"{i} + {j}", f"{i} + {j}", j, j, i, f"{j} + {pick([1, 2, 20])}", f"{i} + 12 - {j}"])

    def _element(self, names, arrays="abc"):
        array = self.random.choice(arrays)
        # An array mostly keeps one index, as in real code, or few forms would ever be legal.
        key = array, *names
        if key not in self._usual or self.random.random() < 0.2:
            self._usual[key] = self._index(names)
        return f"{array}[{self._usual[key]}]"

    def _statement(self, names):
        pick, roll = self.random.choice, self.random.random()
        value = f"{self._element(names, 'bcca')} {pick('+^-')} 3u * "
        value += pick([self._element(names, "bc"), "t", names[-1]])
        store = f"{self._element(names, 'aaab')} {pick(['=', '+=', '+=', '^=', '-='])} {value};"
        if roll < 0.15:
            return f"{pick(['t =', 't =', 's +=', 's ^=', 's = 3 * s +'])} {value};"
        if roll < 0.15 + self._wild:
            odd = [
                f"if (c[{names[0]}] & 4) {store}",
                f"if ({names[-1]} & 1) {store}",
                f"if (b[1] & 2) t = {value};",
            ]
            odd += [
                f"bump(a + {names[-1]}, t);",
                f"t = peek(a + {names[0]});",
                f"{{ uint16_t u = {value}; uint16_t t = u; s += t; }}",
            ]
            return pick([*odd, f"*p++ += {value}; p -= p > a + 9;", f"if (t == {value}) break;"])
        return store

    def _body(self, names, least=1, most=3):
        return "\n".join(self._statement(names) for _ in range(self.random.randint(least, most)))

    def _loop(self, head, inside):
        self._labels += 1
        return f"loop_{self._labels}: for ({head}) {{\n{inside}\n}}"

    def _head(self, name):
        first, end = self.random.choice([0, 0, 1]), self.random.choice([4, 6, 8])
        own = self.random.choice(["", "", "int "])
        if self.random.random() < 0.1:
            return f"{own}{name} = {end}; {name} > {first}; {name}--"
        return f"{own}{name} = {first}; {name} < {end}; {name}++"

    def _neighbours(self):
        head = self._head("i")
        heads = [
            head if self.random.random() < 0.9 else self._head("i") for _ in range(self.random.randint(2, 3))
        ]
        return "\n".join(self._loop(each, self._body("i")) for each in heads)

    def _nest(self):
        head = self._head("j") if self.random.random() < 0.8 else "j = i; j < 9; j++"
        around = [self._body("i", 0, 1) * self.random.choice([0, 1]) for _ in range(2)]
        return self._loop(
            self._head("i"), self._loop(head, self._body("ij", 1, 2)).join(f"\n{each}\n" for each in around)
        )

    def _layers(self):
        pick = self.random.choice
        far = pick(["j + len", "j + len", "j + len", "j + len - 1", "j + 1"])
        inside = f"t = w * (uint32_t)a[{far}];\na[{far}] = a[j] - t;\na[j] += t;\n"
        inside += self._body("j", 0, 1) * pick([0, 1])
        inner = self._loop("j = i; j < i + len; j++", inside)
        middle = self._loop(
            f"i = 0; i < {pick([24, 32, 32])}; i = j + len", f"const uint16_t w = b[k++];\n{inner}"
        )
        return self._loop(
            pick(
                ["len = 8; len > 0; len >>= 1", "len = 1; len < 9; len *= 2", "len = 3; len < 13; len *= 2"]
            ),
            middle,
        )

    def function(self, name):
        self._usual = {}
        loops = self.random.choice([self._neighbours, self._nest, self._nest, self._layers])()
        return (
            f"static uint32_t {name}_loops({PARAMETERS})\n{{\n"
            f"int i = 0, j = 0, k = 0, len = 0;\nuint16_t t = 1, *p = a;\nuint32_t s = 0;\n{loops}\n"
            f"return s + 5 * t + 7 * i + 11 * j + k + len;\n}}\n"
        ), (
            f"uint32_t {name}({', '.join(f'uint16_t {each}[{SIZE}]' for each in 'abc')})\n"
            f"{{\nreturn {name}_loops({self.random.choice(_CALLS)});\n}}\n"
        )


def program_text(seeds):
    """With each top's own text, by its name."""
    parts = {f"nest{seed}": _Generator(seed).function(f"nest{seed}") for seed in seeds}
    text = "#include <stdint.h>\n" + _HELPERS + "".join(loops + top for loops, top in parts.values())
    return text, {name: top for name, (_, top) in parts.items()}


def compare(seeds):
    """Gives the texts that differ from their originals, and how often each form was legal and refused."""
    text, tops = program_text(seeds)
    afters, legal, refused = {}, Counter(), Counter()
    with opened(text, list(tops)) as program:
        for loop, form in ((loop, form) for loop in program.loops for form in FORMS if form != "dependence"):
            try:
                after = transformed(program, form, loop)
            except Refusal:
                refused[form] += 1
                continue
            legal[form] += 1
            top = loop.function.removesuffix("_loops")
            name = f"{top}_{form}_{loop.name}"
            afters[name] = top, re.sub(rf"\b{top}(?=_loops\(|\()", name, f"{after}\n{tops[top]}")
    checks = "".join(f'if (differs({top}, {name})) puts("{name}");\n' for name, (top, _) in afters.items())
    whole = [
        f"#include <stdio.h>\n#include <string.h>\n#define SIZE {SIZE}",
        text,
        *(each for _, each in afters.values()),
    ]
    with scratch({"all.c": "\n".join([*whole, _MAIN, f"int main(void) {{\n{checks}}}"])}) as folder:
        subprocess.run([c_compiler(), "-w", "all.c", "-o", "all"], cwd=folder, check=True)
        names = subprocess.run([folder / "all"], capture_output=True, text=True, check=True).stdout.split()
    return [afters[name][1] for name in names], legal, refused
