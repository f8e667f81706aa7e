"""Saber as programs on the library of units.

Its moduli are powers of two, which have no NTT. So products are made modulo a prime that holds them whole:
no coefficient of A s passes 3 * 2^22 in size.
"""

from dse.programs import SHA3_256, SHA3_512, SHAKE128, Coding, Ending, Ring, by_name

_PRIME = 2**25 - 2**14 + 1
_Q_POLY, _P_POLY = 416, 320
_MATRIX, _VECTOR = (
    Coding("MATRIX", 13, "low_bits(field, 13)", value_bits=13),
    Coding("VECTOR", 10, "low_bits(field, 10)", value_bits=10),
)
_ROUNDED = Coding("ROUNDED", 10, "(x + 4) >> 3")


def _stream(p, names, coding, seed):
    hashing = p.begin("SHAKE128", SHAKE128)
    return [p.sample_next(name, coding, hashing, None if i else Ending(seed)) for i, name in enumerate(names)]


def _secret(p, c, name, seed):
    return _stream(
        p,
        [f"{name}[{i}]" for i in range(c.rank)],
        Coding("CBD", 2 * c.eta, f"cbd_{c.eta}(field)", value_bits=4),
        seed,
    )


def _matrix(p, c, seed):
    entries = _stream(p, [f"A[{i}][{j}]" for i in range(c.rank) for j in range(c.rank)], _MATRIX, seed)
    return [map(p.ntt, entries[i * c.rank :][: c.rank]) for i in range(c.rank)]


def _inner_product(p, name, secret, packed, hashing=None):
    return p.dot(
        name,
        secret,
        (p.ntt(p.decode(f"b[{i}]", _VECTOR, packed[i * _P_POLY :], hashing)) for i in range(len(secret))),
    )


def _secret_key(p, c):
    """s, pk, F(pk) and z."""
    return p.arguments["sk"].cut(c.q_vector_bytes, c.pk_bytes, 32)


def _keygen(p, c):
    coins, pk = p.arguments["coins"], p.arguments["pk"]
    sk_s, sk_pk, sk_hash, sk_z = _secret_key(p, c)
    s = []
    for noise, place in zip(_secret(p, c, "s", coins[32:64]), sk_s.split(c.rank), strict=True):
        p.encode(f"POLVECq2BS({noise.name})", Coding("SECRET", 13, "x"), noise, place)
        s.append(p.hold(p.ntt(noise)))
    seed = p.keep("seed_A", p.hash("seed_A", SHAKE128, coins[:32]), pk[-32:], sk_pk[-32:])
    p.copy("z", coins[64:], sk_z)
    totals, hashing = [None] * c.rank, p.begin("F(pk)", SHA3_256)
    for i, row in enumerate(_matrix(p, c, seed)):
        for j, entry in enumerate(row):
            totals[j] = p.multiply_add(f"b[{j}]: {entry.name} * {s[i].name}", totals[j], s[i], entry)
    for j, total in enumerate(totals):
        b, piece = p.inverse_ntt(f"b[{j}]", total), p.for_hash(_P_POLY)
        p.encode(f"Round(b[{j}])", _ROUNDED, b, pk[j * _P_POLY :], sk_pk[j * _P_POLY :], piece)
        hashing.absorb(piece)
    p.copy("F(pk)", hashing.digest(32, Ending(seed)), sk_hash)


def _encrypt(p, c, pk, m, r, deliver):
    """`deliver(name, coding, poly, number, **more)` takes the parts of the ciphertext."""
    s = [p.hold(p.ntt(noise)) for noise in _secret(p, c, "s'", r)]
    for i, row in enumerate(_matrix(p, c, pk[-32:])):
        deliver(f"Round(b'[{i}])", _ROUNDED, p.inverse_ntt(f"b'[{i}]", p.dot(f"b'[{i}]", s, row)), i)
    v = p.inverse_ntt("v'", _inner_product(p, "v'", s, pk))
    deliver("c_m", Coding("HIDDEN", c.log_t, f"((x + 4) ^ bit << 9) >> {10 - c.log_t}"), v, c.rank, bits=m)


def _enc(p, c):
    pk, ct = p.arguments["pk"], p.arguments["ct"].cut(*[_P_POLY] * c.rank)
    m = p.keep("m", p.hash("m", SHA3_256, p.arguments["coins"]))
    h = p.arguments["key_hash"] if p.has_loaded_keys else p.keep("F(pk)", p.hash("F(pk)", SHA3_256, pk))
    key, r = p.keep("(K, r)", p.hash("G(m, F(pk))", SHA3_512, m, h, length=64)).split(2)
    pieces, hashing = [], p.begin("H(c)", SHA3_256)

    def deliver(name, coding, poly, number, **more):
        while pieces and number >= c.rank - 1:  # The matrix has no more need of the sponge.
            hashing.absorb(pieces.pop(0))
        pieces.append(p.for_hash(ct[number].length))
        p.encode(name, coding, poly, ct[number], pieces[-1], **more)

    _encrypt(p, c, pk, m, r, deliver)
    ct_hash = p.keep("H(c)", hashing.digest(32, Ending(pieces[-1])))
    p.copy("K", p.hash("H(K, H(c))", SHA3_256, key, ct_hash), p.arguments["ss"])


def _dec(p, c):
    ct = p.arguments["ct"]
    packed, pk, h, z = _secret_key(p, c)
    parts, small = ct.cut(*[_P_POLY] * c.rank), Coding("SECRET", 13, "low_bits(field, 4)", value_bits=4)
    s = [p.hold(p.ntt(p.decode(f"s[{i}]", small, packed[i * _Q_POLY :]))) for i in range(c.rank)]
    hashing = p.begin("H(c)", SHA3_256)
    h2 = 2**8 - 2 ** (9 - c.log_t) + 4
    hidden = p.decode(
        "h2 - c_m",
        Coding("ADDEND", c.log_t, f"{h2} - (int)(field << {10 - c.log_t})", value_bits=11),
        parts[-1],
        hashing,
    )
    m = p.scratch(32)
    p.encode(
        "m'",
        Coding("MESSAGE", 1, "x >> 9"),
        p.inverse_ntt("v", _inner_product(p, "v", s, ct, hashing), hidden),
        m,
    )
    ct_hash = p.keep("H(c)", hashing.digest(32, Ending()))
    key, r = p.keep("(K', r')", p.hash("G(m', h)", SHA3_512, m, h, length=64)).split(2)
    _encrypt(
        p,
        c,
        pk,
        m,
        r,
        lambda name, coding, poly, i, **more: p.encode(name, coding, poly, like=parts[i], **more),
    )
    p.copy_if_differs("Implicit rejection", z, key)
    p.copy("K", p.hash("H(K', H(c))", SHA3_256, key, ct_hash), p.arguments["ss"])


def _load_public_key(p, _):
    p.has_secrets = False
    p.copy("F(pk)", p.hash("F(pk)", SHA3_256, p.arguments["pk"]), p.arguments["key_hash"])
    p.copy("pk", p.arguments["pk"], p.arguments["kept_pk"])


def _load_secret_key(p, c):
    _, pk, h, _ = _secret_key(p, c)
    p.require_equal("The check of F(pk)", p.hash("F(pk)", SHA3_256, pk), h)
    p.copy("sk", p.arguments["sk"], p.arguments["kept_sk"])


def saber_programs():
    return Ring(_PRIME, result_bits=13), by_name(_keygen, _enc, _dec, _load_public_key, _load_secret_key)
