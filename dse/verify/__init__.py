"""Known answers, the test bench and C simulation."""

from dse.verify.full import FullCheck, verify_variant
from dse.verify.gate import run_gate
from dse.verify.kernels import build_kernel
from dse.verify.oracles.context import WrongBaseline
from dse.verify.vector_files import VectorFile, read_vectors
from dse.verify.verdict import Verdict

__all__ = [
    "FullCheck",
    "VectorFile",
    "Verdict",
    "WrongBaseline",
    "build_kernel",
    "read_vectors",
    "run_gate",
    "verify_variant",
]
