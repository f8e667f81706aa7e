"""The Tcl that takes a folder of Verilog through Vivado, out of context."""

from __future__ import annotations

from dse.backends.vitis import tcl
from dse.backends.vitis.failures import UNREAD_MEMORY_FILE
from dse.parts import Part
from dse.stages import Stage

SCRIPT = "vivado.tcl"
OUTPUT = "vivado_work"


def _reports(stage: Stage) -> str:
    return f"""\
report_utilization -file {stage}_utilization.rpt
report_utilization -hierarchical -file {stage}_hierarchy.rpt
report_timing_summary -file {stage}_timing.rpt
"""


def vivado_script(
    top: str, part: Part, clock_ns: float, stage: Stage, rtl_folder: str = "rtl", clock: str = "ap_clk"
) -> str:
    """It needs no other file than the RTL's, whose folder is relative to the script's.

    An export keeps a test bench, `<top>_tb.v`, beside the RTL, and that is left out.
    """
    routing = f"\nopt_design\nplace_design\nphys_opt_design\nroute_design\n{_reports('route')}"
    return f"""\
# vivado -mode batch -source {SCRIPT} [-tclargs RTL_FOLDER]
{tcl.GO_TO_SCRIPT}
set rtl [file normalize [expr {{$argc > 0 ? [lindex $argv 0] : "{rtl_folder}"}}]]
if {{[file exists {OUTPUT}/clock.xdc]}} {{ file delete -force {OUTPUT} }}
file mkdir {OUTPUT}
cd {OUTPUT}

# ROMs name their contents relative to the working folder. Without them Vivado would only warn.
foreach path [glob -types f -directory $rtl *] {{ file copy -force $path . }}
set_msg_config -id {{{UNREAD_MEMORY_FILE}}} -new_severity ERROR

create_project -in_memory -part {tcl.word(part.name)}
read_verilog [lsearch -all -inline -not -exact [lsort [glob *.v]] {tcl.word(f"{top}_tb.v")}]
foreach core [lsort [glob -nocomplain *_ip.tcl]] {{ source $core }}
set constraints [open clock.xdc w]
puts $constraints {{create_clock -name {clock} -period {tcl.period(clock_ns)} [get_ports {clock}]}}
close $constraints
read_xdc -mode out_of_context clock.xdc

synth_design -mode out_of_context -top {tcl.word(top)} -part {tcl.word(part.name)}
{_reports("netlist")}{routing if stage == "route" else ""}exit
"""
