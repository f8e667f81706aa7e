"""A seeded generator of C programs with pragmas, over the built-in compiler's whole subset."""

from __future__ import annotations

import json
import random
from dataclasses import asdict, dataclass, replace

from dse.kernel import Argument, Case, Kernel
from tests.hls.fuzz.corners import Corners
from tests.hls.fuzz.expressions import literal
from tests.hls.fuzz.model import (
    INT,
    MAY_ALIAS,
    STDINT,
    U32,
    Array,
    Function,
    Parameter,
    Scalar,
    Scope,
    Struct,
    StructType,
    Value,
)
from tests.hls.fuzz.real_code import RealCode, helpers_for
from tests.hls.fuzz.statements import DIGEST, subscripts

TOP = "top"
_CALLS = 4
_TARGETS = {"xcku5p-ffvb676-2-e": 6, "xc7z020-clg400-1": 2, "xc7a200t-fbg676-2": 1}
_CLOCKS_NS = {2.0: 1, 2.5: 1, 3.3: 4, 5.0: 2, 10.0: 2, 25.0: 1}
_SETTINGS = "// settings: "


@dataclass(frozen=True)
class Program:
    seed: int
    source: str
    arguments: tuple[Argument, ...]
    return_type: str
    part: str
    clock_ns: float
    auto_pipeline: bool

    def kernel(self, cases=()):
        return Kernel(
            TOP,
            {f"{TOP}.c": self.source},
            self.arguments,
            self.return_type,
            gate=tuple(cases),
            workload=tuple(cases),
            auto_pipeline=self.auto_pipeline,
        )

    def unanswered_cases(self):
        """Random inputs. In the last, every byte is an edge of some type."""
        dice = random.Random(self.seed)

        def value(argument, edges):
            size = argument.size_bytes
            return (
                bytes(dice.choices([0, 0, 1, 127, 128, 255, 255], k=size)) if edges else dice.randbytes(size)
            )

        return [
            Case(f"call {n}", {a.name: value(a, n == _CALLS - 1) for a in self.arguments}, {})
            for n in range(_CALLS)
        ]

    def to_text(self):
        """The source, with the rest in a comment on its last line."""
        settings = {name: value for name, value in asdict(self).items() if name != "source"}
        return f"{self.source}{_SETTINGS}{json.dumps(settings)}\n"

    @staticmethod
    def from_text(text):
        source, _, comment = text.rpartition(_SETTINGS)
        settings = json.loads(comment.splitlines()[0])
        arguments = tuple(Argument(**argument) for argument in settings.pop("arguments"))
        return Program(source=source, arguments=arguments, **settings)


class _Writer(Corners):
    def __init__(self, dice):
        super().__init__(dice)
        self.tables = []

    def declare_globals(self):
        self.lines += [f"#include <{header}.h>" for header in ("stdbool", "stddef", "stdint", "string")]
        self.element_types = self.random.sample(STDINT, self.random.randint(1, 3))
        if self.chance(0.4):
            name, number = self.fresh("MACRO"), self.random.randint(2, 300)
            self.emit(f"#define {name} ({number - 1} + 1)")
            self.named_constants.append(replace(literal(number), text=name))
        if self.chance(0.3):
            first, second, number = self.fresh("TAG"), self.fresh("TAG"), self.random.randint(-9, 99)
            self.emit(f"enum {{ {first} = {number}, {second} }};")
            self.named_constants += [
                Value(first, INT, number, number),
                Value(second, INT, number + 1, number + 1),
            ]
        if self.chance(0.3):
            type_, name = self.random.choice(STDINT), self.fresh("word")
            self.emit(f"typedef {type_.name} {name};")
            self.aliases.append(replace(type_, name=name))
        if self.chance(0.2):
            type_, name = self.random.choice(STDINT), self.fresh("LIMIT")
            number = literal(self.number(type_))
            self.emit(f"static const {type_.name} {name} = {number.text};")
            self.named_constants.append(replace(number, text=name, type=type_))
        if self.chance(0.3):
            self._declare_struct_type()
        for _ in range(self.pick({0: 5, 1: 4, 2: 1})):
            self._declare_table()
        if self.chance(0.2):
            self.tables.append(self.joined_string())

    def _declare_struct_type(self):
        fields = tuple(
            (self.fresh("m"), self.random.choice(self.element_types), self._member_shape())
            if self.chance(0.5)
            else (self.fresh("m"), self.random.choice(STDINT), ())
            for _ in range(self.random.randint(1, 3))
        )
        members = [f"{type_.name} {field}{subscripts(dims)}" for field, type_, dims in fields]
        name = self.define_struct(self.fresh("record"), members, tagged=self.chance(0.3))
        self.struct_types.append(StructType(name, fields))

    def _member_shape(self):
        return (2, self.random.randint(2, 3)) if self.chance(0.3) else (self.random.randint(2, 5),)

    def _declare_table(self):
        type_, name = self.random.choice(self.element_types), self.fresh("table")
        dims = [self.random.randint(65, 140)] if self.chance(0.1) else self.shape()
        items = self.initializer(dims, lambda: literal(self.number(type_)).text)
        self.emit(f"static const {type_.name} {name}{subscripts(dims)} = {items};")
        self.tables.append(Array.named(name, type_, dims, writable=False))

    def _parameter(self, scope, parameter, storage=MAY_ALIAS):
        """Puts it in scope, and returns its name and its declaration."""
        name, type_ = self.fresh("x"), parameter.type
        if parameter.kind == "value":
            scope.scalars.append(Scalar(Value.any_of(name, type_)))
            return name, f"{type_.name} {name}"
        if parameter.kind == "struct pointer":
            scope.add_struct(Struct(name, type_, is_pointer=True))
            return name, f"{type_.name} *{name}"
        if parameter.kind == "scalar pointer":
            scope.scalars.append(Scalar(Value.any_of(f"(*{name})", type_), private=False))
            return name, f"{type_.name} *{name}"
        scope.arrays.append(Array.named(name, type_, parameter.dims, storage, parameter.writable))
        unsized = storage == MAY_ALIAS and len(parameter.dims) == 1 and self.chance(0.5)
        declarator = f"*{name}" if unsized else name + subscripts(parameter.dims)
        return name, f"{'' if parameter.writable else 'const '}{type_.name} {declarator}"

    def _array_parameter(self, writable, dims):
        return Parameter("array", self.random.choice(self.element_types), tuple(dims), writable)

    def _helper_parameter(self):
        kind = self.pick(
            {"value": 3, "array": 5, "scalar pointer": 1, "struct pointer": 3 * len(self.struct_types)}
        )
        if kind == "array":
            if self.chance(0.12):
                return self._array_parameter(True, [self.random.randint(2, 4) for _ in range(2)])
            return self._array_parameter(self.chance(0.65), [self.random.randint(2, 9)])
        if kind == "struct pointer":
            return Parameter(kind, self.struct_types[0], writable=True)
        if kind == "scalar pointer":
            return Parameter(kind, self.random.choice(self.element_types), writable=True)
        return Parameter(kind, self.scalar_type())

    def _begin_body(self, scope):
        self.work, self.unrollable = 0, True
        for function in self.functions:
            if self.chance(0.25):
                self.pragma(f"ALLOCATION function instances={function.name} limit={self.pick({1: 4, 2: 1})}")
        if self.chance(0.15):
            self.pragma(f"ALLOCATION operation instances=mul limit={self.random.randint(1, 2)}")
        self.emit(f"uint32_t {DIGEST} = {self.leaf(scope).text if scope.scalars else 1};")
        scope.scalars.insert(0, Scalar(Value.any_of(DIGEST, U32)))

    def _end_body(self, scope, outputs):
        if self.returns is None:
            self.emit(f"{self.element(scope, outputs[0], 0).text} ^= {DIGEST} ^ {DIGEST} >> 16;")
        else:
            self.emit(self.return_statement(scope))

    def helper(self):
        scope, small = Scope(arrays=list(self.tables), depth=1), self.chance(0.3)
        parameters = [
            Parameter("value", self.scalar_type()) if small else self._helper_parameter()
            for _ in range(self.random.randint(1, 3))
        ]
        declarations = [self._parameter(scope, parameter)[1] for parameter in parameters]
        outputs = [array for array in scope.arrays if array.writable]
        self.returns = None if outputs and self.chance(0.5) else self.scalar_type()
        name = self.fresh("f")
        qualifiers = self.random.choice(["static ", "static ", "static inline ", ""])
        result = self.returns.name if self.returns else "void"
        with self.braces(f"{qualifiers}{result} {name}({', '.join(declarations)})"):
            if self.chance(0.5):
                self.pragma(self.pick({"INLINE": 2, "INLINE off": 3, "INLINE recursive": 0.2}))
            if outputs and outputs[0].name and self.chance(0.08):
                self.layout_pragma(outputs[0], 0)
            self._begin_body(scope)
            # Repeats leave room for the loops of its callers; a small helper has no loop.
            scope.repeats = 48 if small else 3
            if not small and self.chance(0.6):
                self.loop(scope)
            self.block(scope, self.random.randint(0 if small else 1, 2))
            self._end_body(scope, outputs)
        work = 2 + self.work // scope.repeats
        self.functions.append(
            Function(name, tuple(parameters), self.returns, work, self.unrollable, bool(outputs))
        )

    def top(self):
        scope = Scope(arrays=list(self.tables), depth=1)
        parameters = [
            self._array_parameter(writable, [self.random.randint(4, 20)]) for writable in (True, False)
        ]
        if self.chance(0.3):
            parameters.append(self._array_parameter(self.chance(0.5), [self.random.randint(1, 12)]))
        if self.chance(0.15):
            parameters.append(Parameter("scalar pointer", self.random.choice(STDINT), writable=True))
        parameters += [
            Parameter("value", type_) for type_ in self.random.choices(STDINT, k=self.random.randint(1, 3))
        ]
        self.random.shuffle(parameters)
        names, declarations = zip(*(self._parameter(scope, p, None) for p in parameters), strict=True)
        arrays = scope.arrays[len(self.tables) :]
        self.returns = self.random.choice([None, INT, U32, U32, self.random.choice(STDINT)])
        with self.braces(f"{self.returns.name if self.returns else 'void'} {TOP}({', '.join(declarations)})"):
            for array in arrays:
                if self.chance(0.06):
                    self.layout_pragma(array, 0)
            for table in self.tables:
                if self.chance(0.15):
                    self.layout_pragma(table, 0)
            self._begin_body(scope)
            self._top_body(scope)
            self._end_body(scope, [array for array in arrays if array.writable])
        return tuple(map(_argument, names, parameters))

    def _top_body(self, scope):
        scalars, arrays = len(scope.scalars), len(scope.arrays)
        steps = [self.loop] + [lambda s: self.pick(self.statement_weights(s))(s)] * self.random.randint(1, 4)
        steps += [lambda s, function=function: self.call(s, function) for function in self.functions]
        self.random.shuffle(steps)
        if self.chance(0.5):
            self.declare_array(scope)
        if self.chance(0.3):
            self.flat_pointer(scope)
        for step in steps:
            step(scope)
        self.fold_all(scope, scope.scalars[scalars:], scope.arrays[arrays:])


def _argument(name, parameter):
    length = None if parameter.kind == "value" else parameter.dims[0] if parameter.dims else 1
    return Argument(name, parameter.type.name, length, "inout" if parameter.writable else "in")


class _RealCodeWriter(_Writer, RealCode):
    def declare_globals(self):
        super().declare_globals()
        self.emit("#include <stdlib.h>")
        self._helpers_line = len(self.lines)
        if self.chance(0.3):
            self.tables.append(self.lasting_array("global"))
        self.global_scalars = [self.lasting_scalar("global")] if self.chance(0.3) else []

    def _begin_body(self, scope):
        super()._begin_body(scope)
        scope.scalars += self.global_scalars

    def top(self):
        arguments = super().top()
        self.lines[self._helpers_line : self._helpers_line] = helpers_for("\n".join(self.lines))
        return arguments


def generate(seed, real_code=False):
    """Without `real_code` a seed's program stays as it is, which the digests of `golden.py` rely on."""
    writer = (_RealCodeWriter if real_code else _Writer)(random.Random(seed))
    writer.declare_globals()
    for _ in range(writer.pick({0: 3, 1: 4, 2: 3, 3: 1})):
        writer.helper()
    arguments = writer.top()
    return Program(
        seed=seed,
        source="\n".join(writer.lines) + "\n",
        arguments=arguments,
        return_type=writer.returns.name if writer.returns else "void",
        part=writer.pick(_TARGETS),
        clock_ns=writer.pick(_CLOCKS_NS),
        auto_pipeline=writer.chance(0.2),
    )
