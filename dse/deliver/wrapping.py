"""What `export --interface axis` and `export --board` add to an export."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from dse.backends import select
from dse.backends.builtin.routing import nextpnr, tools
from dse.backends.contract import Backend, Job
from dse.backends.verilog import ForeignVerilog, verilog_of
from dse.config import Config
from dse.deliver.board.axis import axis_files
from dse.deliver.board.boards import Board, board_clock_mhz, find_board
from dse.deliver.board.builtin_ports import builtin_core
from dse.deliver.board.core import Core, cannot_wrap
from dse.deliver.board.overlay import FOLDER, board_files
from dse.deliver.board.serial_board import BITSTREAM, build_bitstream, serial_files, top_name
from dse.deliver.board.simulation import Simulated, WrapperFails, simulate_builtin, simulate_foreign
from dse.deliver.board.vitis_ports import vitis_core
from dse.deliver.board.wrapper import wrapper_name
from dse.deliver.clearance import Built, refusal, synthesize_and_simulate
from dse.designs import Variant
from dse.errors import DseError, InputError
from dse.hls.rtl import RtlDesign
from dse.hls.technology import TECHNOLOGIES
from dse.parts import find_part
from dse.reading.spelling import match_name
from dse.verify.kernels import oracle_for

_ONE_CASE_CYCLES = 1_000_000


@dataclass(frozen=True)
class Wrapping:
    board: Board | None = None

    def part(self, given: str | None) -> str | None:
        """A board decides the part, or narrows the choice."""
        if not self.board:
            return given
        parts = self.board.part, *self.board.other_parts
        if given and find_part(given, "--part").name not in parts:
            raise InputError(
                f"the {self.board.name} has an {' or '.join(parts)}, not '{given}'. Leave out --part."
            )
        return given or self.board.part


@dataclass(frozen=True)
class Wrapped:
    files: dict[str, bytes]
    description: dict[str, object]
    core: Built
    core_folder: str
    wrapper: Simulated


def parse_wrapping(interface: str | None, board: str | None, backend: str | None) -> Wrapping | None:
    """None where the core is to stay bare."""
    usual = "ap_memory" if board is None else "axis"
    if match_name("interface", interface or usual, ("ap_memory", "axis"), "--interface") == "axis":
        return Wrapping(None if board is None else find_board(board))
    if board is not None:
        raise InputError("--board needs the interface axis. Leave out --interface.")
    if backend is not None:
        raise InputError(
            "--backend chooses the Verilog that is wrapped. Add --interface axis, or leave it out."
        )
    return None


def _core(verilog: RtlDesign | ForeignVerilog, job: Job) -> tuple[Core, dict[str, bytes]]:
    """With its files, by their paths in the export."""
    if isinstance(verilog, ForeignVerilog):
        top_text = verilog.files.get(f"{verilog.top}.v", b"").decode(errors="replace")
        files = {f"{verilog.folder}/{name}": content for name, content in verilog.files.items()}
        return vitis_core(top_text, verilog.top, job.kernel), files
    files = {name: text.encode() for name, text in verilog.files("rtl/").items()}
    needs_old_word = TECHNOLOGIES[job.part.family].reads_old_word
    return replace(builtin_core(verilog, job.kernel), needs_old_word=needs_old_word), files


def _simulate(verilog: RtlDesign | ForeignVerilog, job: Job, built: Built, core: Core) -> Simulated:
    if built.simulation is None:
        return Simulated(0, "its core was not")
    cycles = built.simulation.cycles_max or built.synthesis.cycles_max or 0
    cases = job.kernel.gate[: 1 if cycles > _ONE_CASE_CYCLES else None]
    if isinstance(verilog, ForeignVerilog):
        return simulate_foreign(verilog.files, core, job.kernel, cases, cycles)
    return simulate_builtin(verilog, core, job.kernel, cases, cycles)


def wrap(
    config: Config,
    variant: Variant,
    job: Job,
    backend: Backend,
    board: Board | None,
    notify: Callable[[str], None],
) -> Wrapped:
    """Only a core that passes in simulation, bare and wrapped, or is over the cycle budget."""
    select.check_buildable(backend, job.kernel)
    port = board.serial if board else None
    if port:
        for tool in (tools.NEXTPNR, tools.ECPPACK):
            tools.require_tool(tool)
    built = synthesize_and_simulate(backend, job, variant)
    if isinstance(built, str):
        raise DseError(f"there is no Verilog to wrap: {built}")
    verilog = verilog_of(backend, job)
    (core, core_files), kernel = _core(verilog, job), job.kernel
    result, operation = built.synthesis, variant.operation
    oracle = oracle_for(config.instance, operation)
    ranges = {
        each.name: oracle.value_range(operation, each) for each in kernel.arguments if each.direction != "out"
    }
    files = axis_files(core, kernel, ranges)
    if {path.partition("/")[2] for path in files} & {path.partition("/")[2] for path in core_files}:
        raise cannot_wrap(
            f"one of its modules is named like {wrapper_name(core)}. Rename the C function 'axis'."
        )
    description: dict[str, object] = {
        "interface": "axis",
        "wrapped_backend": backend.name,
        "wrapped_tool_version": result.tool_version,
    }
    if board:
        if port:
            clock_mhz = port.clock_mhz
            files |= serial_files(port, core, kernel, ranges)
        else:
            clock_mhz = board_clock_mhz(max(job.clock_ns, result.achieved_clock_ns or 0))
            files |= board_files(board, core, kernel, ranges, core_files, clock_mhz)
        description |= {"board": board.name, "board_clock_mhz": round(clock_mhz, 3)}
        notify(f"the {board.name} will run the {backend.name} backend's Verilog at {clock_mhz:.4g} MHz.")
        for resource, used in result.resources:
            if (used or 0) > (room := getattr(job.part, resource)):
                notify(f"the core is estimated at {used:,} {resource}, and the {board.name} has {room:,}.")
    try:
        simulated = _simulate(verilog, job, built, core)
    except WrapperFails as error:
        raise refusal(variant, f"behind its AXI-Stream wrapper it fails in simulation: {error}") from error
    every = core_files | {name: text.encode() for name, text in files.items()}
    if port:
        notify("placing and routing it, which can take minutes.")
        bitstream = build_bitstream(port, core, every, job.part, config.vitis)
        every[f"{FOLDER}/{BITSTREAM}"] = bitstream.content
        description["bitstream"] = {
            "top": top_name(core),
            "tools": nextpnr.router_version(),
            "routed_clock_ns": bitstream.period_ns,
        }
    return Wrapped(every, description, built, next(iter(core_files)).partition("/")[0], simulated)
