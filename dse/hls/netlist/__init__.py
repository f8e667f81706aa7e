"""The structural netlist, which both the area estimate and the Verilog read."""
