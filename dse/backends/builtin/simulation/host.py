"""Drives the simulated wrapper of a core of commands through its AXI ports, as a host does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dse import registers
from dse.backends.builtin.simulation.building import SUPPORT, driver_object, run_cxx, run_step
from dse.backends.builtin.simulation.harness import Harness
from dse.backends.builtin.simulation.ports import Signal
from dse.backends.builtin.simulation.run import model_builder, time_limit_s
from dse.backends.builtin.simulation.state import State, read_state
from dse.errors import DseError, MachineFault
from dse.hls.rtl import RtlDesign
from dse.kernel import Kernel
from dse.registers import Register
from dse.system.compilers import c_compiler
from dse.system.process import run_tool
from dse.wrapper import stream_bytes, wrapper_ports
from dse.wrapper.session import Request

Beat = tuple[int, int]
"""Its tdata and its tkeep."""


class BusFault(DseError):
    """The wrapper broke a rule of AXI, or hangs."""


@dataclass
class Step:
    """`Host.run` fills in what it gave, and the cycle in which it ended."""

    line: str
    value: int = 0
    cycle: int = 0
    beats: list[tuple[int, int, int]] = field(default_factory=list)
    """The tdata, tkeep and tlast that left the wrapper meanwhile."""
    state: State | None = None


class Answer(NamedTuple):
    status: int
    held: int
    response: bytes
    core_cycles: int
    cycles: int
    """From the write of COMMAND until the host has seen BUSY fall."""


class Exchange(NamedTuple):
    """The steps of one request."""

    steps: Sequence[Step]
    beat_bytes: int

    @property
    def answer(self) -> Answer:
        before, _, ended, unsent, size, cycles = self.steps
        beats = [beat for step in self.steps for beat in step.beats]
        content = b"".join(data.to_bytes(self.beat_bytes, "little") for data, _, _ in beats)
        response = content[: size.value]
        framed = beats_of(response, self.beat_bytes) if size.value else []
        if len(response) != size.value or beats != [
            (*beat, at == len(framed)) for at, beat in enumerate(framed, 1)
        ]:
            raise BusFault(f"the response is not one packet of {size.value} bytes, with zeros after them")
        if unsent.value or not registers.ANSWERED.of(ended.value):
            raise BusFault("BUSY fell before the request was taken and answered")
        status, held = registers.RESULT.of(ended.value), registers.HELD.of(ended.value)
        return Answer(status, held, response, cycles.value, ended.cycle - before.cycle)


def beats_of(packet: bytes, size: int) -> list[Beat]:
    pieces = (packet[at : at + size] for at in range(0, len(packet) or 1, size))
    return [(int.from_bytes(piece, "little"), (1 << len(piece)) - 1) for piece in pieces]


class Host:
    """Each method adds steps to a script. `run` follows it from power-up, and begins another."""

    def __init__(
        self,
        wrapped: RtlDesign,
        kernel: Kernel,
        folder: Path,
        most_cycles: int,
        *,
        shows_state: bool = False,
        simulator: str | None = None,
    ) -> None:
        """No wait may take `most_cycles`, which also tells how much optimization will pay."""
        self.beat_bytes, self._folder, self._most_cycles = stream_bytes(kernel), folder, most_cycles
        self._steps: list[Step] = []
        clock, *ports = wrapper_ports(kernel)
        signals = [Signal(each.name, each.direction == "input", each.width) for each in ports]
        harness = Harness(wrapped, shows_state, signals, clock.name)
        pins = [f"{pin.signal.name} = {pin.index}" for pin in (*harness.inputs, *harness.outputs)]
        pins += [f"INPUTS = {len(harness.inputs)}", f"OUTPUTS = {len(harness.outputs)}"]
        (folder / "pins.h").write_text(f"enum {{ {', '.join(pins)} }};\n", encoding="utf-8")
        model = model_builder(simulator)(harness, folder, most_cycles)
        run_step([c_compiler(), "-w", "-O1", "-I.", "-c", SUPPORT / "host.c"], folder)
        run_cxx(["host.o", driver_object(), *model, "-o", "host"], folder)

    def _add(self, kind: str, *numbers: int) -> Step:
        self._steps.append(Step(" ".join([kind, *map(str, numbers)])))
        return self._steps[-1]

    def read(self, register: Register) -> Step:
        return self._add("r", register.offset)

    def write(self, register: Register, value: int, strobes: int = 0xF) -> Step:
        """Gives bresp."""
        return self._add("w", register.offset, value, strobes)

    def reset(self) -> Step:
        """For one cycle. What was not sent is dropped."""
        return self._add("x")

    def wait(self, cycles: int) -> Step:
        """Gives the port `interrupt`."""
        return self._add("c", cycles)

    def wait_until_idle(self) -> Step:
        """Gives STATUS."""
        return self._add("u", registers.STATUS.offset, registers.BUSY.mask, 0, self._most_cycles)

    def stall(self, percent: int) -> Step:
        """Both streams, at random. Unless it is 0, s_axis carries junk while it is not valid."""
        return self._add("s", percent)

    def queue(self, beats: Sequence[Beat]) -> Step:
        return self._add("p", len(beats), *(number for beat in beats for number in beat))

    def unsent(self) -> Step:
        """Gives the beats that the wrapper has not taken."""
        return self._add("q")

    def show_state(self) -> Step:
        return self._add("d", len(self._steps))

    def start(self, request: Request, beats: Sequence[Beat] | None = None) -> list[Step]:
        """`beats` stand in for the request's packet."""
        if beats is None:
            beats = beats_of(request.packet, self.beat_bytes) if request.packet else []
        fields = {
            registers.CODE: request.code,
            registers.LEVEL: request.level,
            registers.HAS_PACKET: bool(beats),
        }
        word = sum(value << each.lowest for each, value in fields.items())
        return [self.queue(beats), self.write(registers.COMMAND, word)]

    def request(self, request: Request, beats: Sequence[Beat] | None = None) -> Exchange:
        steps = [*self.start(request, beats), self.wait_until_idle(), self.unsent()]
        return Exchange(
            [*steps, self.read(registers.RESPONSE_BYTES), self.read(registers.CYCLES)], self.beat_bytes
        )

    def run(self) -> None:
        steps, self._steps, folder = self._steps, [], self._folder
        (folder / "script.txt").write_text("\n".join(step.line for step in steps), encoding="utf-8")
        finished = run_tool([folder / "host"], folder, timeout_s=time_limit_s(self._most_cycles * len(steps)))
        if finished.timed_out or finished.status:
            raise MachineFault(
                f"the simulation of the wrapper did not end. {finished.output}", retryable=True
            )
        at = 0
        for line in (folder / "log.txt").read_text(encoding="utf-8").splitlines():
            kind, cycle, rest = line.split(" ", 2)
            if kind == "fault":
                raise BusFault(f"{rest}, in cycle {cycle}")
            if kind == "beat":
                data, keep, last = map(int, rest.split())
                steps[at].beats.append((data, keep, last))
                continue
            steps[at].value, steps[at].cycle = int(rest), int(cycle)
            if steps[at].line.startswith("d"):
                steps[at].state = read_state(folder, f"state{at}")
            at += 1
