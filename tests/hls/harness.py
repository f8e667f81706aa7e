"""Compiles a snippet with every pass verified."""

from dse.hls import Target, compile_c
from dse.hls.ir.verify import verify

HEADERS = "#include <stdint.h>\n#include <string.h>\n"
"""Two lines, so a snippet that opens with a line break has its first line of code on line 4."""


def compiled(source, clock_ns=3.3, **target):
    return compile_c({"k.c": HEADERS + source}, "top", Target(clock_ns, **target), observer=verify)


def top_report(source, **options):
    return compiled(source, **options).module_reports()[0]


def only_loop(source, **options):
    (loop,) = top_report(source, **options)["loops"]
    return loop


def pragmas(*lines):
    return "".join(f"\n#pragma HLS {line}" for line in lines) + "\n"
