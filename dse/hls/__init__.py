"""A small HLS compiler from C to Verilog. It imports nothing else of `dse`."""
