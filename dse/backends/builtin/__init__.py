"""The licence-free flow: the built-in compiler, a Verilog simulator and Yosys."""
