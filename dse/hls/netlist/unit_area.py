"""What Yosys makes of each leaf module."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from dse.hls.ir.products import Operand, output_stages
from dse.hls.ir.storage import Bank
from dse.hls.target import Target

_BRAM_SHAPES = ((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1))
_URAM_SHAPE = (4096, 72)
_DSP_MIN_PRODUCT = 9


@dataclass(frozen=True)
class Area:
    lut: float = 0
    ff: float = 0
    dsp: int = 0
    bram_18k: int = 0
    uram: int = 0

    def __add__(self, other: Area) -> Area:
        return Area(
            self.lut + other.lut,
            self.ff + other.ff,
            self.dsp + other.dsp,
            self.bram_18k + other.bram_18k,
            self.uram + other.uram,
        )


def _ceil(count: int, size: int) -> int:
    return -(-count // size)


def memory(bank: Bank, words: tuple[int, ...], target: Target) -> Area:
    width, depth = bank.memory.lanes * bank.memory.width, bank.memory.depth
    readers = len(bank.reading)
    if words:  # A bit that is the same in every word is not stored.
        width = (reduce(or_, words) & ~reduce(and_, words)).bit_count()
    groups, bits = (bank.memory.lanes, bank.memory.width) if bank.masked else (1, width)
    if bank.style == "ultra":
        return Area(uram=_ceil(depth, _URAM_SHAPE[0]) * _ceil(width, _URAM_SHAPE[1]))
    if bank.style == "block":
        simple = readers == 1 and len(bank.writing) <= 1 and not bank.reading & bank.writing
        count, rows = min(
            (
                _ceil(depth, deep)
                * _ceil(groups * (_ceil(bits, min(wide, 9)) * min(wide, 9) if groups > 1 else bits), wide),
                _ceil(depth, deep),
            )
            for deep, wide in _BRAM_SHAPES[0 if simple else 1 :]
        )
        return Area(len(bank.writing) + readers * width * _ceil(rows - 1, 3), bram_18k=count)
    rows = _ceil(depth, 64)
    if words:
        return Area(readers * width * rows, readers * width)
    per_cell, luts = (
        ((14, 8) if depth <= 32 else (7, 8))
        if target.family == "xcup"
        else ((6, 4) if depth <= 32 else (3, 4))
    )
    cells = readers * rows * groups * _ceil(bits, per_cell)
    return Area(cells * luts + rows + readers * width * _ceil(rows - 1, 3), readers * width)


def multiplier(
    a: Operand,
    b: Operand,
    width: int,
    latency: int,
    partials: list[tuple[tuple[int, int], ...]],
    target: Target,
) -> Area:
    kept = [min(x[1] + y[1] + 2, width - x[0] - y[0]) for x, y in partials]
    dsp = sum(bits >= _DSP_MIN_PRODUCT for bits in kept)
    lut = sum(bits * bits / 2 for bits in kept if bits < _DSP_MIN_PRODUCT)
    lut += sum(width - x[0] - y[0] for x, y in partials[1:])
    ff = (a.width + b.width) * (latency >= 2) + sum(kept) * (latency >= 3) + width * output_stages(latency)
    # Yosys packs registers into a 7-series DSP only.
    return Area(lut, ff if target.family == "xcup" else width * (len(partials) > 1 and latency > 0), dsp)


def divider(dividend: int, divisor: int) -> Area:
    return Area(dividend * (2 * divisor + 3), dividend * (2 * divisor + 3))
