"""One module's timing graph: where paths start and end, and the delays between its nets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from dse.backends.builtin.mapping.netlist import Bit, Cell, Netlist
from dse.hls.cell_delays import CellDelays
from dse.hls.rtl import RtlModule


class Arc(NamedTuple):
    source: int
    target: int
    delay: float
    routed: bool
    """The source reaches this cell through general routing, not a dedicated wire."""
    levels: int


class End(NamedTuple):
    source: int
    setup: float
    routed: bool
    register: int | str
    """The net of a flip-flop's output, or the pin of a larger cell."""


def nets(*buses: Iterable[Bit]) -> list[int]:
    return [bit for bus in buses for bit in bus if isinstance(bit, int)]


Rules = Mapping[str, Callable[[Cell], None]]


class ModuleGraph(ABC):
    def __init__(self, module: RtlModule, netlist: Netlist, delays: CellDelays) -> None:
        self.net_count = netlist.net_count
        self.starts: dict[int, float] = {}
        self.arcs: list[Arc] = []
        self.ends: list[End] = []
        self.loads: list[int] = []
        """A net for each cell input that it drives."""
        self.places: dict[int, str] = {}
        """Names for the nets that start at a memory or in a DSP."""
        self._delays = delays
        self._driver = {net: cell.type for cell in netlist.cells for net in nets(*cell.outputs.values())}
        rules = self._rules(module, netlist)
        for cell in netlist.cells:
            rules[cell.type](cell)
            self.loads += nets(*cell.inputs.values())

    @abstractmethod
    def _rules(self, module: RtlModule, netlist: Netlist) -> Rules:
        """What adds each type of cell to the graph."""

    def _connect(self, sources: list[int], target: int, delay: float, routed: bool, levels: int = 1) -> None:
        self.arcs += [Arc(source, target, delay, routed, levels) for source in sources]

    def _new_net(self) -> int:
        self.net_count += 1
        return self.net_count - 1

    def _lut(self, cell: Cell) -> None:
        for output in nets(*cell.outputs.values()):
            self._connect(nets(*cell.inputs.values()), output, self._delays.lut, True)
