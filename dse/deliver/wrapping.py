"""What a wrapper and a board add to an export."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from dse.backends import select
from dse.backends.builtin.routing import nextpnr, tools
from dse.backends.builtin.simulation import ModelError
from dse.backends.contract import Backend, Job
from dse.backends.verilog import ForeignVerilog, verilog_of
from dse.config import Config
from dse.deliver.board.axis import FOLDER as AXIS
from dse.deliver.board.axis import axis_files, hosted_operation
from dse.deliver.board.boards import Board, Processor, SerialPort, find_board
from dse.deliver.board.builtin_ports import builtin_core
from dse.deliver.board.core import Core, cannot_wrap
from dse.deliver.board.hosted import Hosted
from dse.deliver.board.overlay import FOLDER, board_files
from dse.deliver.board.serial_board import BITSTREAM, build_bitstream, serial_files, top_name
from dse.deliver.board.simulation import Simulated, WrapperFails, simulate_builtin, simulate_foreign
from dse.deliver.board.vitis_ports import vitis_core
from dse.deliver.board.wrapper import wrapper_name
from dse.deliver.clearance import Built, refusal, synthesize_and_simulate
from dse.deliver.handover import files as handover
from dse.deliver.handover.product import Product
from dse.deliver.handover.timing import Timings
from dse.designs import Variant
from dse.errors import DseError, InputError
from dse.hls.rtl import RtlDesign
from dse.hls.technology import TECHNOLOGIES
from dse.parts import find_part
from dse.reading.spelling import match_name
from dse.verify.kernels import oracle_for
from dse.verify.oracles.served import ServedOracle

_ONE_CASE_CYCLES = 1_000_000
_UNSIMULATED = Simulated(0, "its core was not")


@dataclass(frozen=True)
class Wrapping:
    """What the options ask for. Where `is_wanted` is None, only a core of commands is wrapped."""

    is_wanted: bool | None = True
    board: Board | None = None
    names_backend: bool = False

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

    def applies_to(self, config: Config, operation: str) -> bool:
        wraps = bool(config.instance.service(operation)) if self.is_wanted is None else self.is_wanted
        if self.names_backend and not wraps:
            raise InputError(
                "--backend chooses the Verilog that is wrapped. Add --interface axis, or leave it out."
            )
        return wraps


@dataclass(frozen=True)
class Wrapper:
    folder: str
    files: Mapping[str, str]
    hosted: Hosted
    simulated: Simulated
    product: Product | None = None
    """Of a core of commands, as are the timings."""
    timings: Timings | None = None


@dataclass(frozen=True)
class Wrapped:
    files: dict[str, bytes]
    description: dict[str, object]
    core: Built
    core_folder: str
    wrapper: Wrapper


def parse_wrapping(interface: str | None, board: str | None, backend: str | None) -> Wrapping:
    chosen = match_name("interface", interface, ("ap_memory", "axis"), "--interface") if interface else None
    if board is None:
        return Wrapping(None if chosen is None else chosen == "axis", None, backend is not None)
    if chosen == "ap_memory":
        raise InputError("--board needs the interface axis. Leave out --interface.")
    return Wrapping(True, find_board(board))


def _core_files(verilog: RtlDesign | ForeignVerilog) -> dict[str, bytes]:
    """By their paths in the export."""
    if isinstance(verilog, ForeignVerilog):
        return {f"{verilog.folder}/{name}": content for name, content in verilog.files.items()}
    return {name: text.encode() for name, text in verilog.files("rtl/").items()}


def _core(verilog: RtlDesign | ForeignVerilog, job: Job) -> Core:
    if isinstance(verilog, ForeignVerilog):
        top_text = verilog.files.get(f"{verilog.top}.v", b"").decode(errors="replace")
        return vitis_core(top_text, verilog.top, job.kernel)
    needs_old_word = TECHNOLOGIES[job.part.family].reads_old_word
    return replace(builtin_core(verilog, job.kernel), needs_old_word=needs_old_word)


def _around_operation(
    config: Config, variant: Variant, job: Job, verilog: RtlDesign | ForeignVerilog, cycles: int | None
) -> Wrapper:
    """`cycles` are the most of a call, or None if the core was not simulated."""
    core, core_files, kernel = _core(verilog, job), _core_files(verilog), job.kernel
    oracle = oracle_for(config.instance, variant.operation)
    inputs = (each for each in kernel.arguments if each.direction != "out")
    ranges = {each.name: oracle.value_range(variant.operation, each) for each in inputs}
    files = axis_files(core, kernel, ranges)
    if {path.partition("/")[2] for path in files} & {path.partition("/")[2] for path in core_files}:
        raise cannot_wrap(
            f"one of its modules is named like {wrapper_name(core)}. Rename the C function 'axis'."
        )
    simulated = _UNSIMULATED
    if cycles is not None:
        cases = kernel.gate[: 1 if cycles > _ONE_CASE_CYCLES else None]
        if isinstance(verilog, ForeignVerilog):
            simulated = simulate_foreign(verilog.files, core, kernel, cases, cycles)
        else:
            simulated = simulate_builtin(verilog, core, kernel, cases, cycles)
    return Wrapper(AXIS, files, hosted_operation(core, kernel, ranges, core_files), simulated)


def _around_commands(
    config: Config, variant: Variant, job: Job, verilog: RtlDesign | ForeignVerilog, cycles: int | None
) -> Wrapper:
    oracle, service = oracle_for(config.instance, variant.operation), job.kernel.service
    assert service and isinstance(oracle, ServedOracle)
    product = Product(config.param_set, job.kernel, service, oracle)
    made = handover.hand_over(product, verilog, _core_files(verilog), job, variant.id)
    simulated, timings = (
        (_UNSIMULATED, None)
        if cycles is None
        else handover.simulate(made, cycles, is_foreign=isinstance(verilog, ForeignVerilog))
    )
    return Wrapper(handover.FOLDER, made.files, made.hosted, simulated, product, timings)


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
    if board and isinstance(board.host, SerialPort):
        for tool in (tools.NEXTPNR, tools.ECPPACK):
            tools.require_tool(tool)
    built = synthesize_and_simulate(backend, job, variant)
    if isinstance(built, str):
        raise DseError(f"there is no Verilog to wrap: {built}")
    verilog, result = verilog_of(backend, job), built.synthesis
    cycles = (built.simulation.cycles_max or result.cycles_max or 0) if built.simulation else None
    try:
        around = _around_commands if job.kernel.service else _around_operation
        wrapper = around(config, variant, job, verilog, cycles)
    except (WrapperFails, ModelError) as error:
        raise refusal(variant, f"behind its AXI-Stream wrapper it fails in simulation: {error}") from error
    texts, hosted, core_files = dict(wrapper.files), wrapper.hosted, _core_files(verilog)
    files = dict(core_files)
    description: dict[str, object] = {
        "interface": "axis",
        "wrapped_backend": backend.name,
        "wrapped_tool_version": result.tool_version,
    }
    if board:
        host = board.host
        if isinstance(host, Processor):
            clock_mhz = host.clock_mhz(max(job.clock_ns, result.achieved_clock_ns or 0))
            texts |= board_files(board, host, hosted, clock_mhz)
        else:
            clock_mhz = host.clock_mhz
            texts |= serial_files(host, hosted)
        description |= {"board": board.name, "board_clock_mhz": round(clock_mhz, 3)}
        notify(f"the {board.name} will run the {backend.name} backend's Verilog at {clock_mhz:.4g} MHz.")
        for resource, used in result.resources:
            if (used or 0) > (room := getattr(job.part, resource)):
                notify(f"the core is estimated at {used:,} {resource}, and the {board.name} has {room:,}.")
        if isinstance(host, SerialPort):
            notify("placing and routing it, which can take minutes.")
            bitstream = build_bitstream(host, hosted, job.part, config.vitis)
            files[f"{FOLDER}/{BITSTREAM}"] = bitstream.content
            description["bitstream"] = {
                "top": top_name(hosted),
                "tools": nextpnr.router_version(),
                "routed_clock_ns": bitstream.period_ns,
            }
    files |= {name: text.encode() for name, text in texts.items()}
    return Wrapped(files, description, built, next(iter(core_files)).partition("/")[0], wrapper)
