"""What the generator knows of a program: types, the range of each value, and the names in scope."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class IntType:
    name: str
    bits: int
    signed: bool

    @property
    def low(self):
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def high(self):
        return (1 << (self.bits - self.signed)) - 1

    def holds(self, low, high):
        return self.low <= low and high <= self.high

    def promoted(self):
        return INT if self.bits < 32 else self

    def unsigned(self):
        return U64 if self.bits == 64 else U32


STDINT = [
    IntType(f"{'' if signed else 'u'}int{bits}_t", bits, signed)
    for bits in (8, 16, 32, 64)
    for signed in (False, True)
]
U8, I8, U16, I16, U32, I32, U64, I64 = STDINT
INT = IntType("int", 32, True)
UNSIGNED = IntType("unsigned", 32, False)
BOOL = IntType("bool", 1, False)
SIZE = IntType("size_t", 64, False)
# Plain `char` is left out: its sign depends on the machine.
BUILT_IN = [
    INT,
    UNSIGNED,
    BOOL,
    SIZE,
    IntType("signed char", 8, True),
    IntType("unsigned char", 8, False),
    IntType("short", 16, True),
    IntType("unsigned short", 16, False),
    IntType("long", 64, True),
    IntType("long long", 64, True),
    IntType("unsigned long long", 64, False),
]


def common_type(left, right):
    """C's usual arithmetic conversions."""
    return max(left.promoted(), right.promoted(), key=lambda type_: (type_.bits, not type_.signed))


@dataclass(frozen=True)
class Value:
    """An expression without side effects, whose value is certain to lie in `low..high`."""

    text: str
    type: IntType
    low: int
    high: int

    @staticmethod
    def any_of(text, type_):
        return Value(text, type_, type_.low, type_.high)

    def converted(self, type_):
        """After an implicit conversion."""
        fits = type_.holds(self.low, self.high)
        return replace(self, type=type_) if fits else Value.any_of(self.text, type_)

    def cast(self, type_):
        return replace(self.converted(type_), text=f"({type_.name}){self.text}")


@dataclass(frozen=True)
class Scalar:
    value: Value
    writable: bool = True
    private: bool = True
    """No other name in scope can reach it."""


MAY_ALIAS = "a parameter"


@dataclass(frozen=True)
class Array:
    """Elements reached by filling the `{}` of `pattern`, such as `s[{}].coefficients[{}]`."""

    pattern: str
    type: IntType
    dims: tuple[int, ...]
    storage: str
    """Arrays whose storage differs never overlap."""
    writable: bool = True

    @staticmethod
    def named(name, type_, dims, storage=None, writable=True):
        return Array(name + "[{}]" * len(dims), type_, tuple(dims), storage or name, writable)

    @property
    def has_rows(self):
        return self.pattern.endswith("[{}]")

    @property
    def name(self):
        """The name that a pragma can use, if it has one."""
        name = self.pattern.replace("[{}]", "")
        return name if name.isidentifier() else None

    @property
    def size(self):
        return math.prod(self.dims)


@dataclass(frozen=True)
class StructType:
    name: str
    fields: tuple[tuple[str, IntType, tuple[int, ...]], ...]


@dataclass(frozen=True)
class Struct:
    """A struct variable, an array of `count` structs, or a pointer to one."""

    name: str
    type: StructType
    count: int | None = None
    is_pointer: bool = False


@dataclass(frozen=True)
class Parameter:
    kind: str
    """`value`, `array`, `scalar pointer` or `struct pointer`."""
    type: IntType | StructType
    dims: tuple[int, ...] = ()
    writable: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    returns: IntType | None
    work: int
    """About how many statements one call runs."""
    unrollable: bool
    """All its loops have constant bounds."""
    may_write: bool
    """An array that it is given, or a global one."""

    @property
    def is_pure(self):
        return (
            self.returns is not None
            and not self.may_write
            and all(p.kind == "value" for p in self.parameters)
        )


@dataclass
class Scope:
    scalars: list[Scalar] = field(default_factory=list)
    counters: list[Value] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    structs: list[Struct] = field(default_factory=list)
    depth: int = 0
    repeats: int = 1
    """How often the loops around run this block, at most."""
    copies: int = 1
    """How many copies of this block unrolling makes."""
    pipelined: bool = False
    can_break: bool = False
    can_continue: bool = False

    def inner(self, **changes):
        lists = {name: list(getattr(self, name)) for name in ("scalars", "counters", "arrays", "structs")}
        return replace(self, **{**lists, "depth": self.depth + 1, **changes})

    def add_struct(self, struct):
        self.structs.append(struct)
        storage = MAY_ALIAS if struct.is_pointer else struct.name
        prefix = struct.name + ("->" if struct.is_pointer else "[{}]." if struct.count else ".")
        for name, type_, dims in struct.type.fields:
            all_dims = (struct.count, *dims) if struct.count else dims
            if all_dims:
                self.arrays.append(Array(prefix + name + "[{}]" * len(dims), type_, all_dims, storage))
            else:
                self.scalars.append(Scalar(Value.any_of(prefix + name, type_), private=False))
