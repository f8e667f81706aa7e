"""Known answers, the test bench and C simulation."""

from dse.designs import render as build_kernel

__all__ = ["build_kernel"]
