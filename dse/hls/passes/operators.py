"""Rewrites what has no gate of its own: cheap products, quotients and variable shifts."""

from __future__ import annotations

from dse.hls.ir.regions import Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.values import Facts, Node
from dse.hls.passes.enables import extract_enables
from dse.hls.technology import Technology

_FABRIC_OPERAND_BITS = 4
_BYTE_BITS = 8
_EXPANDED = ("mul", "div", "rem", "shlv", "shrv")


def expand_operators(module: Module, technology: Technology) -> None:
    for block in module.blocks():
        nodes = block.nodes()
        if any(node.op in _EXPANDED for node in nodes) or any(
            each.op == "select" for each in block.writes.values()
        ):
            expander = _Expander(nodes, technology)
            expander.rewrite(block)
            extract_enables(block, expander.builder)


def _signed_digits(value: int) -> list[tuple[int, int]]:
    """(position, +1 or -1) of the shortest way to write `value` with powers of two."""
    digits, position = [], 0
    while value:
        if value & 1:
            digit = 2 - (value & 3)
            digits.append((position, digit))
            value -= digit
        value, position = value >> 1, position + 1
    return digits


def _unwrapped(node: Node) -> Node:
    return _unwrapped(node.args[0]) if node.op == "wrap" else node


class _Expander(Rewriter):
    def __init__(self, nodes: list[Node], technology: Technology) -> None:
        super().__init__()
        self._technology = technology
        self._summed: set[Node] = set()
        """The products that an adder follows. It can join the DSP of only one of its two terms."""
        for node in nodes:
            if node.op in ("add", "sub"):
                self._summed.update([term for term in map(_unwrapped, node.args) if term.op == "mul"][-1:])

    def visit(self, node: Node) -> Node:
        if node.op not in _EXPANDED or not node.live:
            return super().visit(node)
        a, b = self.new_args(node)
        if node.op == "mul":
            return self._product(a, b, node)
        if node.op in ("div", "rem"):
            return self.builder.assume(self._divide(a, b, node.op), node.facts)
        shift = self.builder.shl if node.op == "shlv" else self.builder.shr
        for bit in range(b.facts.width):
            a = self.builder.select(self.builder.bit(b, bit), shift(a, 1 << bit), a)
        return a

    def _product(self, a: Node, b: Node, original: Node | None = None) -> Node:
        builder, choice = self.builder, original.attr if original else None
        product = builder.mul(a, b, choice)
        if product.op != "mul" or (choice and choice.implementation != "fabric"):
            return product
        a, b = product.args
        width = original.width if original else product.facts.width
        narrow, wide = sorted(min(each.facts.width, width) for each in (a, b))
        # Vitis HLS gives a product of bytes a DSP only where the DSP's adder is used too.
        is_small = narrow <= _FABRIC_OPERAND_BITS or width <= _BYTE_BITS
        is_small |= wide <= _BYTE_BITS and original not in self._summed
        if b.op == "const":
            digits = _signed_digits(b.attr)
            if not (choice or is_small or sum(position < width for position, _ in digits) <= 2):
                return product
            terms = [(builder.shl(a, position), sign) for position, sign in digits]
        elif choice or is_small:
            a, b = (a, b) if b.facts.width <= a.facts.width else (b, a)
            top = b.facts.width - 1
            terms = [
                (
                    builder.shl(builder.select(builder.bit(b, bit), a, builder.false), bit),
                    -1 if b.signed and bit == top else 1,
                )
                for bit in range(top + 1)
            ]
        else:
            return product
        added, taken = (
            [term for term, sign in terms if sign == wanted] or [builder.false] for wanted in (1, -1)
        )
        return builder.assume(
            builder.sub(builder.tree(builder.add, added), builder.tree(builder.add, taken)), product.facts
        )

    def _divide(self, a: Node, b: Node, op: str) -> Node:
        builder = self.builder
        negative = [builder.lt(each, builder.false) for each in (a, b)]
        magnitudes = [
            builder.wrap(
                builder.select(sign, builder.sub(builder.false, each), each), each.facts.width, False
            )
            for each, sign in zip((a, b), negative, strict=True)
        ]
        result = self._divide_unsigned(magnitudes[0], magnitudes[1], op)
        flipped = builder.xor(*negative) if op == "div" else negative[0]
        return builder.select(flipped, builder.sub(builder.false, result), result)

    def _divide_unsigned(self, a: Node, b: Node, op: str) -> Node:
        builder = self.builder
        plain = builder.div(a, b) if op == "div" else builder.rem(a, b)
        if plain.op != op or b.op != "const":
            return plain
        divisor, most = b.attr, a.facts.hi
        if a.facts.width <= self._technology.lut_inputs:
            return builder.choose(
                a, most + 1, lambda at: builder.const(at // divisor if op == "div" else at % divisor)
            )
        shift = next(bits for bits in range(200) if most * (-(1 << bits) % divisor) < 1 << bits)
        reciprocal = -(-(1 << shift) // divisor)
        if (most * reciprocal).bit_length() > 64:
            return plain
        quotient = builder.shr(self._product(a, builder.const(reciprocal)), shift)
        if op == "div":
            return quotient
        return builder.assume(builder.sub(a, self._product(quotient, b)), Facts.of(0, divisor - 1))
