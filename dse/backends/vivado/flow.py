"""Runs generated RTL through Vivado. The IP packager, with its date bug, is never involved."""

from __future__ import annotations

from collections.abc import Mapping

from dse.backends.vitis.discovery import require_vivado
from dse.backends.vitis.runs import Outcome, Run, Workspace, perform
from dse.backends.vitis.settings import VitisSettings
from dse.backends.vivado.script import OUTPUT, SCRIPT, vivado_script
from dse.measurements import Resources, StageResult
from dse.parts import Part
from dse.reports.stages import implementation_result
from dse.stages import Stage

_KEEP = (f"{OUTPUT}/*.rpt",)


def run_vivado(
    files: Mapping[str, str | bytes],
    top: str,
    part: Part,
    clock_ns: float,
    stage: Stage,
    settings: VitisSettings | None = None,
    *,
    reuse: bool = True,
    clock: str = "ap_clk",
) -> StageResult:
    """The `netlist` or `route` result, which has no cycles. `files` are the Verilog and its data, by name."""
    if stage not in ("netlist", "route"):
        raise ValueError(f"Vivado has no {stage} stage")
    tool = require_vivado(settings or VitisSettings(), stage)

    def complete(resources: Resources) -> Resources:
        """Vivado prints no URAM row for a part that has none."""
        return resources if part.uram else resources.model_copy(update={"uram": resources.uram or 0})

    def read(workspace: Workspace) -> Outcome:
        reports = [workspace.report(f"{OUTPUT}/{stage}_{name}.rpt") for name in ("utilization", "timing")]
        reports += workspace.extras(f"{OUTPUT}/{stage}_hierarchy.rpt")
        result = implementation_result(stage, reports, tool.version)
        untimed = "Vivado timed no path from register to register, so the clock achieved is unknown"
        update = {
            "resources": complete(result.resources),
            "modules": tuple(
                m.model_copy(update={"resources": complete(m.resources)}) for m in result.modules
            ),
            "warnings": () if result.achieved_clock_ns else (untimed,),
        }
        return Outcome(result=result.model_copy(update=update))

    inputs = {f"rtl/{name.removeprefix('rtl/')}": content for name, content in files.items()}
    inputs[SCRIPT] = vivado_script(top, part, clock_ns, stage, clock=clock)
    return perform(Run(tool, stage, top, inputs, SCRIPT, "vivado_timeout_s", _KEEP), read, reuse=reuse).result
