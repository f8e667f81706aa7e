"""The AXI-Lite registers of the wrapper around a core of commands (docs/core.md)."""

from __future__ import annotations

from typing import NamedTuple

ADDRESS_BITS = 5


class Field(NamedTuple):
    name: str
    lowest: int
    bits: int
    description: str

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1 << self.lowest

    def of(self, word: int) -> int:
        return (word & self.mask) >> self.lowest


class Register(NamedTuple):
    name: str
    offset: int
    access: str
    description: str
    fields: tuple[Field, ...] = ()
    """Without any, it is one number."""


CODE = Field("CODE", 0, 8, "The command's code.")
LEVEL = Field("LEVEL", 8, 8, "NIST's security category.")
HAS_PACKET = Field("HAS_PACKET", 16, 1, "A packet follows. Without one, the request's length is 0.")
BUSY = Field("BUSY", 0, 1, "A request, or the wipe after a reset, has not ended.")
ANSWERED = Field("ANSWERED", 1, 1, "The last request has its status, and its response may be taken.")
RECEIVING = Field("RECEIVING", 2, 1, "The request's packet has not ended.")
SENDING = Field("SENDING", 3, 1, "The response has not all been taken.")
RESULT = Field("RESULT", 8, 8, "The last request's status.")
HELD = Field("HELD", 16, 8, "The keys that the core holds.")
INTERRUPT = Field("INTERRUPT", 0, 1, "The interrupt for an answered request.")

ID = Register("ID", 0x00, "read", "A signature of the core's source.")
COMMAND = Register(
    "COMMAND",
    0x04,
    "write",
    "Starts a request. While BUSY, the write gets SLVERR and does nothing.",
    (CODE, LEVEL, HAS_PACKET),
)
STATUS = Register(
    "STATUS", 0x08, "read", "The state of the core.", (BUSY, ANSWERED, RECEIVING, SENDING, RESULT, HELD)
)
RESPONSE_BYTES = Register("RESPONSE_BYTES", 0x0C, "read", "The length of the last request's response.")
CYCLES = Register("CYCLES", 0x10, "read", "The core's cycles for the last request, all its parts together.")
INTERRUPT_ENABLE = Register(
    "INTERRUPT_ENABLE", 0x14, "read, write", "Lets INTERRUPT_STATUS drive the port `interrupt`.", (INTERRUPT,)
)
INTERRUPT_STATUS = Register(
    "INTERRUPT_STATUS", 0x18, "read, write", "Set with ANSWERED, and cleared by writing 1.", (INTERRUPT,)
)
REGISTERS = (ID, COMMAND, STATUS, RESPONSE_BYTES, CYCLES, INTERRUPT_ENABLE, INTERRUPT_STATUS)
