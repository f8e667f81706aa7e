"""The ports of a core from Vitis HLS: their names from its Verilog, and their elements from the pragmas."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dse.csource.lexer import masked
from dse.csource.outline import find_functions
from dse.csource.splits import Split, find_splits
from dse.deliver.board.core import Core, InMemory, InRegisters, Layout, MemoryPort, Port, cannot_wrap, unused
from dse.kernel import Argument, Kernel

_CONTROL = ("ap_clk", "ap_rst", "ap_start", "ap_done", "ap_idle", "ap_ready")
_LEFT_OPEN = ("ap_local_block", "ap_local_deadlock")
_DECLARATION = re.compile(r"\b(input|output)\b\s*(?:wire\b|reg\b)?\s*(?:\[\s*(\d+)\s*:\s*0\s*\])?\s*(\w+)")
# Vitis appends _r to a name that Verilog or VHDL reserves.
_SUFFIX = (
    r"(?:_r)?(?:_(?P<part>\d+))?(?:_(?P<role>address|ce|we|d|q)(?P<port>\d+)|(?:_[io])?(?P<valid>_ap_vld)?)"
)


@dataclass(frozen=True)
class _Signal:
    port: Port
    is_input: bool
    part: int | None
    role: str | None
    number: int
    is_valid_bit: bool


def _declared(verilog: str, top: str) -> dict[str, tuple[Port, bool]]:
    code = re.sub(r"(?s)\b(function|task)\b.*?\bend\1\b", "", masked(verilog))
    module = re.search(rf"(?s)\bmodule\s+{re.escape(top)}\b(.*?)\bendmodule\b", code)
    if not module:
        raise cannot_wrap(f"Vitis wrote no Verilog module {top}.")
    return {
        name: (Port(name, int(highest or 0) + 1), direction == "input")
        for direction, highest, name in _DECLARATION.findall(module[1])
    }


def _layout(argument: Argument, banks: int, lanes: int, splits: set[Split]) -> Layout:
    """`banks` is 0 where the ports bear no bank's number."""
    name, length = argument.name, argument.length or 1
    if not banks and lanes == 1:
        return Layout(length)
    if len(splits) != 1 or (banks and lanes > 1):
        raise cannot_wrap(
            f"Vitis split '{name}', and its pragmas do not say how. "
            "Give it one ARRAY_PARTITION or ARRAY_RESHAPE, in the top function."
        )
    (split,) = splits
    parts = length if split.kind == "complete" else min(split.factor or max(banks, lanes), length)
    if split.reshaped != (lanes > 1) or (lanes != parts if split.reshaped else banks > parts):
        raise cannot_wrap(f"the ports that Vitis gave '{name}' do not follow its pragma.")
    if split.kind == "block" and length % parts:
        raise cannot_wrap(
            f"{parts} blocks do not divide the {length} elements of '{name}', and the ports do not show "
            "where Vitis put the rest. Use a factor that does, or a cyclic split."
        )
    return Layout(-(-length // parts), parts, split.kind != "block", split.reshaped)


def _in_memory(argument: Argument, signals: Sequence[_Signal], splits: set[Split]) -> InMemory:
    name, bits = argument.name, 8 * argument.element_bytes
    widths = {each.port.width for each in signals if each.role in ("d", "q")} or {bits}
    word = max(widths)
    enables = {each.port.width for each in signals if each.role == "we"}
    if len(widths) > 1 or word % bits or any(word % (8 * count) for count in enables):
        raise cannot_wrap(f"the words of '{name}' have {word} bits, which are not whole elements.")
    if any(each.number > 1 for each in signals):
        raise cannot_wrap(f"'{name}' has more than two ports. Set storage_type=ram_t2p on its INTERFACE.")
    grouped: dict[int, dict[int, dict[str, Port]]] = {}
    for each in signals:
        grouped.setdefault(each.part or 0, {}).setdefault(each.number, {})[each.role or ""] = each.port
    roles = [port.keys() for bank in grouped.values() for port in bank.values()]
    if any("" in each or not {"address", "ce"} <= each or ("we" in each) != ("d" in each) for each in roles):
        raise cannot_wrap(f"the ports of '{name}' are not those of ap_memory.")
    banks = {part: tuple(MemoryPort(**bank[at]) for at in sorted(bank)) for part, bank in grouped.items()}
    count = max(banks) + 1 if signals[0].part is not None else 0
    return InMemory(argument, _layout(argument, count, word // bits, splits), banks)


def _in_registers(argument: Argument, signals: Sequence[_Signal]) -> InRegisters:
    """A completely reshaped array is one wide port, which stands for all the elements from the first."""
    bits, length = 8 * argument.element_bytes, argument.length or 1
    valid = {each.port.name: each.port for each in signals if each.is_valid_bit and not each.is_input}
    inputs, outputs = {}, {}
    for signal in (each for each in signals if each.port.name not in valid):
        port, element = signal.port, signal.part or 0
        is_whole = signal.part is None and port.width == bits * length
        if signal.is_valid_bit or not (is_whole or (port.width == bits and element < length)):
            raise cannot_wrap(
                f"the port {port.name} is neither an element of '{argument.name}' nor all of it."
            )
        if signal.is_input:
            inputs[element] = port
        elif f"{port.name}_ap_vld" in valid:
            outputs[element] = port, valid[f"{port.name}_ap_vld"]
        else:
            raise cannot_wrap(f"the output {port.name} has no _ap_vld. Remove its INTERFACE pragma.")
    return InRegisters(argument, inputs, outputs)


def _signals(ports: Mapping[str, tuple[Port, bool]], names: Sequence[str]) -> dict[str, list[_Signal]]:
    """By parameter. Of two whose names fit a port, the longer has it."""
    found: dict[str, list[_Signal]] = {name: [] for name in names}
    for port, is_input in ports.values():
        for name in sorted(names, key=len, reverse=True):
            if match := re.fullmatch(re.escape(name) + _SUFFIX, port.name):
                part, number = int(match["part"]) if match["part"] else None, int(match["port"] or 0)
                found[name].append(_Signal(port, is_input, part, match["role"], number, bool(match["valid"])))
                break
        else:
            raise cannot_wrap(
                f"its port {port.name} belongs neither to ap_ctrl_hs nor to an argument's ap_memory, ap_none "
                "or ap_vld. Remove the INTERFACE pragmas that ask for another protocol."
            )
    return found


def vitis_core(verilog: str, top: str, kernel: Kernel) -> Core:
    """`verilog` holds the module `top`, which Vitis made of the kernel."""
    ports = _declared(verilog, top)
    if missing := [name for name in _CONTROL if name not in ports]:
        raise cannot_wrap(
            f"it has no port {missing[0]}. It needs ap_ctrl_hs, a clock, and no AXI port of its own."
        )
    result = ports.get("ap_return")
    for name in (*_CONTROL, *_LEFT_OPEN, "ap_return"):
        ports.pop(name, None)

    functions = find_functions(kernel.sources)
    owner = next((each for each in functions if each.name == kernel.top), None)
    names = owner.parameter_names if owner else [argument.name for argument in kernel.arguments]
    if len(names) != len(kernel.arguments):
        raise cannot_wrap(f"the C of {kernel.top} does not have the manifest's arguments.")
    signals = _signals(ports, names)

    def connected(argument: Argument, name: str) -> InMemory | InRegisters:
        if not signals[name]:
            return unused(argument)
        if not any(each.role for each in signals[name]):
            return _in_registers(argument, signals[name])
        return _in_memory(
            argument, signals[name], set(find_splits(functions, owner, name)) if owner else set()
        )

    return Core(top, tuple(map(connected, kernel.arguments, names)), result[0] if result else None)
