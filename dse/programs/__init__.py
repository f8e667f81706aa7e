"""Programs on the library of units, and their scheduler. docs/units.md explains both."""

from dse.programs.codings import REJECTED, Coding
from dse.programs.core import Core
from dse.programs.hashing import Ending
from dse.programs.program import Poly, Program, Sum, by_name, one_behind
from dse.programs.ring import Ring
from dse.programs.shape import Shape
from dse.programs.units.ports import Bytes, Message
from dse.programs.units.sponge import SHA3_256, SHA3_512, SHAKE128, SHAKE256

__all__ = [
    "REJECTED",
    "SHA3_256",
    "SHA3_512",
    "SHAKE128",
    "SHAKE256",
    "Bytes",
    "Coding",
    "Core",
    "Ending",
    "Message",
    "Poly",
    "Program",
    "Ring",
    "Shape",
    "Sum",
    "by_name",
    "one_behind",
]
