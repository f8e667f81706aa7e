"""Pointer variables. The arrays that one can point into are fixed at compile time; the position is not."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from dse.csource.ctypes import LONG, CType, PointerType, VoidType, is_const, same_shape, size_of
from dse.hls.frontend.objects import Affine, Aim, Place, Pointer, PointerVariable, Reference, Window
from dse.hls.frontend.windows import base_of, bytes_around
from dse.hls.ir.linear import EXACT, linear
from dse.hls.ir.values import Facts, Node, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.windows import Windows


_MAX_AIMS = 16


def _index_ranges(place: Place, reference: Reference, moves: bool) -> list[Facts]:
    """For a pointer's indices. The last may run on through all the rows that lie end to end."""
    sizes = list(reference.storage.dims[: len(reference.indices)])
    ranges = [Facts.of(-size, 2 * size) if moves else Facts.of(0, size) for size in sizes]
    if sizes and (reach := math.prod(sizes[place.floor :])) > sizes[-1]:
        if moves:
            ranges[-1] = Facts.of(-reach, 2 * reach)
        elif place.strays:
            ranges[-1] = Facts.union(
                (ranges[-1], reference.indices[-1].facts.narrowed(Facts.of(-reach, reach)))
            )
    return ranges


def _fits(aim: Aim, place: Place) -> bool:
    return (
        aim.storages == tuple(place.storages)
        and list(map(len, aim.indices)) == [len(each.indices) for each in place.references]
        and aim.base == (place.window and place.window.base)
        and (aim.ctype == place.ctype or place.is_null)
    )


def choices_of(place: Place, always: Node) -> tuple[tuple[Node, Place], ...]:
    return place.choices or ((always, place),)


class Pointers:
    flow: Flow
    places: Places
    windows: Windows

    def new_pointer(self, name: str, ctype: PointerType, moves: bool) -> PointerVariable:
        # A void pointer keeps the type that it was given, so nothing stops a cast from dropping its const.
        constant = is_const(ctype) and not isinstance(ctype.target, VoidType)
        pointer = PointerVariable(name, ctype.target, self.flow.loop_depth, [self.flow.arm], moves, constant)
        if moves:
            pointer.selector = self.flow.declare(f"{name}_array", Facts.of(0, _MAX_AIMS - 1))
        return pointer

    def pointer_in(self, variable: PointerVariable) -> Pointer:
        if not variable.aims:
            raise (self._not_kept if variable.is_global else self._unset)(variable.name)
        if variable.selector is None:
            return Pointer(self._aimed_at(variable.aims[0]))
        variable.read_in.update(self.flow.open_loops[variable.loop_depth :])
        if len(variable.aims) == 1:
            return Pointer(self._aimed_at(variable.aims[0]))
        builder, selector = self.flow.builder, self.flow.get(variable.selector)
        choices = [
            (builder.eq(selector, builder.const(at)), self._aimed_at(aim))
            for at, aim in enumerate(variable.aims)
        ]
        return Pointer(self.one_of(variable.target_type, choices))

    def load(self, place: Place) -> Pointer | None:
        """The pointer that is stored there. None if none has been set."""
        assert isinstance(place.ctype, PointerType)
        possible = self.places.pointers_at(place)
        for _, variable in possible:
            if not variable.aims:
                if variable.is_global:
                    raise self._not_kept(variable.name)
                variable.read_in.update(self.flow.open_loops[variable.loop_depth :])
        choices = [(condition, self.pointer_in(each).target) for condition, each in possible if each.aims]
        if len(choices) < 2:
            return Pointer(choices[0][1]) if choices else None
        # Those into one array become one access with a chosen index.
        merged = self.new_pointer(possible[0][1].name, place.ctype, moves=True)
        for condition, target in choices:
            with self.flow.when(condition, needs_regions=False):
                self.point(merged, Pointer(target))
            del merged.home_arms[1:]
        return self.pointer_in(merged)

    def loaded(self, place: Place) -> Pointer:
        if (pointer := self.load(place)) is None:
            raise self._unset(next((each.name for each in place.storages), "NULL"))
        return pointer

    def store(self, place: Place, pointer: Pointer) -> None:
        for condition, variable in self.places.pointers_at(place):
            with self.flow.when(condition, needs_regions=False):
                self.point(variable, pointer)

    def _not_kept(self, name: str) -> Exception:
        return self.flow.error(
            f"'{name}' would keep a pointer between calls. Set it first in every call, or keep an index."
        )

    def _unset(self, name: str) -> Exception:
        return self.flow.error(f"pointer '{name}' is used before it is given an array to point into")

    def one_of(self, ctype: CType, choices: list[tuple[Node, Place]]) -> Place:
        possible = tuple(
            (both, place)
            for condition, outer in choices
            for inner, place in choices_of(outer, self.flow.builder.true)
            if (both := self.flow.builder.and_(condition, inner)).constant != 0
        )
        return Place(ctype, (), choices=possible) if len(possible) > 1 else (possible or choices)[0][1]

    def _aimed_at(self, aim: Aim) -> Place:
        references = tuple(
            Reference(storage, tuple(self._affine(index) for index in indices))
            for storage, indices in zip(aim.storages, aim.indices, strict=True)
        )
        window = Window(aim.base, self._affine(aim.byte)) if aim.base else None
        return Place(aim.ctype, references, aim.in_array, True, aim.floor, window)

    def _affine(self, index: Affine) -> Node:
        if index.variable is None:
            return self.flow.builder.const(index.offset)
        return self.flow.builder.plus(
            self.flow.builder.times(self.flow.get(index.variable), index.stride), index.offset
        )

    def point(self, variable: PointerVariable, pointer: Pointer) -> None:
        place = pointer.target
        if not (place.is_direct and same_shape(place.ctype, variable.target_type)):
            place = self.windows.retyped(place, variable.target_type)
        elif not isinstance(variable.target_type, VoidType):
            self.places.keep_const(place, variable.target_type)
            place = place._replace(ctype=variable.target_type)
        choices = choices_of(place, self.flow.builder.true)
        if not variable.aims:
            if variable.is_global and not self.flow.is_certain:
                raise self._not_kept(variable.name)
            variable.home_arms.append(self.flow.arm)
        elif self.flow.arm in variable.home_arms:
            variable.aims = [aim for aim in variable.aims if any(_fits(aim, each) for _, each in choices)]
            variable.read_in.clear()
        if place.choices and variable.selector is None:
            variable.selector = self.flow.declare(f"{variable.name}_array", Facts.of(0, _MAX_AIMS - 1))
        for number, (condition, choice) in enumerate(choices):
            aim = self.aim_for(variable, choice)
            nodes = [index for reference in choice.references for index in reference.indices]
            nodes += [choice.window.offset] if choice.window else []
            with self.flow.when(condition if number else self.flow.builder.true, needs_regions=False):
                for held, node in zip(aim.variables, nodes, strict=True):
                    self.flow.set(held, self.flow.builder.assume(node, held.declared))
                if variable.selector:
                    self.flow.set(variable.selector, self.flow.builder.const(variable.aims.index(aim)))

    def aim_for(self, variable: PointerVariable, place: Place) -> Aim:
        if known := next((aim for aim in variable.aims if _fits(aim, place)), None):
            return known
        if variable.read_in.intersection(self.flow.open_loops) or len(variable.aims) == _MAX_AIMS:
            raise self.flow.error(
                f"the arrays that pointer '{variable.name}' can point into are too many, or are not known "
                "where its loop begins. Make them rows of one array, and choose the row."
            )
        indices = [
            [
                Affine(self.flow.declare(f"{variable.name}_at", facts))
                for facts in _index_ranges(place, each, variable.moves)
            ]
            for each in place.references
        ]
        aim = Aim(place.ctype, tuple(place.storages), indices, place.in_array, place.floor)
        aim.variables = [index.variable for row in indices for index in row if index.variable]
        if place.window:
            aim.base, reach = place.window.base, bytes_around(place) * (1 + variable.moves)
            aim.variables.append(self.flow.declare(f"{variable.name}_byte", Facts.of(-reach, reach)))
            aim.byte = Affine(aim.variables[-1])
        if self.flow.arm is not variable.home_arms[0]:
            self.flow.invalidate(aim.variables)  # An earlier iteration may have set them.
        variable.aims.append(aim)
        return aim

    def follow_sources(self, variable: PointerVariable, changing: set[Variable]) -> None:
        """Lets a pointer that never moves use the counters that its indices came from, not copies of them."""
        for indices in variable.aims[0].indices if len(variable.aims) == 1 else ():
            for position, index in enumerate(indices):
                form = linear(self._affine(index), EXACT)
                source = form.terms[0][0].variable_read() if len(form.terms) == 1 else None
                if source and source not in changing and self.flow.get(source) is form.terms[0][0]:
                    indices[position] = Affine(source, form.terms[0][1], form.offset)

    def hold(self, place: Place) -> Callable[[], Place]:
        """Keeps a place usable after the open block has been closed."""
        name = next((each.name for each in place.storages), "null")
        holder = self.new_pointer(name, PointerType(place.ctype), moves=False)
        self.point(holder, Pointer(place))
        return lambda: self.pointer_in(holder).target._replace(strays=place.strays)

    def relation(self, a: Place, b: Place, relate: Callable[[Place, Place], Node]) -> Node:
        """`relate` for whichever objects the two are."""
        builder, result = self.flow.builder, None
        for first, x in choices_of(a, builder.true):
            for second, y in choices_of(b, builder.true):
                value = relate(x, y)
                result = (
                    value if result is None else builder.select(builder.and_(first, second), value, result)
                )
        assert result is not None
        return result

    def is_same(self, a: Place, b: Place) -> Node:
        if a.is_null or b.is_null:
            return self.flow.builder.const(int(a.is_null and b.is_null))
        if a.is_direct and b.is_direct and a.ctype == b.ctype and set(a.storages).isdisjoint(b.storages):
            return self.flow.builder.false
        return self.flow.builder.eq(
            self.distance(a, b, in_bytes=not (a.is_direct and b.is_direct and same_shape(a.ctype, b.ctype))),
            self.flow.builder.false,
        )

    def distance(self, a: Place, b: Place, in_bytes: bool = False) -> Node:
        """From `b` to `a`, in elements of `a`. Like `ptrdiff_t` it has 64 bits, though its terms may not."""
        builder = self.flow.builder
        if a.references and b.references and (in_bytes or a.window or b.window):
            a, b = self.windows.opened(a), self.windows.opened(b)
            assert a.window and b.window
            between = builder.times(self.distance(base_of(a), base_of(b)), size_of(a.window.base))
            between = builder.add(between, builder.sub(a.window.offset, b.window.offset))
            between = self.places.converted(between, LONG)
            return between if in_bytes else builder.div(between, builder.const(size_of(a.ctype)))
        if (
            a.is_null
            or a.storages != b.storages
            or len(a.references[0].indices) != len(b.references[0].indices)
        ):
            raise self.flow.error("two pointers can only be ordered or subtracted within one array")
        (storage, firsts), (_, seconds), distance = a.references[0], b.references[0], builder.false
        for x, y, size in zip(firsts, seconds, storage.dims, strict=False):
            distance = builder.add(builder.times(distance, size), builder.sub(x, y))
        return self.places.converted(distance, LONG)
