"""Verilog names: those of the C where they can be, and never a keyword of Verilog, SystemVerilog or C++."""

from __future__ import annotations

import re
from functools import lru_cache

_KEYWORDS = """
abort accept_on alias alignas alignof always always_comb always_ff always_latch and and_eq asm assert assign
assume automatic before begin bind bins binsof bit bit_vector bitand bitor bool buf bufif0 bufif1 byte casex
casez catch cdecl cell chandle checker class clocking cmos compl complex concept config const_cast
const_iterator constexpr constraint context cover covergroup coverpoint cross deassign decltype defparam
delete deque design disable dist dynamic_cast edge end endcase endchecker endclass endclocking endconfig
endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram endproperty
endsequence endspecify endtable endtask event eventually expect explicit export extends false far final
first_match force foreach forever fork forkjoin friend function generate genvar global highz0 highz1 huge
iff ifnone ignore_bins illegal_bins implements implies import incdir include initial inout input inside
instance integer interconnect interface interrupt intersect iterator join join_any join_none large let
liblist library list local localparam logic longint macromodule mailbox map matches medium modport module
multimap multiset mutable namespace nand near negedge nettype new nexttime nmos noexcept nor noshowcancelled
not not_eq notif0 notif1 null nullptr operator or or_eq output override package packed parameter pascal pmos
posedge primitive priority priority_queue private process program property protected public pull0 pull1
pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure queue rand randc randcase randomize randsequence
rcmos real realtime ref reference reg reinterpret_cast reject_on release repeat requires rnmos rpmos rtran
rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sensitive
sequence set shortint shortreal showcancelled small soft solve specify specparam stack static_assert
static_cast std string strong strong0 strong1 super supply0 supply1 sync_accept_on sync_reject_on
synchronized table tagged task template this thread_local throughout throw time timeprecision timeunit tran
tranif0 tranif1 tri tri0 tri1 triand trior trireg true try type type_info typeid typename unique unique0
until until_with untyped use using uwire var vector vectored virtual wait wait_order wand weak weak0 weak1
wildcard wire with within wor wreal xnor xor xor_eq
"""
_TAKEN = frozenset(_KEYWORDS.split()) | {
    f"ap_{role}" for role in ("clk", "rst", "start", "done", "idle", "ready", "return")
}


@lru_cache(maxsize=4096)
def _legal(wanted: str) -> str:
    return re.sub(r"\W|_(?=_)", "", wanted, flags=re.ASCII)[:100] or "signal"


class Namespace:
    def __init__(self) -> None:
        self._used = set(_TAKEN)
        self._counts: dict[str, int] = {}

    def unique(self, wanted: str, suffixes: tuple[str, ...] = ("",)) -> str:
        """A name that is free with each of `suffixes`, all of which it takes."""
        name = stem = _legal(wanted)
        while not self._used.isdisjoint(taken := [name + each for each in suffixes]):
            count = self._counts[stem] = self._counts.get(stem, 0) + 1
            name = f"{stem.rstrip('_')}_{count}"
        self._used.update(taken)
        return name
