"""Turns a list of steps into the passes and the table of factors of ntt_2x2.j2."""

from collections.abc import Mapping, Sequence
from typing import Any

_Row = tuple[int, int, int, int]
_EVEN_BITS = 0x5555


def _reversed(value: int, bits: int) -> int:
    return sum((value >> bit & 1) << bits - 1 - bit for bit in range(bits))


class _Program:
    def __init__(self, ring: Mapping[str, int]):
        self.size, self.layers, self.q, self.root, self.radix = (
            ring[key] for key in ("size", "layers", "q", "root", "factor")
        )
        self.bits = self.size.bit_length() - 1
        self.spare_bits = self.bits - self.layers
        self.passes: list[dict[str, Any]] = []
        self.rows: list[_Row] = []
        self.starts: dict[tuple[_Row, ...], int] = {}
        self.mirrored = False

    def factor(self, value: int) -> int:
        return (value * self.radix + self.q // 2) % self.q - self.q // 2

    def add(self, mode: str, shift: int, rows: Sequence[_Row]) -> None:
        """A pass whose groups differ in bits `shift` + 1 and `shift`, and take each row equally long."""
        if tuple(rows) not in self.starts:
            self.starts[tuple(rows)] = len(self.rows)
            self.rows += rows
        first, second = (
            1 << (self.bits - 1 + self.spare_bits - bit if self.mirrored else bit)
            for bit in (shift + 1, shift)
        )
        crossed = bool(first & _EVEN_BITS)
        self.passes.append(
            {
                "mode": mode,
                "below": (1 << shift) - 1,
                "mirrored": int(self.mirrored),
                "even_bit": first if crossed else second,
                "odd_bit": second if crossed else first,
                "crossed": int(crossed),
                "row": self.starts[tuple(rows)],
                "hold": self.size // 4 // max(len(rows), 1) - 1,
            }
        )

    def transform(self, sign: int, negacyclic: bool) -> None:
        """Cooley and Tukey's layers, from natural order to bit-reversed order."""

        def twiddle(layer: int, block: int) -> int:
            exponent = _reversed(negacyclic << layer | block, self.layers)
            return self.factor(-pow(self.root, sign * exponent, self.q))

        for layer in range(0, self.layers - 1, 2):
            rows = [
                (
                    twiddle(layer + 1, 2 * block + 1),
                    twiddle(layer + 1, 2 * block),
                    *[twiddle(layer, block)] * 2,
                )
                for block in range(2**layer)
            ]
            self.add("TWO_LAYERS", self.bits - 2 - layer, rows)
        if self.layers % 2:
            last, one = self.layers - 1, self.factor(1)
            rows = [
                (twiddle(last, block + 1), twiddle(last, block), one, one) for block in range(0, 2**last, 2)
            ]
            self.add("ONE_LAYER", self.spare_bits, rows)
        self.mirrored = not self.mirrored

    def scale(self, constant: int, sign: int) -> None:
        quarter = 2**self.layers // 4
        rows = [
            tuple(
                self.factor(constant * pow(self.root, sign * (lane * quarter + i), self.q))
                for lane in range(4)
            )
            for i in range(quarter if sign else 1)
        ]
        self.add("SCALE", self.bits - 2, rows)


def program_2x2(
    ring: Mapping[str, int], steps: Sequence[Mapping[str, Any]]
) -> tuple[list[dict[str, Any]], list[_Row]]:
    """The passes, each with the number of its step, and the rows of factors.

    | Step's `do` | Does                                                                             |
    | `transform` | The transform by root^`sign`, which is cyclic unless `negacyclic`                |
    | `scale`     | Multiplies coefficient i by `constant`, and by root^(`sign` i) if it has a `sign` |
    | `multiply`  | Multiplies by factors that the caller supplies, and divides by the ring's factor |

    A step takes its input in natural order, from where the step before left it. One that is `fresh` takes a
    new polynomial, whose index i is at place i.
    """
    program = _Program(ring)
    for number, step in enumerate(steps):
        if step.get("fresh"):
            program.mirrored = False
        begun = len(program.passes)
        if step["do"] == "transform":
            program.transform(step.get("sign", 1), step.get("negacyclic", False))
        elif step["do"] == "scale":
            program.scale(step.get("constant", 1), step.get("sign", 0))
        elif step["do"] == "multiply":
            program.add("MULTIPLY", program.bits - 2, [])
        else:
            raise ValueError(f"a step does transform, scale or multiply, not {step['do']!r}")
        for each in program.passes[begun:]:
            each["step"] = number
    return program.passes, program.rows
