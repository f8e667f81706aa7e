"""Puts a backend's core into its wrapper, and gathers the files that go with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from dse.backends.builtin.simulation import ModelError, simulator_version
from dse.backends.contract import Job
from dse.backends.verilog import ForeignVerilog
from dse.deliver.board.hosted import Hosted
from dse.deliver.board.overlay import LONGEST_TRANSFER
from dse.deliver.board.simulation import Simulated
from dse.deliver.handover.c_driver import c_driver_files
from dse.deliver.handover.packaging import packaging_files
from dse.deliver.handover.product import SUPPORT, Product
from dse.deliver.handover.python_driver import python_driver_files
from dse.deliver.handover.timing import Timings, time_commands
from dse.hls.rtl import RtlDesign, RtlModule
from dse.hls.technology import TECHNOLOGIES
from dse.registers import ADDRESS_BITS
from dse.system.templating import template
from dse.wrapper import CannotWrap, stream_bytes, wrapper_modules, wrapper_name

FOLDER = "axi"
DRIVER = "driver"


class Handover(NamedTuple):
    product: Product
    hosted: Hosted
    files: dict[str, str]
    """All but the core's own."""


def hand_over(
    product: Product,
    verilog: RtlDesign | ForeignVerilog,
    core_files: Mapping[str, bytes],
    job: Job,
    variant: str,
) -> Handover:
    kernel, service, name = product.kernel, product.service, wrapper_name(product.kernel)
    by_name = {path.partition("/")[2]: content for path, content in core_files.items()}
    modules = wrapper_modules(
        kernel,
        by_name.get(f"{verilog.top}.v", b"").decode(errors="replace"),
        verilog.top,
        reads_old_word=isinstance(verilog, ForeignVerilog) or TECHNOLOGIES[job.part.family].reads_old_word,
    )
    if any(f"{each}.v" in by_name for each in modules):
        raise CannotWrap(f"one of its modules is named like {name}. Rename the C function 'axi'.")
    wrapper = {f"{FOLDER}/{each}.v": text for each, text in modules.items()}
    hosted = Hosted(
        name,
        {**core_files, **{path: text.encode() for path, text in wrapper.items()}},
        stream_bytes(kernel),
        LONGEST_TRANSFER if service.streams else service.data_bytes,
        has_registers=True,
        driver=python_driver_files(product),
        bridge=template(SUPPORT / "serial.v.j2").render(
            module=name, beat_bytes=stream_bytes(kernel), address_bits=ADDRESS_BITS
        ),
    )
    c_files = {f"{DRIVER}/{path}": text for path, text in c_driver_files(product).items()}
    python_files = {f"{DRIVER}/{path}": text for path, text in hosted.driver.items()}
    packaging = packaging_files(product, hosted, c_files, variant, job.part, job.clock_ns)
    return Handover(product, hosted, wrapper | c_files | python_files | packaging)


def as_design(hosted: Hosted) -> RtlDesign:
    """For a simulator, which needs only the text."""
    sources = {path: content for path, content in hosted.sources.items() if path.endswith(".v")}
    modules = {
        path: RtlModule(path, text.decode(errors="replace"), "function", {}) for path, text in sources.items()
    }
    return RtlDesign(hosted.module, modules, (), 0)


def simulate(handover: Handover, cycles: int, *, is_foreign: bool) -> tuple[Simulated, Timings | None]:
    """The exported files themselves. Only another tool's Verilog may be more than the simulator takes."""
    hosted = handover.hosted
    data = {path.partition("/")[2]: each for path, each in hosted.sources.items() if not path.endswith(".v")}
    try:
        timings = time_commands(as_design(hosted), handover.product, cycles, data)
    except ModelError as error:
        if not is_foreign:
            raise
        return Simulated(0, f"{simulator_version()} cannot build it: {error}"), None
    return Simulated(timings.requests, simulator_version()), timings
