"""The product by Kronecker substitution, which shares no loop with the C."""

SLOT_BYTES = 4
"""A sum of n products of 11 bits by 11 fits."""


def as_integer(coefficients, q):
    return int.from_bytes(
        b"".join((each % q).to_bytes(SLOT_BYTES, "little") for each in coefficients), "little"
    )


def compute(operation, inputs, context):
    n, q = context.constants.n, context.constants.q
    slot = 8 * SLOT_BYTES
    high, low = divmod(as_integer(inputs["a"], q) * as_integer(inputs["b"], q), 1 << slot * n)
    return {"r": [((high + low) >> slot * k) % q for k in range(n)], "return": 0}


def _case(operation, context, name, a, b):
    inputs = {"a": a, "b": b}
    return context.case(operation, name, inputs, {"r": compute(operation, inputs, context)["r"]}, 0)


def _minus_one(operation, context):
    return -1 if operation == "mul_ternary" else context.constants.q - 1


def gate_cases(operation, context):
    n, q = context.constants.n, context.constants.q
    return [
        _case(operation, context, "every coefficient -1", [q - 1] * n, [_minus_one(operation, context)] * n)
    ]


def full_cases(operation, context):
    """A single term of b shows each lane's place in the ring."""
    n, q = context.constants.n, context.constants.q
    a = [(7 * i + 1) % q for i in range(n)]
    return [
        _case(
            operation,
            context,
            f"b = -x^{power}",
            a,
            [0] * power + [_minus_one(operation, context)] + [0] * (n - 1 - power),
        )
        for power in (0, 1, n // 2, n // 2 + 1, n - 1)
    ]
