"""What a module is specialized by: its arguments' layout, aliasing, constants and ranges."""

from __future__ import annotations

from typing import Any, NamedTuple

from dse.hls.ir.storage import Ports, Split
from dse.hls.ir.values import Facts


class View(NamedTuple):
    """One of the caller's arrays. Aliased arguments have the same view."""

    declared: Facts
    stored: Facts
    dims: tuple[int, ...]
    layout: tuple[Split, ...] | None
    """None for registers."""
    ports: Ports | None
    small: bool
    unsized: bool
    may_be_copied: bool = False


class Number(NamedTuple):
    """`stride * input + offset`. A stride of 0 is a constant, and needs no input."""

    stride: int
    offset: int
    facts: Facts
    """Of the input."""


class Member(NamedTuple):
    """One integer member of what a pointer argument points at."""

    view: int
    indices: tuple[Number, ...]


Windows = tuple[tuple[int, Any], ...]
"""The position and the true C type of each pointer that sees its array as another type. Their offsets in
bytes are further arguments, after the function's own."""


class Signature(NamedTuple):
    views: tuple[View, ...]
    arguments: tuple[Number | tuple[Member, ...], ...]
    windows: Windows = ()
