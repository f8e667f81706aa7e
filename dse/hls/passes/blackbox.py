"""Gives a blackbox's compiled C model the ports of its Verilog. The model still serves the cycle count."""

from __future__ import annotations

from dse.csource.errors import CompileError
from dse.hls.blackbox import Blackbox, BlackboxArgument
from dse.hls.ir.regions import Connection, Module
from dse.hls.ir.signature import Member, Number, Signature
from dse.hls.ir.storage import Memory


def connect_blackbox(module: Module, signature: Signature, blackbox: Blackbox) -> None:
    if len(signature.views) < sum(each.length is not None for each in blackbox.arguments):
        raise CompileError(
            module.where, f"the blackbox '{module.function}' is passed one array twice. Copy it."
        )
    inputs = iter(module.inputs)
    for given, argument in zip(signature.arguments, blackbox.arguments, strict=True):
        memory, number = (None, given) if isinstance(given, Number) else _array(module, argument, given)
        variable = next(inputs) if number.stride else None
        if variable:
            variable.live = variable.facts.live_bits(-1)
        ports = _claim_ports(module, argument, memory) if memory else ()
        module.connections.append(Connection(variable, number.stride, number.offset, memory, ports))
    module.blackbox = blackbox
    # They are about hardware that is not built.
    module.warnings.clear()


def _refusal(module: Module, argument: BlackboxArgument, reason: str) -> CompileError:
    return CompileError(module.where, f"'{argument.name}' of the blackbox '{module.function}' {reason}.")


def _array(module: Module, argument: BlackboxArgument, members: tuple[Member, ...]) -> tuple[Memory, Number]:
    view, indices = module.views[members[0].view], members[0].indices
    if not isinstance(view, Memory) or len(view.banks) * view.lanes > 1 or len(indices) > 1:
        raise _refusal(
            module, argument, "needs a memory of 4 elements or more, neither partitioned nor reshaped"
        )
    if indices[0].offset + (argument.length or 0) > view.size:
        raise _refusal(module, argument, f"has {argument.length} elements, and the array passed has fewer")
    return view, indices[0]


def _claim_ports(module: Module, argument: BlackboxArgument, memory: Memory) -> tuple[int, ...]:
    (bank,) = memory.banks
    if (bank.reading and not argument.reads) or (bank.writing and not argument.writes):
        use = "read" if argument.writes else "written"
        raise _refusal(module, argument, f"is {use} by the C. Declare its direction as inout")
    usable = [
        port
        for port in (memory.ports.writes if argument.writes else memory.ports.reads)
        if port in memory.ports.reads or not argument.reads
    ]
    if len(usable) < argument.ports:
        raise _refusal(module, argument, "needs more ports than the array passed has. Bind that to ram_t2p")
    ports = tuple(usable[: argument.ports])
    bank.reading, bank.writing = (set(ports if used else ()) for used in (argument.reads, argument.writes))
    memory.live = memory.facts.live_bits(-1) if argument.reads else 0
    return ports
