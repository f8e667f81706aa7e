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
