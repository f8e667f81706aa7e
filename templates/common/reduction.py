"""The constants of reduction.j2."""


def word_bits(q: int) -> int:
    """The width of a signed coefficient that is left to grow, up to more than 8 q in size."""
    return q.bit_length() + 4


def proth_form(q: int) -> tuple[int, int]:
    """The odd k and the m of q = k 2^m + 1."""
    m = ((q - 1) & (1 - q)).bit_length() - 1
    return q >> m, m


def reduction_radix(method: str, q: int) -> int:
    """The R by which a reduction divides. A step of K-RED multiplies by k, which is -1 / 2^m."""
    return {"montgomery": 2 ** word_bits(q), "k_red": 4 ** proth_form(q)[1], "barrett": 1}[method]


def barrett_constants(q: int, limit: int) -> tuple[int, int, int]:
    """The low bits to drop, a multiplier and a shift. Each errs by at most 1/8 in a / q, for |a| <= limit."""
    dropped = q.bit_length() - 4
    scale = 2**dropped
    while 8 * limit * abs(round(scale / q) * q - scale) > scale * q:
        scale *= 2
    return dropped, round(scale / q), scale.bit_length() - 1 - dropped


def shifts_and_adds(name: str, constant: int) -> str:
    """`name` times a positive constant, as a C expression with the fewest powers of two."""
    binary = [1 << bit for bit in range(constant.bit_length()) if constant >> bit & 1]
    signed, rest = [], constant
    while rest:
        low = rest & -rest
        signed.append(-low if rest & 2 * low else low)
        rest -= signed[-1]
    terms = [
        f"{'-' if power < 0 else '+'} {name}" + (f" * {abs(power)}" if abs(power) > 1 else "")
        for power in reversed(min(binary, signed, key=len))
    ]
    return " ".join(terms).removeprefix("+ ")
