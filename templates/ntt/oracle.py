"""Each operation from its definition: sums of powers, and products of big integers. It has no butterfly."""

from operator import mul

SLOT_BYTES = 5
"""A sum of 1,024 products of 14 bits by 14 fits."""


def _points(ring):
    return 2**ring.layers


def _transform(a, ring, sign):
    """Entry k is the sum of a_i psi^(2 i k). Where it stops at pairs, each half of a pair has its own sum."""
    points, stride = _points(ring), ring.n // _points(ring)
    powers = [pow(ring.psi, 2 * sign * i, ring.q) for i in range(points)]
    repeated = powers * points
    return [
        sum(map(mul, a[part::stride], repeated[: k * points : k] if k else [1] * points)) % ring.q
        for k in range(points)
        for part in range(stride)
    ]


def _scale(a, ring, sign):
    stride = ring.n // _points(ring)
    return [each * pow(ring.psi, sign * (i // stride), ring.q) % ring.q for i, each in enumerate(a)]


def _inverse(a, ring):
    return [each * pow(_points(ring), -1, ring.q) % ring.q for each in _transform(a, ring, -1)]


def _pointwise(a, b, ring):
    if not ring.in_pairs:
        return [x * y % ring.q for x, y in zip(a, b, strict=True)]
    product = []
    for k in range(_points(ring)):
        (a0, a1), (b0, b1) = a[2 * k : 2 * k + 2], b[2 * k : 2 * k + 2]
        product += [a0 * b0 + a1 * b1 * pow(ring.psi, 2 * k + 1, ring.q), a0 * b1 + a1 * b0]
    return [each % ring.q for each in product]


def _product(a, b, ring):
    """By Kronecker substitution, with x^n = -1."""
    x, y = (
        int.from_bytes(b"".join(each.to_bytes(SLOT_BYTES, "little") for each in p), "little") for p in (a, b)
    )
    packed = (x * y).to_bytes(2 * ring.n * SLOT_BYTES, "little")
    whole = [int.from_bytes(packed[i : i + SLOT_BYTES], "little") for i in range(0, len(packed), SLOT_BYTES)]
    return [(whole[i] - whole[ring.n + i]) % ring.q for i in range(ring.n)]


_OPERATIONS = {
    "forward": lambda a, ring: _transform(a, ring, 1),
    "inverse": _inverse,
    "psi_scale": lambda a, ring: _scale(a, ring, 1),
    "psi_unscale": lambda a, ring: _scale(a, ring, -1),
    "pointwise": _pointwise,
    "mul": _product,
    "mul_transformed": lambda a, b, ring: _product(a, _scale(_inverse(b, ring), ring, -1), ring),
}


def compute(operation, inputs, context):
    ring, result = context.constants, []
    for start in range(0, ring.length, ring.n):
        operands = [list(inputs[name][start : start + ring.n]) for name in ("a", "b") if name in inputs]
        result += _OPERATIONS[operation](*operands, ring)
    return {"r": result, "return": 0}


def _case(operation, context, name, polynomial):
    names = ("a", "b") if operation in ("pointwise", "mul", "mul_transformed") else ("a",)
    inputs = dict.fromkeys(names, polynomial * context.constants.polynomials)
    return context.case(operation, name, inputs, {"r": compute(operation, inputs, context)["r"]}, 0)


def gate_cases(operation, context):
    ring = context.constants
    return [_case(operation, context, "every coefficient -1", [ring.q - 1] * ring.n)]


def full_cases(operation, context):
    """Results of 0 meet the edge of the last reduction, and a single term shows where each index goes."""
    n, q = context.constants.n, context.constants.q
    polynomials = {"0": [0] * n, "0 and -1 in turn": [0, q - 1] * (n // 2)}
    for power in (0, 1, n // 4, n // 2 + 1, n - 1):
        polynomials[f"-x^{power}"] = [0] * power + [q - 1] + [0] * (n - 1 - power)
    return [_case(operation, context, name, each) for name, each in polynomials.items()]
