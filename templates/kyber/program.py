"""Kyber and ML-KEM (FIPS 203, algorithms 13 to 21) as programs on the library of units."""

from dse.programs import SHA3_256, SHA3_512, SHAKE128, SHAKE256, Coding, Ending, Ring, by_name, one_behind

_POLY = 384
_UNIFORM = Coding("UNIFORM", 12, keeps="field < PRIME", share_kept=3329 / 4096)
_KEY, _CHECKED_KEY = Coding("KEY", 12), Coding("KEY", 12, fails="field >= PRIME")
_ENCODED = Coding("CANONICAL", 12, "positive(x)")


def _noise(p, name, eta, seed, nonce):
    return p.sample(
        name, Coding(f"CBD_{eta}", 2 * eta, f"cbd_{eta}(field)"), SHAKE256, Ending(seed, bytes([nonce]))
    )


def _entry(p, rho, i, j):
    return p.sample(f"A[{i}][{j}]", _UNIFORM, SHAKE128, Ending(rho, bytes([j, i])))


def _secret_key(p, c):
    """s, ek, H(ek) and z."""
    return p.arguments["sk"].cut(c.k * _POLY, c.pk_bytes, 32)


def _keygen(p, c):
    k, coins, pk = c.k, p.arguments["coins"], p.arguments["pk"]
    sk_s, sk_pk, sk_hash, sk_z = _secret_key(p, c)
    seeds = p.hash("G(d)", SHA3_512, coins[:32], tail=bytes([k] * c.fips), length=64)
    sigma = p.keep("sigma", seeds[32:])
    rho = p.keep("rho", seeds[:32], pk[-32:], sk_pk[-32:], public="The matrix seed, a part of the public key")
    s = []
    for i, place in enumerate(sk_s.split(k)):
        s.append(p.ntt(_noise(p, f"s[{i}]", c.eta1, sigma, i)))
        p.encode(f"ByteEncode(s[{i}])", _ENCODED, s[i], place)
    p.copy("z", coins[32:], sk_z)
    pieces, hashing = [], p.begin("H(ek)", SHA3_256)
    for i in range(k):
        e = p.ntt(_noise(p, f"e[{i}]", c.eta1, sigma, k + i))
        t = p.add(f"t[{i}]", p.dot(f"t[{i}]", (_entry(p, rho, i, j) for j in range(k)), s), e)
        if i == k - 1:  # The matrix has no more need of the sponge.
            hashing.absorb(*pieces)
        pieces.append(p.for_hash(_POLY))
        p.encode(f"ByteEncode(t[{i}])", _ENCODED, t, pk[i * _POLY :], sk_pk[i * _POLY :], pieces[-1])
    p.copy("H(ek)", hashing.absorb(pieces[-1]).digest(32, Ending(rho)), sk_hash)


def _encrypt(p, c, ek, m, r, deliver, key=_KEY):
    """`deliver(name, coding, poly, number, **more)` takes the parts of the ciphertext."""
    k, rho = c.k, ek[-32:]
    y = [p.ntt(_noise(p, f"y[{i}]", c.eta1, r, i)) for i in range(k)]

    def part(i):
        if i < k:
            name, error, factors = f"u[{i}]", f"e1[{i}]", (_entry(p, rho, j, i) for j in range(k))
        else:
            name, error, factors = "v", "e2", (p.decode(f"t[{j}]", key, ek[j * _POLY :]) for j in range(k))
        return i, p.inverse_ntt(name, p.dot(name, factors, y), _noise(p, error, c.eta2, r, k + i))

    # A key is refused before any output, and v is what reads it.
    for i, poly in one_behind(map(part, (k, *range(k)))):
        if i < k:
            deliver(f"Compress(u[{i}])", Coding("COMPRESS_U", c.du, f"compress(raw, bit, {c.du})"), poly, i)
        else:
            deliver(
                "Compress(v + mu)", Coding("COMPRESS_V", c.dv, f"compress(raw, bit, {c.dv})"), poly, i, bits=m
            )


def _enc(p, c):
    pk, coins, ss = (p.arguments[name] for name in ("pk", "coins", "ss"))
    ct = p.arguments["ct"].cut(*[32 * c.du] * c.k)
    m = p.keep("m", coins if c.fips else p.hash("H(m)", SHA3_256, coins))
    h = p.arguments["key_hash"] if p.has_loaded_keys else p.keep("H(ek)", p.hash("H(ek)", SHA3_256, pk))
    key, r = p.keep("(K, r)", p.hash("G(m, H(ek))", SHA3_512, m, h, length=64)).split(2)
    pieces, hashing = (
        [*(p.for_hash(part.length) for part in ct[:-1]), p.scratch(ct[-1].length)],
        p.begin("H(c)", SHA3_256),
    )

    def deliver(name, coding, poly, i, **more):
        if i == c.k - 1 and not c.fips:
            p.finish(poly)  # Its noise is the last that needs the sponge.
            hashing.absorb(*pieces[:i])
        p.encode(name, coding, poly, ct[i], *[pieces[i]] * (not c.fips), **more)

    _encrypt(p, c, pk, m, r, deliver, _CHECKED_KEY if c.fips and not p.has_loaded_keys else _KEY)
    if not c.fips:
        key = p.hash(
            "KDF(K, H(c))",
            SHAKE256,
            key,
            p.keep("H(c)", hashing.absorb(pieces[-2]).digest(32, Ending(pieces[-1]))),
        )
    p.copy("K", key, ss)


def _dec(p, c):
    k, ct, ss = c.k, p.arguments["ct"], p.arguments["ss"]
    s, ek, h, z = _secret_key(p, c)
    parts = ct.cut(*[32 * c.du] * k)
    coding = Coding("DECOMPRESS_U", c.du, f"decompress(field, {c.du})")
    hashing = p.begin("J(z, c)", SHAKE256).absorb(z) if c.fips else p.begin("H(c)", SHA3_256)
    u = [p.ntt(p.decode(f"u'[{i}]", coding, parts[i], hashing)) for i in range(k)]
    total = p.dot("w", (p.decode(f"s[{i}]", _KEY, s[i * _POLY :]) for i in range(k)), u)
    # -w gives the same bits as w.
    w = p.inverse_ntt(
        "-w",
        total,
        p.decode("-v'", Coding("DECOMPRESS_V", c.dv, f"-decompress(field, {c.dv})"), parts[k], hashing),
    )
    m = p.scratch(32)
    p.encode("m' = Compress(w)", Coding("COMPRESS_M", 1, "compress(raw, bit, 1)"), w, m)
    ct_hash = p.keep(hashing.name, hashing.digest(32, Ending()))
    key, r = p.keep("(K', r')", p.hash("G(m', h)", SHA3_512, m, h, length=64)).split(2)
    _encrypt(
        p,
        c,
        ek,
        m,
        r,
        lambda name, coding, poly, i, **more: p.encode(name, coding, poly, like=parts[i], **more),
    )
    if c.fips and not p.has_loaded_keys:
        p.require_equal("The check of H(ek)", p.hash("H(ek)", SHA3_256, ek), h)
    p.copy_if_differs("Implicit rejection", ct_hash if c.fips else z, key)
    p.copy("K'", key if c.fips else p.hash("KDF(K', H(c))", SHAKE256, key, ct_hash), ss)


def _load_public_key(p, c):
    pk, hashing = p.arguments["pk"], p.begin("H(ek)", SHA3_256)
    p.has_secrets = False
    for j in range(c.k * c.fips):
        p.check(f"The check of t[{j}]", _CHECKED_KEY, pk[j * _POLY :], hashing)
    p.copy("ek", pk, p.arguments["kept_pk"])
    p.copy("H(ek)", hashing.digest(32, Ending(pk[-32:] if c.fips else pk)), p.arguments["key_hash"])


def _load_secret_key(p, c):
    _, ek, h, _ = _secret_key(p, c)
    p.require_equal("The check of H(ek)", p.hash("H(ek)", SHA3_256, ek), h)
    p.copy("dk", p.arguments["sk"], p.arguments["kept_sk"])


def kyber_programs():
    return Ring(3329, degree=2), by_name(_keygen, _enc, _dec, _load_public_key, _load_secret_key)
