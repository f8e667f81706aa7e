"""Groups one caller's calls by the shape of their arguments, and gives each group a module.

Within a group, a constant that all calls agree on is built in, and the rest become inputs. As in Vitis HLS,
arrays of different sizes never share a module, and a function with several modules loses its ALLOCATION.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from dse.hls.ir.builder import Builder
from dse.hls.ir.linear import build_sum, exact_index_form
from dse.hls.ir.regions import Call, Instance, Module, PointerArgument
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.signature import Member, Number, Signature, View
from dse.hls.ir.storage import WHOLE, Memory, Registers, Storage
from dse.hls.ir.values import Facts, Node

_NO_INPUT = Facts(0, 0, 0)


@dataclass
class _Site:
    call: Call
    builder: Builder
    storages: list[Storage]
    views: list[View]
    arguments: list[Node | list[tuple[int, list[Node]]]]
    """A scalar, or each member's view and indices."""


def specialize(module: Module, compile_callee: Callable[[str, Signature], Module]) -> None:
    groups: dict[object, list[_Site]] = defaultdict(list)
    for call in module.calls():
        site = _describe(call)
        aliasing = tuple(
            tuple((view, len(indices)) for view, indices in argument) if isinstance(argument, list) else None
            for argument in site.arguments
        )
        groups[call.function, aliasing, tuple(map(_shape, site.views)), call.windows].append(site)
    for sites in groups.values():
        for site in sites:
            site.call.setup.arguments = []
        callee = compile_callee(sites[0].call.function, _signature(sites))
        module.callees.append(callee)
        for site in sites:
            call = site.call
            if callee.overrun and call.is_certain:
                module.note_overrun(callee.overrun[0], f"{callee.overrun[1]}, in the call at {call.where}")
            call.instance = Instance(callee, {})
            for theirs, ours in zip(callee.views, site.storages, strict=True):
                if isinstance(theirs, Memory) and isinstance(ours, Memory):
                    call.memories[theirs] = ours
                elif isinstance(theirs, Registers) and isinstance(ours, Registers):
                    call.registers.update(zip(theirs.variables, ours.variables, strict=True))
    _drop_limits_of_clones(module)


def _drop_limits_of_clones(module: Module) -> None:
    for function, copies in Counter(callee.function for callee in module.callees).items():
        if copies > 1 and function in module.function_limits:
            _, where = module.function_limits.pop(function)
            module.warn(
                where,
                f"pragma ALLOCATION is not honoured: '{function}' is built {copies} times, as in Vitis HLS, "
                "since its calls' arrays differ in size, type, layout or aliasing. "
                "Call it from one place, or pass it arrays of one size.",
            )


def _shape(view: View) -> object:
    return view.declared, view.dims, view.layout, view.ports, view.unsized


def _describe(call: Call) -> _Site:
    rewriter = Rewriter()
    rewriter.rewrite(call.setup)
    builder, nodes = rewriter.builder, call.setup.arguments
    pointers = [member for argument in call.arguments if isinstance(argument, list) for member in argument]
    storages = list(dict.fromkeys(member.storage for member in pointers))
    views: list[View] = []
    merged: dict[PointerArgument, tuple[int, list[Node]]] = {}
    for storage in storages:
        members = [member for member in pointers if member.storage is storage]
        view, indices = _flat_view(
            storage, [[nodes[at] for at in member.indices] for member in members], builder
        )
        merged |= {member: (len(views), row) for member, row in zip(members, indices, strict=True)}
        views.append(view)
    arguments: list[Node | list[tuple[int, list[Node]]]] = [
        [merged[member] for member in argument] if isinstance(argument, list) else nodes[argument]
        for argument in call.arguments
    ]
    return _Site(call, builder, storages, views, arguments)


def _flat_view(
    storage: Storage, indices: list[list[Node]], builder: Builder
) -> tuple[View, list[list[Node]]]:
    """Joins the dimensions that the callee cannot see, where that leaves every address as it is."""
    dims = storage.dims
    layout = storage.layout if isinstance(storage, Memory) else (WHOLE,) * len(dims)
    if not all(indices):
        dims, layout, indices = (1, *dims), (WHOLE, *layout), [[builder.false, *row] for row in indices]
    while min(map(len, indices)) > 1 and layout[0].factor == 1 and layout[1].cyclic:
        if dims[0] > 1 and dims[1] % layout[1].factor:
            break  # A pointer that walks into the next row has to step over the padding.
        indices = [[builder.add(builder.times(row[0], dims[1]), row[1]), *row[2:]] for row in indices]
        dims, layout = (dims[0] * dims[1], *dims[2:]), layout[1:]
    if isinstance(storage, Registers):
        return View(storage.declared, storage.declared, dims, None, None, False, storage.unsized), indices
    view = View(storage.declared, storage.facts, dims, layout, storage.ports, storage.is_small, False)
    return view._replace(may_be_copied=storage.may_be_copied), indices


def _common_view(views: tuple[View, ...]) -> View:
    return views[0]._replace(
        stored=Facts.union(view.stored for view in views),
        small=all(view.small for view in views),
        may_be_copied=all(view.may_be_copied for view in views),
    )


def _signature(sites: list[_Site]) -> Signature:
    """Also leaves each call's values for the inputs in its set-up block's `arguments`."""
    views = tuple(_common_view(column) for column in zip(*(site.views for site in sites), strict=True))
    arguments: list[Number | tuple[Member, ...]] = []
    for column in zip(*(site.arguments for site in sites), strict=True):
        if isinstance(column[0], Node):
            arguments.append(_number(sites, list(column), 1, 0))
            continue
        members = []
        for same in zip(*column, strict=True):
            view = views[same[0][0]]
            indices = zip(*(row for _, row in same), strict=True)
            members.append(
                Member(
                    same[0][0],
                    tuple(_index(sites, list(nodes), view, at) for at, nodes in enumerate(indices)),
                )
            )
        arguments.append(tuple(members))
    return Signature(views, tuple(arguments), sites[0].call.windows)


def _number(sites: list[_Site], nodes: list[Node], stride: int, offset: int) -> Number:
    facts = Facts.union(node.facts for node in nodes)
    if facts.lo == facts.hi:
        return Number(0, facts.lo * stride + offset, _NO_INPUT)
    for site, node in zip(sites, nodes, strict=True):
        site.call.setup.arguments.append(node)
    return Number(stride, offset, facts)


def _index(sites: list[_Site], nodes: list[Node], view: View, dim: int) -> Number:
    """Tells the callee the index's alignment, which decides its banks and spares it an adder."""
    size, factor = view.dims[dim], view.layout[dim].factor if view.layout else 1
    forms = [exact_index_form(node, size + 1) for node in nodes]
    differences = [form.offset - forms[0].offset for form in forms]
    if (
        factor & factor - 1
        and not math.gcd(*differences, *(c for form in forms for _, c in form.terms)) % factor
    ):
        stride = factor
        steps = [
            site.builder.plus(
                build_sum(site.builder, [(atom, c // stride) for atom, c in form.terms]),
                form.offset // stride,
            )
            for site, form in zip(sites, forms, strict=True)
        ]
    else:
        common = math.gcd(*differences, *(form.stride() for form in forms))
        stride = common & -common or 1
        steps = [
            site.builder.shr(node, stride.bit_length() - 1) for site, node in zip(sites, nodes, strict=True)
        ]
    bounded = [
        site.builder.assume(step, Facts.of(0, size // stride))
        for site, step in zip(sites, steps, strict=True)
    ]
    return _number(sites, bounded, stride, forms[0].offset % stride)
