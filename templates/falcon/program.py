"""Falcon's verification (version 1.2, algorithm 16) as a program on the library of units."""

from dse.programs import SHAKE256, Coding, Message, Ring, by_name

_KEY = Coding("KEY", 14, "-(int)field", fails="field >= PRIME", high_bit_first=True)
_POINT = Coding("POINT", 16, "residue(swapped(field))", "swapped(field) < 5 * PRIME", 61445 / 2**16)


def _verify(p, c):
    p.has_secrets = False
    pk = p.skip_header("pk", bytes([c.log_n]))
    nonce, compressed = p.skip_header("sig", bytes([0x30 + c.log_n])).cut(40)
    norm = Coding("NORM", 1, "0", adds="centred(x) * centred(x)", most=c.bound)

    minus_h = p.hold(p.ntt(p.decode("-h", _KEY, pk)))
    hashing = p.begin("HashToPoint(r, m)", SHAKE256).absorb_message(
        nonce, Message(c.max_message_bytes, False)
    )
    s2 = p.decode_compressed("s2", compressed, "siglen", c.padded_bytes)
    p.encode("The norm of s2", norm, s2)
    product = p.dot("-s2 h", [minus_h], [p.ntt(s2)])
    s1 = p.inverse_ntt("s1 = c - s2 h", product, p.sample_next("c", _POINT, hashing, None))
    p.encode("The norm of s1", norm, s1)


def falcon_programs(n):
    return Ring(12289, n), by_name(_verify)
