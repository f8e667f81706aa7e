"""Random uses of what reference code holds: views, bit-fields, goto, globals, pointers and the heap."""

from __future__ import annotations

import re
from dataclasses import replace

from tests.hls.fuzz.corners import Corners
from tests.hls.fuzz.expressions import literal
from tests.hls.fuzz.model import INT, MAY_ALIAS, STDINT, U32, Array, Scalar, Value
from tests.hls.fuzz.statements import DIGEST, subscripts

HELPERS = {
    "halves": "typedef struct { uint32_t low; uint8_t high[2]; } halves;",
    "swapped": "static halves swapped(halves h) { return (halves){.high[1] = h.low, .low = h.high[0]}; }",
    "twice": "static uint32_t twice(uint32_t x) { return 2 * x + 1; }",
    "stirred": "static uint32_t stirred(uint32_t x) { for (int i = 0; i < 2; i++) x ^= x >> 3; return x; }",
    "apply": "static uint32_t apply(uint32_t (*step)(uint32_t), uint32_t x) { return step(x) ^ (*step)(5); }",
    "STEPS": "static const struct { uint32_t (*run)(uint32_t); } STEPS[2] = {{twice}, {stirred}};",
    "halve": """static uint32_t halve(uint32_t x, int n) {
    return n < 2 ? x + n : halve(x, n / 2) ^ halve(x >> 1, n - n / 2);
}""",
    "fold": """static void fold(uint16_t *p, unsigned n) {
    if (n < 2) { *p += n; return; }
    uint16_t low[n / 2];
    memcpy(low, p, n / 2 * sizeof *p);
    fold(low, n / 2);
    fold(p + n / 2, n - n / 2);
    p[0] ^= low[0] + p[n - 1];
}""",
    "spread": """static uint32_t spread(uint32_t x, int n) {
    uint8_t t[n + 1];
    for (int i = 0; i <= n; i++) t[i] = x >> i;
    return t[x % sizeof t];
}""",
    "byte_or": """static uint32_t byte_or(const void *p, int at, uint32_t other) {
    return p ? ((const uint8_t *)p)[at] : other;
}""",
    "unwritten": "static uint16_t unwritten[4] = {3, 500, 7, 9000};",
    "WORDS": 'static const char *WORDS[3] = {"ab", "cde", "fg"};',
    "obtain": "static void *obtain(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }",
    "opened": """typedef struct { uint16_t *at; int used; } context;
static void opened(context *c) { c->used = 1; c->at = calloc(5, 2); }""",
}
"""Each after those that it names."""


def helpers_for(source):
    """Those that the source needs."""
    found = []
    for name, text in reversed(HELPERS.items()):
        if re.search(rf"\b{name}\b", source):
            found, source = [text, *found], source + text
    return found


class RealCode(Corners):
    def statement_weights(self, scope):
        roomy = scope.copies == 1 and not scope.pipelined and scope.depth < 3
        shallow = scope.depth < 4
        return super().statement_weights(scope) | {
            self.byte_view: 3,
            self.move_bytes: 2 * roomy,
            self.union: 2 * roomy,
            self.several_arrays: 2 * roomy,
            self.stored_pointer: 2,
            self.heap: 1.5 * roomy,
            self.goto_forward: 2 * shallow,
            self.goto_backward: 1.5 * roomy,
            self.prelude_call: 3 * roomy,
            self.static_variable: 1.5,
            self.bit_fields: 1.5,
            self.pointer_array: 1.5 * roomy,
            self.copy_result: 1 * roomy,
            self.handed_block: 1 * roomy,
            self.recursion: 0.7 * roomy,
        }

    def lasting_array(self, prefix):
        """A function may reach it by its name and through a parameter at once."""
        type_, name, dims = self.random.choice(self.element_types), self.fresh(prefix), self.shape()
        items = self.initializer(dims, lambda: literal(self.number(type_)).text)
        self.emit(f"static {type_.name} {name}{subscripts(dims)}{f' = {items}' * self.chance(0.7)};")
        return Array.named(name, type_, dims, MAY_ALIAS)

    def lasting_scalar(self, prefix):
        type_, name = self.random.choice(STDINT), self.fresh(prefix)
        self.emit(f"static {type_.name} {name}{f' = {literal(self.number(type_)).text}' * self.chance(0.7)};")
        return Scalar(Value.any_of(name, type_), private=False)

    def static_variable(self, scope):
        if self.chance(0.5):
            scope.scalars.append(kept := self.lasting_scalar("kept"))
            self.emit(f"{DIGEST} += {kept.value.text}; {kept.value.text} ^= {DIGEST};")
        else:
            scope.arrays.append(self.lasting_array("kept"))

    def bit_fields(self, scope):
        name, members, fields = self.fresh("bits"), [], []
        for number in range(self.random.randint(2, 4)):
            type_ = self.random.choice(STDINT)
            width = self.random.randint(1, min(type_.bits, 31))
            members.append(
                f"{type_.name} b{number} : {width};"
                + self.pick({"": 6, "int : 3;": 1, f"char c{number};": 1})
            )
            low = -(1 << width - 1) * type_.signed
            fields.append(Value(f"{name}.b{number}", INT, low, low + (1 << width) - 1))
        packed, first = " __attribute__((packed))" * self.chance(0.3), self.leaf(scope).text
        struct = f"struct{packed} {{ {' '.join(members)} }}"
        if self.chance(0.4):
            self.emit(f"union {{ uint32_t words[8]; {struct} s; }} {name} = {{{{{first}, {DIGEST}}}}};")
            fields = [replace(each, text=each.text.replace(".", ".s.")) for each in fields]
        else:
            self.emit(f"{struct} {name} = {{{first}, .b1 = {self.leaf(scope).text}}};")
        one, other = (self.random.choice(fields).text for _ in range(2))
        self.emit(f"{DIGEST} += ({one} ^= {self.leaf(scope).text}); {other} -= 3u; {DIGEST} ^= {one} > -1;")
        scope.scalars += [Scalar(each, writable=False, private=False) for each in fields]
        self.emit(f"{DIGEST} += {' ^ '.join(each.text for each in fields)};")

    def pointer_array(self, scope):
        type_, size, name = (
            self.random.choice(self.element_types),
            self.random.randint(2, 4),
            self.fresh("rows"),
        )
        inner = scope.inner()
        a, b = (self.declare_array(inner, type_, [size + extra]).name for extra in (2, 0))
        if self.chance(0.5):
            self.emit(f"{type_.name} *{name}[3] = {{{a} + 1, {b}, {a}}};")
        else:
            self.emit(f"{type_.name} *{name}[3]; for (int k = 0; k < 3; k++) {name}[k] = {a} + k;")
        self.emit(f"{name}[{self.index(scope, 3)}] = {b};")
        self.emit(f"{name}[{self.index(scope, 3)}][1] ^= 5; {DIGEST} += (uint32_t){a}[2] ^ (uint32_t){b}[1];")
        self.emit(f"{DIGEST} += ({name} + 1)[{DIGEST} & 1] == {b};")
        scope.arrays.append(Array(f"{name}[{DIGEST} % 3][{{}}]", type_, (size,), name, writable=False))

    def copy_result(self, scope):
        type_, name = self.random.choice(self.element_types), self.fresh("copied")
        inner = scope.inner()
        a, b = (self.declare_array(inner, type_, [4]).name for _ in range(2))
        call = self.random.choice(
            [f"memcpy({a} + 1, {b},", f"memset({a} + 1, {DIGEST},", f"memmove({a} + 1, {a},"]
        )
        self.unrollable = False
        self.emit(f"{type_.name} *{name} = {call} 2 * sizeof *{a});")
        scope.arrays.append(Array.named(name, type_, [3]))

    def handed_block(self, scope):
        name = self.fresh("owner")
        self.unrollable = False
        if self.chance(0.5):
            self.emit(f"context {name}, {name}_too; opened(&{name}); opened(&{name}_too);")
            self.emit(f"{name}_too.at[1] = {DIGEST};" + f" {name} = {name}_too;" * self.chance(0.4))
            self.emit(f"{name}.at[{self.index(scope, 5)}] += 3; {DIGEST} += {name}.at[1] + {name}_too.at[0];")
            self.emit(f"free({name}_too.at);")
        else:
            self.emit(
                f"uint32_t *{name} = obtain(({DIGEST} & 3) * 4 + 8); {name}[1] = {DIGEST}; *{name} = 1;"
            )
            self.emit(f"{DIGEST} += {name}[{self.index(scope, 2)}] >> 1; free({name});")

    def recursion(self, scope):
        name, count = self.fresh("folded"), self.random.choice(["3", "5", f"{DIGEST} % 4 + 1"])
        self.unrollable = False
        self.work += 20 * scope.repeats
        self.emit(f"uint16_t {name}[5] = {{{DIGEST}, 2, {self.leaf(scope).text}}}; fold({name}, {count});")
        self.emit(f"{DIGEST} += {name}[0] + {name}[2];")

    def _bytes_of(self, scope, array):
        """A pointer to a run of its elements, and the run's size in bytes."""
        if array.name and self.chance(0.6):
            return array.name, array.size * array.type.bits // 8
        return self.row(scope, array), array.dims[-1] * array.type.bits // 8

    def byte_view(self, scope):
        """It comes into scope as an array, so that loops, calls and copies all take it."""
        if not (arrays := self.rows(scope, 2)):
            return
        array, name = self.random.choice(arrays), self.fresh("view")
        start, size = self._bytes_of(scope, array)
        type_ = self.random.choice([each for each in STDINT if each.bits // 4 <= size])
        length = self.random.randint(2, min(size * 8 // type_.bits, 12))
        const = "" if array.writable else "const "
        offset = self.index(scope, size - length * type_.bits // 8 + 1)
        self.emit(f"{const}{type_.name} *{name} = ({const}void *)(({const}uint8_t *){start} + ({offset}));")
        scope.arrays.append(Array.named(name, type_, [length], array.storage, array.writable))

    def move_bytes(self, scope):
        if not (targets := self.rows(scope, 2, writable=True)):
            return
        target, source = self.random.choice(targets), self.random.choice(self.rows(scope, 2))
        (to, room), (start, size) = self._bytes_of(scope, target), self._bytes_of(scope, source)
        count = self.random.randint(1, min(room, size, 12))
        self.work += count * scope.repeats
        pair = f"(char *){to} + ({self.index(scope, room - count + 1)}), (const char *){start}"
        self.emit(f"{DIGEST} += memcmp({pair}, {count}) < 0;")
        if target.storage != source.storage and not {target.storage, source.storage} & {"a parameter"}:
            self.emit(f"memcpy({pair}, {count});")
        elif target is source:
            self.emit(f"memmove({pair} + {self.random.randint(0, min(size - count, 3))}, {count});")
        self.unrollable = False

    def union(self, scope):
        name, (first, second) = self.fresh("u"), self.random.sample(STDINT, 2)
        lengths = 128 // first.bits, 128 // second.bits
        members = f"{first.name} a[{lengths[0]}]; {second.name} b[{lengths[1]}];"
        mixed = "struct { uint16_t x[3]; uint8_t y, z; uint64_t w; } s;"
        members = f"{mixed} {members}" if self.chance(0.4) else f"{members} {mixed}"
        self.emit(
            f"union {{ {members} }} {name} = {{.a = {{{self.leaf(scope).text}, {self.leaf(scope).text}}}}};"
        )
        scope.arrays.append(Array(f"{name}.a[{{}}]", first, lengths[:1], name))
        scope.arrays.append(Array(f"{name}.b[{{}}]", second, lengths[1:], name))
        self.emit(f"{name}.s.z ^= {name}.s.w + {self.leaf(scope).cast(U32).text};")

    def several_arrays(self, scope):
        type_, size = self.random.choice(self.element_types), self.random.randint(2, 6)
        inner = scope.inner()
        a, b = (self.declare_array(inner, type_, [size + extra]).name for extra in (0, 1))
        name, other = self.fresh("either"), self.fresh("other")
        self.emit(f"{type_.name} *{name} = {self.condition(scope).text} ? {a} : {b} + 1, *{other} = NULL;")
        self.emit(f"if {self.condition(scope).text} {other} = {b};")
        self.emit(f"if ({other}) {other}[1] ^= {name} == {a};")
        self.emit(f"{other} = {a};")
        swap = f"{type_.name} *was = {name}; {name} = {other}; {other} = was;"
        self.emit(f"for (int k = 0; k < 3; k++) {{ {name}[k & 1] ^= {other}[1] / 2; {swap} }}")
        self.emit(f"{DIGEST} += (uint32_t){a}[0] ^ (uint32_t){b}[1];")
        scope.arrays.append(Array.named(name, type_, [size]))

    def stored_pointer(self, scope):
        if arrays := self.rows(scope, 2, writable=True):
            array, name = self.random.choice(arrays), self.fresh("holder")
            members = f"int tag; {array.type.name} *at;"
            self.emit(
                f"struct {{ {members} }} {name} = {{1, {self.row(scope, array)}}}, {name}_copy = {{0}};"
            )
            self.emit(f"{name}.at++; {name}_copy = {name}; {name}_copy.at -= {name}.tag;")
            scope.arrays.append(Array(f"{name}_copy.at[{{}}]", array.type, array.dims[-1:], array.storage))

    def heap(self, scope):
        type_, name, size = (
            self.random.choice(self.element_types),
            self.fresh("block"),
            self.random.randint(2, 8),
        )
        with self.braces(""):
            if self.chance(0.5):
                self.emit(f"{type_.name} *{name} = calloc({size}, sizeof *{name});")
            else:
                self.emit(f"{type_.name} *{name} = malloc({size} * sizeof *{name}); if (!{name}) exit(1);")
                self.emit(f"memset({name}, {self._fill_byte(scope)}, {size} * sizeof *{name});")
            inner = scope.inner()
            inner.arrays.append(Array.named(name, type_, [size]))
            self.block(inner, 2)
            self.fold_all(inner, [], inner.arrays[len(scope.arrays) :][:1])
            self.emit(f"free({name});")

    def goto_forward(self, scope):
        labels = [self.fresh("out") for _ in range(self.random.randint(1, 2))]
        for label in labels:
            with self.braces(self.random.choice(["", "for (int k = 0; k < 2; k++)"])):
                self.emit(f"{DIGEST} += 3; if {self.condition(scope).text} goto {label};")
        for label in self.random.sample(labels, len(labels)):
            with self.braces(""):
                self.block(scope.inner(), 1)
            self.emit(f"{label}:;")

    def goto_backward(self, scope):
        label, count = self.fresh("again"), self.fresh("tries")
        self.unrollable = False
        with self.braces(""):
            self.emit(f"int {count} = 0;")
            with self.braces(f"{label}:"):
                self.block(scope.inner(can_break=False, can_continue=False, repeats=3 * scope.repeats), 1)
            self.emit(f"if (++{count} < 3 && {self.condition(scope).text}) goto {label};")

    def prelude_call(self, scope):
        name, x, n = self.fresh("v"), self.value(scope, 1).cast(U32).text, self.random.randint(1, 5)
        self.unrollable = False
        value = self.random.choice(
            [
                f"swapped((halves){{{x}, {{7}}}}).high[1]",
                f"apply({self.random.choice(['twice', '&stirred'])}, {x})",
                f"STEPS[{DIGEST} & 1].run({x})",
                f"WORDS[{DIGEST} % 3][{x} & 1]",
                f"halve({x}, {n})",
                f"spread({x}, {n}) + spread(9, 2)",
                f"byte_or(&{DIGEST}, {n % 4}, 1) + byte_or(NULL, 0, {x})",
                f"(const uint8_t[]){{1, {n}, 9, 4}}[{x} & 3] + unwritten[{DIGEST} & 3]",
                f"__builtin_{self.random.choice(['clz', 'ctz', 'popcount', 'parity', 'bswap32'])}({x} | 64)",
                f"({{ uint32_t inner = {x}; inner * inner; }})",
            ]
        )
        self.emit(f"uint32_t {name} = {value};")
        scope.scalars.append(Scalar(Value.any_of(name, U32)))
