"""A small HLS compiler from C to Verilog. Of `dse`, it imports only the reader of C."""

from dse.csource.errors import CompileError
from dse.csource.reader.preprocess import Search
from dse.hls.compiler import compile_c
from dse.hls.design import Design
from dse.hls.target import Target

__all__ = ["CompileError", "Design", "Search", "Target", "compile_c"]
