"""Dilithium and ML-DSA (FIPS 204, algorithms 6 to 8) as programs on the library of units."""

from dse.programs import REJECTED, SHAKE128, SHAKE256, Coding, Ending, Message, Ring, by_name

_T1, _T0 = 320, 416
_UNIFORM = Coding(
    "UNIFORM", 24, "field & 0x7FFFFF", keeps="is_below_prime(field & 0x7FFFFF)", share_kept=8380417 / 2**23
)


def _row(p, c, rho, i):
    return [p.sample(f"A[{i}][{j}]", _UNIFORM, SHAKE128, Ending(rho, bytes([j, i]))) for j in range(c.l)]


def _secret_key(p, c):
    """rho, K, tr, and each polynomial of s1, s2 and t0."""
    s_bytes = 32 * c.s_bits
    rho, key, tr, s1, s2, t0 = p.arguments["sk"].cut(32, 32, c.tr_bytes, c.l * s_bytes, c.k * s_bytes)
    return rho, key, tr, s1.split(c.l), s2.split(c.k), t0.split(c.k)


def _signature(p, c):
    c_tilde, z, hints = p.arguments["sig"].cut(c.c_tilde_bytes, c.l * 32 * c.z_bits)
    return c_tilde, z.split(c.l), hints


def _tr(p, c):
    return p.hash("tr = H(pk)", SHAKE256, p.arguments["pk"], length=c.tr_bytes)


def _mu(p, c, tr):
    hashing = p.begin("mu = H(tr, M)", SHAKE256).absorb_message(tr, Message(c.max_message_bytes, c.fips))
    return p.keep("mu", hashing.digest(64))


def _commitment_hash(p, c, mu, row_of_w, coding, hints, is_sampled=True):
    """c~ = H(mu, w1Encode(w1)). The rows of w1 wait for as long as a sampled matrix needs the sponge."""
    size, hashing = 32 * c.w1_bits, p.begin("c~ = H(mu, w1)", SHAKE256)
    first = (c.k - 1) * is_sampled
    w, waiting = [], p.scratch(first * size) if first else None
    for i in range(c.k):
        w.append(row_of_w(i))
        if i == first:
            hashing.absorb(mu, *[waiting] * is_sampled)
        place = waiting[i * size :] if i < first else p.for_hash(size)
        p.encode(f"w1Encode(w1[{i}])", coding, w[i], place, bits=hints[i])
        if first <= i < c.k - 1:
            hashing.absorb(place)
    return w, hashing.digest(c.c_tilde_bytes, Ending(place))


def _keygen(p, c):
    sk_rho, sk_key, sk_tr, sk_s1, sk_s2, sk_t0 = _secret_key(p, c)
    pk_rho, pk_t1 = p.arguments["pk"].cut(32)
    seeds = p.hash("H(xi)", SHAKE256, p.arguments["coins"], tail=bytes([c.k, c.l] * c.fips), length=128)
    rho_prime = p.keep("rho'", seeds[32:96])
    rho = p.keep("rho", seeds[:32], pk_rho, sk_rho, public="The matrix seed, a part of the public key")
    p.copy("K", seeds[96:], sk_key)
    bounded = Coding(
        "BOUNDED",
        4,
        f"from_half_byte(field, {c.eta})",
        f"is_half_byte_kept(field, {c.eta})",
        (15 if c.eta == 2 else 9) / 16,
    )

    def secret(name, nonce, place):
        poly = p.sample(name, bounded, SHAKE256, Ending(rho_prime, bytes([nonce, 0])))
        p.encode(f"BitPack({name})", Coding("SECRET", c.s_bits, f"{c.eta} - x"), poly, place)
        return poly

    s1 = [p.ntt(secret(f"s1[{j}]", j, sk_s1[j])) for j in range(c.l)]
    t1, hashing = p.scratch(c.k * _T1), p.begin("tr = H(pk)", SHAKE256)
    for i in range(c.k):
        total = p.dot(f"t[{i}]", _row(p, c, rho, i), s1)
        t = p.inverse_ntt(f"t[{i}]", total, secret(f"s2[{i}]", c.l + i, sk_s2[i]))
        if i == c.k - 1:
            hashing.absorb(rho, t1[:-_T1])
        p.encode(f"t1[{i}]", Coding("HIGH_OF_T", 10, "high_of_t(x)"), t, pk_t1[i * _T1 :], t1[i * _T1 :])
        p.encode(f"t0[{i}]", Coding("LOW_OF_T", 13, "4096 - positive(x)"), t, sk_t0[i])
    p.copy("tr", hashing.digest(c.tr_bytes, Ending(t1[-_T1:])), sk_tr)


def _sign(p, c):
    rho, key, tr, sk_s1, sk_s2, sk_t0 = _secret_key(p, c)
    sig_c_tilde, sig_z, sig_hints = _signature(p, c)
    mu = p.arguments["mu"] if p.has_loaded_keys else _mu(p, c, tr)
    seed = p.keep(
        "rho''", p.hash("H(K, rnd, mu)", SHAKE256, key, *[p.arguments.get("rnd")] * c.fips, mu, length=64)
    )
    secret, negated = (
        Coding("SECRET", c.s_bits, f"{c.eta} - (int)field", value_bits=5),
        Coding("NEGATED", c.s_bits, f"(int)field - {c.eta}", value_bits=5),
    )
    s1 = [p.ntt(p.decode(f"s1[{j}]", secret, sk_s1[j])) for j in range(c.l)]
    s2 = [p.ntt(p.decode(f"-s2[{i}]", negated, sk_s2[i])) for i in range(c.k)]
    low = Coding("LOW_OF_T", 13, "4096 - (int)field", value_bits=14)
    t0 = [p.ntt(p.decode(f"t0[{i}]", low, sk_t0[i])) for i in range(c.k)]
    stored = [
        [p.hold(each, is_public=True) for each in _row(p, c, rho, i)]
        for i in range(c.k * (c.matrix == "stored"))
    ]

    high = f"high_bits_{c.w1_values}(x)"

    def check(name, bits, value, fails):
        return Coding(name, bits, value, fails=fails, raises=REJECTED)

    def mask(j):
        """It is sampled twice, which spares its memory."""
        coding = Coding("MASK", c.z_bits, f"{c.gamma1} - (int)field")
        return p.sample(f"y[{j}]", coding, SHAKE256, Ending(seed, bytes([j, 0]), counts=True))

    with p.attempts(rounds=5, counter_step=c.l):
        y_hat = [p.ntt(mask(j)) for j in range(c.l)]

        def row_of_w(i):
            return p.inverse_ntt(
                f"w[{i}]", p.dot(f"w[{i}]", stored[i] if stored else _row(p, c, rho, i), y_hat)
            )

        w, digest = _commitment_hash(
            p, c, mu, row_of_w, Coding("HIGH_BITS", c.w1_bits, high), [None] * c.k, not stored
        )
        c_tilde = p.keep(
            "c~",
            digest,
            public="The challenge's seed, in a rejected attempt too",
        )
        challenge = p.hold(p.ntt(p.sample_ball("c", c.tau, SHAKE256, c_tilde)))

        def times_c(name, poly, plus=None):
            return p.inverse_ntt(name, p.dot(name, [challenge], [poly]), plus)

        # HighBits(r) changes by at most 1 when c t0 is added, so its lowest bit tells whether it has.
        r, z, hints = [], [], p.scratch(32 * c.k)
        for i in range(c.k):
            r.append(times_c(f"r[{i}] = w - c s2", s2[i], w[i]))
            coding = check("LOW_BITS", 1, high, f"reaches(low_bits_of_{c.w1_values}(x), {c.gamma2 - c.beta})")
            p.encode(f"Check LowBits(r[{i}])", coding, r[i], hints[32 * i :])
        for j in range(c.l):
            z.append(times_c(f"z[{j}] = y + c s1", s1[j], mask(j)))
            p.encode(f"Check z[{j}]", check("SMALL_Z", 1, "0", f"reaches(x, {c.gamma1 - c.beta})"), z[j])
        for i, place in enumerate(hints.split(c.k)):
            if c.tau * 4096 >= c.gamma2:
                coding = check("SMALL_CT0", 1, "0", f"reaches(x, {c.gamma2})")
                p.encode(f"Check c t0[{i}]", coding, times_c(f"c t0[{i}]", t0[i]))
            moved = times_c(f"r[{i}] + c t0", t0[i], r[i])
            p.encode(f"MakeHint(h[{i}])", Coding("HINT", 1, f"{high} ^ bit"), moved, place, bits=place)
        p.pack_hints("HintBitPack(h)", hints, sig_hints)
    for j in range(c.l):
        p.encode(f"BitPack(z[{j}])", Coding("RESPONSE", c.z_bits, f"{c.gamma1} - x"), z[j], sig_z[j])
    p.copy("c~", c_tilde, sig_c_tilde)


def _verify(p, c):
    p.has_secrets = False
    pk, (c_tilde, sig_z, sig_hints) = p.arguments["pk"], _signature(p, c)
    rho, t1 = pk.cut(32)
    z = f"{c.gamma1} - (int)field"
    response = Coding("RESPONSE", c.z_bits, z, fails=f"reaches({z}, {c.gamma1 - c.beta})")
    z_hat = [p.ntt(p.decode(f"z[{j}]", response, sig_z[j])) for j in range(c.l)]
    challenge = p.hold(p.ntt(p.sample_ball("c", c.tau, SHAKE256, c_tilde)))
    mu = p.arguments["mu"] if p.has_loaded_keys else _mu(p, c, p.keep("tr", _tr(p, c)))
    hints = p.unpack_hints("HintBitUnpack(h)", sig_hints, c.k)

    def row_of_w(i):
        t = p.ntt(p.decode(f"-t1[{i}] 2^d", Coding("HIGH_OF_T", 10, "-(int)(field << 13)"), t1[i * _T1 :]))
        return p.inverse_ntt(f"w[{i}]", p.dot(f"w[{i}]", [*_row(p, c, rho, i), challenge], [*z_hat, t]))

    _, digest = _commitment_hash(
        p, c, mu, row_of_w, Coding("HINTED", c.w1_bits, f"use_hint_{c.w1_values}(positive(x), bit)"), hints
    )
    p.require_equal("c~ = c~'", digest, c_tilde)


def _load_public_key(p, c):
    p.has_secrets = False
    p.copy("tr", _tr(p, c), p.arguments["key_hash"])
    p.copy("pk", p.arguments["pk"], p.arguments["kept_pk"])


def _load_secret_key(p, c):
    _, _, _, s1, s2, _ = _secret_key(p, c)
    for number, packed in enumerate(s1 + s2):
        p.check(
            f"The range of (s1, s2)[{number}]",
            Coding("IN_RANGE", c.s_bits, "0", fails=f"field > {2 * c.eta}", value_bits=2),
            packed,
        )
    p.copy("sk", p.arguments["sk"], p.arguments["kept_sk"])


def dilithium_programs():
    return Ring(8380417), by_name(_keygen, _sign, _verify, _load_public_key, _load_secret_key)
