"""Stage `netlist`: the compiler's Verilog, mapped by Yosys, counted and timed."""

from dse.backends.builtin.mapping.summary import MappedDesign, map_design, mapper_version
from dse.backends.builtin.mapping.yosys import YosysError

__all__ = ["MappedDesign", "YosysError", "map_design", "mapper_version"]
