"""Renders the wrapper's modules."""

from __future__ import annotations

from pathlib import Path

from dse import registers
from dse.kernel import Kernel
from dse.service import ERASE, HALF_BYTES, Part, Status
from dse.system.templating import template
from dse.wrapper import core_ports, interface
from dse.wrapper.interface import CannotWrap

_HANDSHAKE = ("ap_clk", "ap_rst", "ap_start", "ap_done", "ap_ready", "ap_return")
_LEFT_OPEN = ("ap_idle", "ap_local_block", "ap_local_deadlock")
_SCALARS = ("command", "level", "held", "part", "length")


def _render(file: str, **names: object) -> str:
    return template(Path(__file__).with_name(file), lstrip_blocks=True).render(names)


def wrapper_modules(
    kernel: Kernel, core_verilog: str, core: str | None = None, *, reads_old_word: bool = True
) -> dict[str, str]:
    """The text of each module by its name, with the top last.

    `core_verilog` holds the module `core`, which is named like the kernel's top unless it is given.
    `reads_old_word` is the `Technology`'s that the core was scheduled for.
    """
    service, core, name = kernel.service, core or kernel.top, interface.wrapper_name(kernel)
    assert service
    word, beat = interface.word_bytes(kernel), interface.stream_bytes(kernel)
    ports = core_ports.declared_ports(core_verilog, core)
    if missing := [each for each in _HANDSHAKE if each not in ports]:
        raise CannotWrap(f"{core} has no port {missing[0]}. It needs the interface ap_ctrl_hs.")
    scalars = {each: port for each in _SCALARS if (port := core_ports.scalar(ports, each))}
    memories = {each: core_ports.memory(ports, each, word) for each in ("data", "key")}
    signals = {port.name: port for memory in memories.values() for port in memory}
    known = {*_HANDSHAKE, *_LEFT_OPEN, *signals, *(port.name for port in scalars.values())}
    if unknown := [each for each in ports if each not in known]:
        raise CannotWrap(f"its port {unknown[0]} is not one of a core of commands.")
    parts = [service.part_bytes(each) for each in (Part.WHOLE, Part.HAS_EARLIER)]
    if service.streams and any(size % beat for size in parts):
        raise CannotWrap(f"the parts of a message are not whole beats of {beat} bytes.")
    depths = interface.memory_depths(kernel)
    modules = {
        f"{name}_{each}": _render(
            "memory.v.j2", name=f"{name}_{each}", depth=depth, word=word, reads_old_word=reads_old_word
        )
        for each, depth in depths.items()
    }
    modules[name] = _render(
        "top.v.j2",
        name=name,
        ports=interface.wrapper_ports(kernel),
        signature=interface.signature(kernel),
        service=service,
        word=word,
        beat=beat,
        depths=depths,
        half_words=HALF_BYTES // word,
        part_beats=[size // beat for size in parts],
        erase=ERASE,
        bad_packet=int(Status.BAD_PACKET),
        registers=registers,
        core=core,
        scalars=scalars,
        memories=memories,
        signals=signals.values(),
        left_open=[each for each in _LEFT_OPEN if each in ports],
    )
    return modules


def wrapper_verilog(
    kernel: Kernel, core_verilog: str, core: str | None = None, *, reads_old_word: bool = True
) -> str:
    """All of `wrapper_modules` as one file."""
    return "\n".join(wrapper_modules(kernel, core_verilog, core, reads_old_word=reads_old_word).values())
