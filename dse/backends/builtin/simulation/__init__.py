"""Stage `cosim`: the compiler's Verilog, simulated on known answers."""

from dse.backends.builtin.simulation.building import ModelError
from dse.backends.builtin.simulation.run import simulate, simulate_once, simulator_version
from dse.backends.builtin.simulation.testbench import testbench_files

__all__ = ["ModelError", "simulate", "simulate_once", "simulator_version", "testbench_files"]
