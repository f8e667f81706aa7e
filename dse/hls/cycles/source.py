"""Writes the C program that walks a design's regions, adding up each one's timing rule."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from dse.hls.cycles.slicing import checked_accesses, control_slice, predicates
from dse.hls.ir.regions import Block, Branch, Call, Claim, Fork, Loop, Module, Region
from dse.hls.ir.storage import Bank, Memory
from dse.hls.ir.values import Node, Variable, low_mask

_FORMS = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "div": "{1} ? {0} / {1} : 0",
    "rem": "{1} ? {0} % {1} : 0",
    "and": "{} & {}",
    "or": "{} | {}",
    "merge": "{} | {}",
    "xor": "{} ^ {}",
    "eq": "{} == {}",
    "select": "{} ? {} : {}",
    "wrap": "{}",
    "assume": "{}",
}


def words_in(bank: Bank) -> int:
    """Padded to the whole address range, which an unused read may reach."""
    return bank.memory.lanes << bank.memory.address_width


class ModelWriter:
    """`modules` has callees first, and the top last."""

    def __init__(self, modules: list[Module]) -> None:
        self._slice = control_slice(modules)
        self._names: dict[object, str] = {}
        self._globals: list[str] = []
        self.tallies: list[Module | Loop] = []
        self.claims: list[Claim] = []
        top = modules[-1]
        self.inputs = self._parameters(top)
        """What the program reads for each case, in order."""
        functions = [line for module in modules for line in self._function(module)]
        start = [
            f"static word {self._name(each)}[{words_in(each) if isinstance(each, Bank) else 1}];"
            for each in self.inputs
        ]
        start += [
            f"take({self._name(each)}, sizeof {self._name(each)} / sizeof(word));" for each in self.inputs
        ]
        arguments = [
            f"(bank){{{self._name(each)}, {low_mask(each.memory.address_width)}}}"
            if isinstance(each, Bank)
            else "*" * (each.kind == "input") + self._name(each)
            for each in self.inputs
        ]
        start = [
            "static void run_case(void) {",
            *start,
            f"{self._name(top)}({', '.join(arguments)});",
            "}",
            "",
        ]
        runtime = Path(__file__).with_name("runtime.c").read_text(encoding="utf-8")
        self.text = "\n".join(
            [f"#define TALLIES {len(self.tallies)}", runtime, *self._globals, *functions, *start]
        )

    def _name(self, thing: object) -> str:
        return self._names.setdefault(thing, f"x{len(self._names)}")

    def _parameters(self, module: Module) -> list[Variable | Bank]:
        banks = [
            bank
            for view in module.views
            if isinstance(view, Memory) and view in self._slice
            for bank in view.banks
        ]
        return [*(each for each in (*module.inputs, *module.externals()) if each in self._slice), *banks]

    def _variable(self, variable: Variable) -> str:
        if variable.kind == "local" and variable not in self._names:
            self._locals.append(f"word {self._name(variable)} = 0;")
        return f"(*{self._name(variable)})" if variable.kind == "external" else self._name(variable)

    def _tally(self, thing: Module | Loop) -> str:
        self.tallies.append(thing)
        return f"&tallies[{len(self.tallies) - 1}]"

    def _function(self, module: Module) -> Iterator[str]:
        self._locals: list[str] = []
        for bank in (bank for memory in module.memories if memory in self._slice for bank in memory.banks):
            contents = bank.contents() if bank.memory.kind == "rom" else [0]
            values = ", ".join(f"{value & low_mask(64)}U" for value in contents)
            self._globals.append(f"static word {self._name(bank)}_words[{words_in(bank)}] = {{{values}}};")
            mask = low_mask(bank.memory.address_width)
            self._locals.append(f"const bank {self._name(bank)} = {{{self._name(bank)}_words, {mask}}};")
        parameters = [
            ("bank " if isinstance(each, Bank) else "word " + "*" * (each.kind == "external"))
            + self._name(each)
            for each in self._parameters(module)
        ]
        body = list(self._sequence(module.body))
        result = self._variable(module.result) if module.result and module.result in self._slice else "0"
        yield f"static word {self._name(module)}({', '.join(parameters) or 'void'}) {{"
        yield from (*self._locals, "word entered = ELAPSED;", *body)
        yield from (f"count({self._tally(module)}, entered + 1, 0);", f"return {result};", "}")

    def _sequence(self, regions: list[Region]) -> Iterator[str]:
        for region in regions:
            if isinstance(region, Block):
                yield from self._block(region, region.schedule.length)
            elif isinstance(region, Loop):
                yield from self._loop(region)
            elif isinstance(region, Branch):
                assert region.test.choice is not None
                yield from (f"if ({self._operand(region.test.choice)}) {{", *self._sequence(region.then))
                yield from ("} else {", *self._sequence(region.otherwise), "}")
            elif isinstance(region, Call):
                yield self._call(region)
            else:
                yield from self._fork(region)

    def _loop(self, loop: Loop) -> Iterator[str]:
        yield "{ word begun = ELAPSED, trips = 0;"
        yield "for (;; trips++) {"
        yield from self._block(loop.header, loop.ii or loop.header.schedule.length)
        yield from self._sequence(loop.rest)
        if not loop.counters:
            yield 'if (now > deadline) fail("limit", 0, "");'
        yield f"}} now += {loop.exit_cycles}; count({self._tally(loop)}, begun, trips); }}"

    def _fork(self, fork: Fork) -> Iterator[str]:
        yield "{ word forked = ELAPSED, longest = 0;"
        for path in fork.paths:
            yield from self._sequence(path)
            yield "if (ELAPSED - forked > longest) longest = ELAPSED - forked;"
            yield "overlap = now - forked;"
        yield "overlap -= longest; }"

    def _call(self, call: Call) -> str:
        assert call.instance is not None
        arguments = []
        for each in self._parameters(call.callee):
            if isinstance(each, Bank):
                arguments.append(self._name(call.memories[each.memory].banks[each.number]))
            elif each.kind == "input":
                arguments.append(self._variable(call.instance.inputs[each]))
            else:
                arguments.append("&" + self._variable(call.registers[each]))
        target = f"{self._variable(call.result)} = " if call.result and call.result in self._slice else ""
        return f"{target}{self._name(call.callee)}({', '.join(arguments)});"

    def _operand(self, node: Node) -> str:
        if node.op == "const":
            return f"(word){node.attr & low_mask(64)}U"
        return self._name(node) if node.live else "(word)0"

    def _block(self, block: Block, cycles: int) -> Iterator[str]:
        checked = set(checked_accesses(block))
        nodes = [
            node for node in block.nodes() if node.op != "const" and (node in self._slice or node in checked)
        ]
        # The test reads no memory, and nothing may happen once it has failed.
        first_access = next((at for at, node in enumerate(nodes) if node.op in ("load", "store")), len(nodes))
        for at, node in enumerate([*nodes, None]):
            if at == first_access and block.stay:
                yield f"if (!{self._operand(block.stay)}) break;"
            if node in checked and node:
                yield from self._check(block, node)
            if node in self._slice and node:
                yield from self._statement(node)
        for variable, value in block.writes.items():
            if variable in self._slice:
                enable = block.enables.get(variable)
                guard = f"if ({self._operand(enable)}) " if enable else ""
                yield f"{guard}{self._variable(variable)} = {self._operand(value)};"
        yield f"now += {cycles};"

    def _element(self, access: Node, lane: int) -> str:
        bank = self._name(access.attr.bank)
        address = f"({self._operand(access.args[0])} & {bank}.address_mask)"
        return f"{bank}.words[{address} * {access.attr.bank.memory.lanes} + {lane}]"

    def _check(self, block: Block, access: Node) -> Iterator[str]:
        bank, memory = access.attr.bank, access.attr.bank.memory
        if (block, bank) not in self._names:
            self._globals.append(f"static history {self._name((block, bank))}[{words_in(bank)}];")
        claim = block.schedule.relied_on[memory]
        if claim not in self.claims:
            self.claims.append(claim)
        address = f"({self._operand(access.args[0])} & {low_mask(memory.address_width)})"
        for lane, predicate in zip(access.attr.lanes, predicates(access), strict=True):
            element = f"&{self._name((block, bank))}[{address} * {memory.lanes} + {lane}]"
            time, number = block.schedule.times[access], self.claims.index(claim)
            yield f"if ({self._operand(predicate)}) check_{access.op}({element}, now + {time}, {number});"

    def _statement(self, node: Node) -> Iterator[str]:
        if node.op == "store":
            for lane, predicate, value in zip(
                node.attr.lanes, predicates(node), node.args[2::2], strict=True
            ):
                yield f"if ({self._operand(predicate)}) {self._element(node, lane)} = {self._operand(value)};"
        elif node.op == "load":
            yield from (
                f"word {self._name(node)}_{lane} = {self._element(node, lane)};" for lane in node.attr.lanes
            )
        else:
            assert node.width <= 64
            bits = f"({self._expression(node)}) & {node.live}U"
            if node.facts.extends_sign(node.width):
                bits = f"SIGNED({bits}, {64 - node.width})"
            yield f"word {self._name(node)} = {bits};"

    def _expression(self, node: Node) -> str:
        op = node.op
        if op == "read":
            return self._variable(node.attr)
        if op == "lane":
            return f"{self._name(node.args[0])}_{node.attr}"
        args = [self._operand(arg) for arg in node.args]
        cast = "(int64_t)" * any(arg.signed for arg in node.args)
        if op == "lt":
            return f"{cast}{args[0]} < {cast}{args[1]}"
        if op == "shr":
            return f"(word)({cast}{args[0]} >> {min(node.attr, 63)})"
        return f"{args[0]} << {node.attr}" if op == "shl" else _FORMS[op].format(*args)
