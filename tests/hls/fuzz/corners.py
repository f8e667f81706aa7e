"""Random uses of the C that is easy to get silently wrong: flat pointers, strings, layouts and volatile."""

from __future__ import annotations

from tests.hls.fuzz.loops import Loops
from tests.hls.fuzz.model import SIZE, U8, Array, Scalar, Struct, Value

_STRING_PARTS = (
    r"\x1",
    r"\x0f",
    r"\xfe",
    r"\1",
    r"\12",
    r"\0",
    r"\377",
    r"\\",
    r"\"",
    r"\n",
    "7",
    "ab",
    "x",
    "'",
)


class Corners(Loops):
    def statement_weights(self, scope):
        roomy = scope.copies == 1 and not scope.pipelined
        return super().statement_weights(scope) | {
            self.flat_pointer: 1.5 * (roomy or bool(self._grids(scope))),
            self.volatile_scalar: 0.3,
            self.volatile_pointer: 0.5,
            self.structs_from_structs: 1.0 * roomy * bool(self.struct_types),
            self.static_assertion: 0.1,
        }

    def _grids(self, scope):
        return [array for array in scope.arrays if array.pattern.endswith("[{}][{}]")]

    def flat_pointer(self, scope):
        """It comes into scope as an array, so that loops, calls and copies all take it across the rows."""
        grids = self._grids(scope)
        shape = [self.random.randint(2, 4), self.random.randint(2, 6)]
        grid = self.random.choice(grids) if grids else self.declare_array(scope, dims=shape)
        rank = 3 if grid.pattern.endswith("[{}]" * 3) and self.chance(0.7) else 2
        whole = grid.pattern.removesuffix("[{}]" * rank).format(
            *(self.index(scope, size) for size in grid.dims[:-rank])
        )
        total = Array.named(whole, grid.type, grid.dims[-rank:]).size
        length = total if self.chance(0.4) else self.random.randint(2, total)
        type_ = f"{'' if grid.writable else 'const '}{grid.type.name} *"
        last_row = whole + "".join(f"[{size - 1}]" for size in grid.dims[-rank:-1])
        first = self.random.choice(
            [
                f"&{whole}{'[0]' * rank}",
                whole + "[0]" * (rank - 1),
                f"({type_}){whole}",
                f"{last_row} - {total - grid.dims[-1]}",
            ]
        )
        name = self.fresh("flat")
        self.emit(f"{type_}{name} = {first} + ({self.index(scope, total - length + 1)});")
        scope.arrays.append(Array.named(name, grid.type, [length], grid.storage, grid.writable))

    def volatile_scalar(self, scope):
        name, type_ = self.fresh("v"), self.scalar_type()
        self.emit(f"volatile {type_.name} {name} = {self.value(scope).text};")
        scope.scalars.append(Scalar(Value.any_of(name, type_)))

    def volatile_pointer(self, scope):
        if arrays := self.rows(scope, 2, writable=True):
            array, name = self.random.choice(arrays), self.fresh("p")
            self.emit(f"volatile {array.type.name} *{name} = {self.row(scope, array)};")
            # The brackets keep it from being passed on as a plain pointer.
            scope.arrays.append(Array(f"({name}[{{}}])", array.type, array.dims[-1:], array.storage))

    def structs_from_structs(self, scope):
        type_ = (self.random.choice(scope.structs) if scope.structs else self.declare_struct(scope)).type
        sources = [struct for struct in scope.structs if struct.type == type_]
        struct = Struct(self.fresh("s"), type_, self.random.randint(2, 3))
        items = [
            self._one_struct(scope, self.random.choice(sources)) if self.chance(0.8) else "{0}"
            for _ in range(self.random.randint(1, struct.count))
        ]
        self.emit(f"{type_.name} {struct.name}[{struct.count}] = {{{', '.join(items)}}};")
        scope.add_struct(struct)

    def static_assertion(self, scope):
        value = self.random.choice(scope.scalars).value
        text = "+" * value.text.startswith("bits") + value.text  # A bit-field has no size.
        self.emit(f'_Static_assert(sizeof({text}) == {max(value.type.bits // 8, 1)}, "its size");')

    def joined_string(self):
        parts = self.random.choices(_STRING_PARTS, k=self.random.randint(2, 8))
        name = self.fresh("text")
        self.emit(f"static const uint8_t {name}[] = " + " ".join(f'"{part}"' for part in parts) + ";")
        self.named_constants.append(Value(f"sizeof({name})", SIZE, len(parts) + 1, 2 * len(parts) + 1))
        return Array.named(name, U8, [len(parts) + 1], writable=False)

    def define_struct(self, name, members, tagged):
        """With a random layout, which shows in a constant."""
        body = " ".join(f"{'_Alignas(16) ' * self.chance(0.1)}{member};" for member in members)
        layout = self.pick({"": 4, "pragma": 2, "packed": 2, "aligned(32)": 1})
        attribute = "" if layout in ("", "pragma") else f" __attribute__(({layout}))"
        text = f"struct {name * tagged} {{ {body} }}{attribute}"
        if layout == "pragma":
            self.emit(f"#pragma pack(push, {self.random.choice([1, 2, 4])})")
        self.emit(f"{text};" if tagged else f"typedef {text} {name};")
        if layout == "pragma":
            self.emit("#pragma pack(pop)")
        spelt = f"struct {name}" if tagged else name
        self.named_constants.append(Value(f"sizeof({spelt})", SIZE, 1, 1024))
        return spelt
