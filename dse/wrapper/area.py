"""What the wrapper and its two memories add to a core, before anything is mapped."""

from __future__ import annotations

from dse.kernel import Kernel
from dse.measurements import Resources
from dse.parts import Part
from dse.wrapper.interface import memory_depths, stream_bytes, word_bytes

_BLOCK_SHAPES = ((512, 4), (1024, 2), (2048, 1))
"""The words and the bytes of a block RAM of 18 Kb."""


def with_wrapper(core: Resources, kernel: Kernel, part: Part) -> Resources:
    """The logic's terms are fitted to Yosys, which tests/slow/wrapper.py checks. What is unknown stays so."""
    assert kernel.service
    word, beat, streams = word_bytes(kernel), stream_bytes(kernel), kernel.service.streams
    own = {
        "lut": (155 if part.is_amd else 250) + 14 * beat + 22 * streams,
        "ff": 207 + 8 * word + 9 * beat + 12 * streams,
        "bram_18k": 0,
    }
    for depth in memory_depths(kernel).values():
        shapes = ((-(-depth // words), -(-word // size)) for words, size in _BLOCK_SHAPES)
        blocks, rows = min((rows * columns, rows) for rows, columns in shapes)
        own["bram_18k"] += blocks
        own["lut"] += 8 * word * (-(-(rows - 1) // 3) if part.is_amd else rows - 1)
    return Resources(**{name: None if count is None else count + own.get(name, 0) for name, count in core})
