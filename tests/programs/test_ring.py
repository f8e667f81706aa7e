"""A ring's constants against their definitions, and the bounds of its C."""

import ctypes
import random

import pytest

from tests.programs.tiny import DILITHIUM, KYBER, SABER, rendered
from tests.templates.harness import library, source_of

each_ring = pytest.mark.parametrize("ring", [KYBER, DILITHIUM, SABER], ids=lambda ring: str(ring.q))
_SWEEP = """
/* The largest product in size, or -1 if a residue is wrong. */
int64_t largest_product(int64_t a_limit, int64_t a_step, const int32_t *b, int count, int64_t gain)
{
    int64_t most = 0;
    for (int64_t size = a_limit; size >= 0; size -= a_step)
        for (int i = 0; i < 2 * count; i++) {
            const int64_t a = i & 1 ? -size : size - 1, r = multiply(a, b[i / 2]);
            if ((a * b[i / 2] % PRIME * gain - r) % PRIME) return -1;
            most = r > most ? r : -r > most ? -r : most;
        }
    return most;
}

int is_shortened(int64_t limit, int64_t step, int64_t half)
{
    for (int64_t size = limit; size >= 0; size -= step)
        for (int i = 0; i < 2; i++) {
            const int64_t a = i ? -size : size - 1, r = shortened(a), whole = positive(r);
            if (r < -half || r >= half || (a - whole) % PRIME || whole < 0 || whole >= PRIME) return 0;
        }
    return 1;
}
"""


def unscaled(ring, factors):
    return [each * ring.multiple**2 % ring.q for each in factors]


def test_the_roots_are_those_of_fips_203_and_204():
    assert (KYBER.root, DILITHIUM.root) == (17, 1753)
    assert unscaled(KYBER, KYBER.moduli()[:4]) == [17, 3329 - 17, 2761, 3329 - 2761]


@each_ring
def test_the_forward_layers_evaluate_at_each_modulus_and_the_inverse_ones_undo_them(ring):
    q, half, draw = ring.q, ring.elements // 2, random.Random(0)
    values = given = [draw.randrange(q) for _ in range(ring.elements)]
    for layer in range(ring.layers):
        terms = zip(values[:half], values[half:], unscaled(ring, ring.forward(layer)), strict=True)
        values = [(x + sign * y * w) % q for x, y, w in terms for sign in (1, -1)]
    for gamma, value in list(zip(unscaled(ring, ring.moduli()), values, strict=True))[::7]:
        assert value == sum(each * pow(gamma, at, q) for at, each in enumerate(given)) % q
    for layer in range(ring.layers):
        terms = list(zip(values[::2], values[1::2], unscaled(ring, ring.inverse(layer)), strict=True))
        values = [(x + sign * y * w) % q for sign in (1, -1) for x, y, w in terms]
    assert [x * w % q for x, w in zip(values, unscaled(ring, ring.untwist(0)), strict=True)] == given


@each_ring
def test_a_shortened_coefficient_plus_any_product_can_be_stored_and_shortened_again(ring, tmp_path):
    """Kyber's ring is tried whole, and the others from their ends inwards, in steps."""
    c = library(source_of(rendered(lambda _: None, ring)) + _SWEEP, tmp_path / "ring.so", flags=("-O1",))
    c.largest_product.restype = wide = ctypes.c_int64
    half, limit = 1 << ring.q_bits - 1, 1 << ring.bits - 1
    # A factor is a twiddle, a product, or a canonical coefficient, which has `q_bits` bits.
    step = 1 if ring is KYBER else 32771
    factors = [*range(2 * half - 1, 0, -step), *range(-2 * half + 1, 1, step)]
    array = (ctypes.c_int32 * len(factors))(*factors)
    gain = wide(ring.multiple**2 % ring.q)
    most = c.largest_product(wide(limit), wide(step), array, len(factors), gain)
    assert ring.q // 2 <= most <= ring.q and half + most <= limit
    assert c.is_shortened(wide(half + most), wide(1 if ring is KYBER else 7), wide(half))
