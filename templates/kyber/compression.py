"""The constants that let compression multiply where the specification divides."""

from functools import cache


@cache
def compression_constants(q, bits):
    """The least shift, and its multiplier, that give round(2^bits x / q) for every |x| < 2 q."""
    for shift in range(1, 32):
        multiplier = ((1 << bits + shift) + q // 2) // q
        if all(
            (x * multiplier + (1 << shift - 1)) >> shift == ((x << bits) + q // 2) // q
            for x in range(1 - 2 * q, 2 * q)
        ):
            return multiplier, shift
    raise ValueError(f"no multiplier compresses to {bits} bits exactly")


@cache
def fraction_constants(q, bound, *widths):
    """The least shift, and a multiplier near 2^shift / q, that compress |x| <= bound to each width."""
    for shift in range(24, 48):
        multiplier = ((1 << shift) + q // 2) // q
        # The error grows with x, so the first and last q values are the worst of each residue.
        if all(
            (x * multiplier + (1 << shift - bits - 1)) >> shift - bits == ((x << bits) + q // 2) // q
            for bits in widths
            for x in (*range(-bound, q - bound), *range(bound - q, bound + 1))
        ):
            return multiplier, shift
    raise ValueError(f"no multiplier compresses to {widths} bits exactly")
