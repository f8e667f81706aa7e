"""The version that a row of the built-in flow carries. A row with another is stale.

Raise a number with any change to what it covers, and only then: tests/backends/builtin/test_version.py
fails where the output has changed and the number has not.
"""

SCHEDULE_VERSION = 5
"""Covers the Verilog, its cycles, and what the compiler refuses, warns of or finds wrong."""
ESTIMATE_VERSION = 3
"""Covers the resources and the clock of the stages `hls` and `netlist`."""

COMPILER_VERSION = f"builtin {SCHEDULE_VERSION}.{ESTIMATE_VERSION}"
