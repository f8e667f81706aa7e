"""Arguments' values as bytes and as integers."""

from __future__ import annotations

from collections.abc import Iterable

from dse.kernel import Argument, Case

Given = bytes | bytearray | int | Iterable[int]


def type_range(argument: Argument) -> tuple[int, int]:
    count = 1 << 8 * argument.element_bytes
    return (0, count - 1) if argument.ctype.startswith("u") else (-count // 2, count // 2 - 1)


def encode(argument: Argument, value: Given) -> bytes:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    elements = list(value) if isinstance(value, Iterable) else [value]
    lowest, highest = type_range(argument)
    for element in elements:
        if isinstance(element, str) or element != int(element):
            raise ValueError(f"{element!r} is not an integer, which {argument.name} needs")
        if not lowest <= element <= highest:
            raise ValueError(f"{element} does not fit {argument.name}, of type {argument.ctype}")
    return b"".join(
        int(element).to_bytes(argument.element_bytes, "little", signed=lowest < 0) for element in elements
    )


def decode(argument: Argument, content: bytes) -> int | list[int]:
    width, signed = argument.element_bytes, not argument.ctype.startswith("u")
    elements = [
        int.from_bytes(content[start : start + width], "little", signed=signed)
        for start in range(0, argument.size_bytes, width)
    ]
    return elements if argument.length else elements[0]


def fits(arguments: Iterable[Argument], case: Case) -> bool:
    return all(len(case.inputs.get(argument.name, b"")) <= argument.size_bytes for argument in arguments)


def flipped(content: bytes, offset: int, mask: int) -> bytes:
    altered = bytearray(content)
    altered[offset] ^= mask
    return bytes(altered)
