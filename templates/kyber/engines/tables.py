"""The constants of the engines' arithmetic."""

from functools import cache

_K_RED_FACTOR = 169
"""What two steps of K-RED multiply by."""


def _zeta(q, root, index):
    return pow(root, int(f"{index:07b}"[::-1], 2), q)


def _centred(value, q):
    return (value + q // 2) % q - q // 2


def twiddle_table(q, root, with_inverse):
    """The forward NTT's 128, then the inverse's, halved and in the order of its bit-reversed blocks."""
    factors = [_zeta(q, root, index) for index in range(128)]
    for index in range(128 * with_inverse):
        below = f"{index:b}"[1:]
        factors.append(pow(2 * _zeta(q, root, int("1" + below[::-1], 2)), -1, q))
    return [_centred(factor * pow(_K_RED_FACTOR, -1, q), q) for factor in factors]


def modulus_table(q, root):
    """The constants of the 128 moduli x^2 - gamma."""
    scale = root * pow(_K_RED_FACTOR, -1, q)
    return [_centred(_zeta(q, root, index) ** 2 * scale, q) for index in range(128)]


def residue_table(q, shift, signed, least):
    """Each 6-bit digit times 2^shift, as its residue from `least` up."""
    digits = [digit - 64 if signed and digit >= 32 else digit for digit in range(64)]
    return [((digit << shift) - least) % q + least for digit in digits]


@cache
def fraction_constants(q, widths, bound):
    """The least shift, and a multiplier near 2^shift / q, that compress every |x| <= bound to all widths."""
    for shift in range(30, 48):
        multiplier = ((1 << shift) + q // 2) // q
        # The error grows with x, so the first and last q values are the worst of each residue.
        if all(
            (x * multiplier + (1 << shift - bits - 1)) >> shift - bits == ((x << bits) + q // 2) // q
            for bits in widths
            for x in (*range(-bound, q - bound), *range(bound - q, bound + 1))
        ):
            return multiplier, shift
    raise ValueError(f"no multiplier compresses to {widths} bits exactly")
