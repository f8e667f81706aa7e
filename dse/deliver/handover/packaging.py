"""The FuseSoC core file, and the script that packages the core for Vivado's catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import PurePosixPath

import yaml

from dse.backends.vitis import tcl
from dse.deliver.board.hosted import Hosted
from dse.deliver.handover.product import SUPPORT, Product
from dse.parts import Part
from dse.registers import REGISTERS
from dse.system.templating import template

_CONSTRAINTS = "axi/clock.xdc"


def _source(path: str) -> str | dict[str, object]:
    if path.endswith(".v"):
        return path
    if path.endswith("_ip.tcl"):
        return {path: {"file_type": "tclSource"}}
    # A ROM names its contents relative to the working folder.
    return {path: {"file_type": "user", "copyto": PurePosixPath(path).name}}


def _core_file(product: Product, hosted: Hosted, driver: Iterable[str], part: Part, summary: str) -> str:
    design = {"filesets": ["rtl"], "toplevel": hosted.module}
    filesets: dict[str, object] = {
        "rtl": {"file_type": "verilogSource-2005", "files": list(map(_source, sorted(hosted.sources)))},
        "driver": {
            "file_type": "cSource",
            "files": [{path: {"is_include_file": True}} if path.endswith(".h") else path for path in driver],
        },
    }
    lint = {"tool": "verilator", "verilator_options": ["-Wno-lint", "-Wno-TIMESCALEMOD", "--no-timing"]}
    targets = {
        "default": design | {"filesets": ["rtl", f"{product.name}_driver ? (driver)"]},
        "lint": design
        | {"description": "Elaborates it with Verilator", "flow": "lint", "flow_options": lint},
    }
    if part.is_amd:
        filesets["constraints"] = {"file_type": "xdc", "files": [_CONSTRAINTS]}
        targets["synth"] = design | {
            "description": "Synthesizes it with Vivado",
            "filesets": ["rtl", "constraints"],
            "default_tool": "vivado",
            "tools": {"vivado": {"part": part.name, "pnr": "none"}},
        }
    content = {
        "name": f"pqc-dse:cores:{product.name}:{version('pqc-dse')}",
        "description": summary,
        "filesets": filesets,
        "targets": targets,
    }
    return "CAPI=2:\n" + yaml.safe_dump(content, sort_keys=False)


def packaging_files(
    product: Product, hosted: Hosted, c_files: Iterable[str], variant: str, part: Part, clock_ns: float
) -> dict[str, str]:
    summary = f"{product.param_set} ({', '.join(product.service.operations)}), variant {variant}"
    files = {f"{product.name}.core": _core_file(product, hosted, c_files, part, summary)}
    if part.is_amd:
        files[_CONSTRAINTS] = f"create_clock -name aclk -period {tcl.period(clock_ns)} [get_ports aclk]\n"
        files["package.tcl"] = template(SUPPORT / "package.tcl.j2", tcl=tcl.word).render(
            name=product.name,
            summary=summary,
            module=hosted.module,
            sources=[path for path in sorted(hosted.sources) if not path.endswith(".tcl")],
            ip_scripts=[path for path in sorted(hosted.sources) if path.endswith("_ip.tcl")],
            part=part,
            registers=REGISTERS,
        )
    return files
