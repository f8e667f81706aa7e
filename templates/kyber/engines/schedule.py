"""Places each job of an operation in the earliest step that its inputs, its engine and its buffers allow.

In step s the sponge has side s % 2 of the ping-pong buffers, and the other engines have the other side. So
what one of them writes, the other can read an odd number of steps later. Addresses count 64-bit lanes.
"""

from collections import defaultdict
from functools import cache
from itertools import count

_POLY = 48
_SEED = 4
_RATE = 17
_PAIRS = 128
_SAMPLER_TRIPS = 168

# The sponge's input buffer holds 48 lanes of a long message, and then two pairs of seeds.
_FIRST, _SIGMA, _SECOND, _LAST = 48, 52, 56, 60


class _Seed:
    """Lanes for the sponge's input buffer, which `move` can bring to either side from step `since` on."""

    def __init__(self, at, since, move, lanes=_SEED):
        self.at, self.since, self.lanes, self.move = at, since, lanes, move
        self.arrives = {}


class _Program:
    def __init__(self, k, eta1, du, dv, transform_trips, result_slots):
        self.k, self.eta1, self.du, self.dv = k, eta1, du, dv
        self.transform_trips, self.result_slots = transform_trips, result_slots
        self.steps = defaultdict(dict)
        self.busy = defaultdict(set)
        self.kept_lanes = 0
        self.digest_read = [-1, -1]
        self.hashed = self.multiplied = self.transformed = self.drained = self.encoded = -1
        self.transforms = 0
        self.columns = {}

    def free(self, start, engines, stride=1):
        return next(step for step in count(start, stride) if not self.busy[step] & set(engines))

    def put(self, step, engines, trips=0, sinks=(), **fields):
        assert not self.busy[step] & set(engines)
        self.busy[step] |= set(engines)
        row = self.steps[step]
        row |= fields | {"trips": max(trips, row.get("trips", 0)), "sinks": (*row.get("sinks", ()), *sinks)}
        return step

    def keep(self, lanes):
        self.kept_lanes += lanes
        return self.kept_lanes - lanes

    # The bus

    @staticmethod
    def bus_engines(source, sinks=(), **_):
        readers = {"FROM_KEY": ["key"], "FROM_CT": ["ct"], "FROM_DIGEST": ["digest"]}
        return ["bus", *readers.get(source, []), *["key"] * ("TO_CHECK" in sinks)]

    def move(self, start, lanes, stride=1, **fields):
        engines = self.bus_engines(**fields)
        return self.put(self.free(start, engines, stride), engines, 4 * lanes, lanes=lanes, **fields)

    def move_digest(self, hashed, lanes=_SEED, **fields):
        step = self.move(hashed + 1, lanes, stride=2, source="FROM_DIGEST", **fields)
        self.digest_read[hashed % 2] = step
        return step

    def seed_from_digest(self, hashed, at, lanes=_SEED, sinks=()):
        kept = self.keep(lanes)
        step = self.move_digest(
            hashed, lanes, sinks=("TO_SPONGE", "TO_KEPT", *sinks), sponge_at=at, kept_at=kept
        )
        return self.kept_seed(step, at, kept, lanes)

    @staticmethod
    def kept_seed(step, at, kept, lanes=_SEED):
        """A seed that step `step` has written to one side, and kept for the other."""
        seed = _Seed(at, step + 1, {"source": "FROM_KEPT", "kept_at": kept}, lanes)
        seed.arrives[(step + 1) % 2] = step + 1
        return seed

    def supply(self, seeds, step):
        """Brings the seeds to the sponge's side of `step`, if earlier steps have room for all the moves."""
        moves = {}
        for seed in seeds:
            if seed.arrives.get(step % 2, step + 1) > step:
                engines = set(self.bus_engines(**seed.move))
                earlier = range(step - 1, seed.since - 1, -2)
                options = [at for at in earlier if at not in moves and not self.busy[at] & engines]
                if not options:
                    return False
                moves[min(options, key=lambda at: (not self.busy[at], at))] = seed
        for at, seed in moves.items():
            self.move(at, seed.lanes, sinks=["TO_SPONGE"], sponge_at=seed.at, **seed.move)
            seed.arrives[step % 2] = at + 1
        return True

    # The sponge

    def can_hash(self, step):
        return step > max(self.hashed, self.digest_read[step % 2])

    def put_hash(
        self, step, rate, in_at, in_lanes, tail, out_lanes, flags="KECCAK_RESTART | KECCAK_PAD", position=0
    ):
        job = {"flags": flags, "rate": rate, "position": position, "in_at": in_at, "in_lanes": in_lanes}
        self.hashed = self.put(step, ["sponge"], **job, tail=tail, out_lanes=out_lanes)
        return step

    def hash(self, seeds, name, out_lanes=_SEED, tail=None):
        step = next(step for step in count() if self.can_hash(step) and self.supply(seeds, step))
        lanes = sum(seed.lanes for seed in seeds)
        return self.put_hash(step, f"{name}_LANES", seeds[0].at, lanes, tail or _suffix(name), out_lanes)

    def hash_long(self, name, pieces):
        """Each piece is its lanes, and a function that feeds it to the sponge from a given step on.

        Sampling would destroy the state, so the hash begins no earlier than the last product with the matrix.
        """
        fed, done = max(self.hashed, self.multiplied - 1 if self.uses_matrix else -1, 0) - 1, 0
        for number, (lanes, feed) in enumerate(pieces):
            is_last = number == len(pieces) - 1
            start = fed + 1
            while is_last and not (self.can_hash(start + 1) and self.can_hash(start + 2)):
                start += 1
            fed = feed(start)
            flags = ["KECCAK_RESTART"] * (number == 0) + ["KECCAK_PAD"] * is_last
            job = (f"{name}_LANES", 0, lanes, _suffix(name), _SEED * is_last)
            self.put_hash(fed + 1, *job, " | ".join(flags) or "KECCAK_GO_ON", done % _RATE)
            done += lanes
        return self.hashed

    @property
    def uses_matrix(self):
        return any("entry" in row for row in self.steps.values())

    def pieces(self, source, address, start, lanes, size):
        """An argument's lanes, cut for `hash_long`."""

        def piece(offset):
            length, fields = min(size, lanes - offset), {address: start + offset, "sinks": ["TO_SPONGE"]}
            return length, lambda step: self.move(step, length, source=source, **fields)

        return [piece(offset) for offset in range(0, lanes, size)]

    def encoded_piece(self, step, lanes):
        """What `step` encodes, for `hash_long`: straight from the encoder if the sponge is ready by then."""

        def feed(start):
            if start <= step:
                return self.put(step, [], sinks=["TO_SPONGE"])
            self.put(step, [], sinks=["TO_KEPT"], kept_at=(kept := self.keep(lanes)))
            return self.move(start, lanes, source="FROM_KEPT", kept_at=kept, sinks=["TO_SPONGE"])

        return lanes, feed

    def with_noise(self, start, engines, sigma, nonce, eta, leads=(1,)):
        """The first step with these engines free, for which the noise can be hashed `leads` steps before."""
        for step in count(start):
            for lead in leads if not self.busy[step] & {"digest", *engines} else ():
                if self.can_hash(step - lead) and self.supply([sigma], step - lead):
                    tail = f"SHAKE_SUFFIX << 8 | {nonce}"
                    self.put_hash(step - lead, "SHAKE256_LANES", _SIGMA, _SEED, tail, 8 * eta)
                    self.digest_read[(step - lead) % 2] = step
                    return self.put(step, ["digest"])
        raise AssertionError

    # The arithmetic

    def transform(self, filled, direction):
        step = max(filled + 1, self.transformed + 1, self.drained)
        self.transforms += 1
        fields = {"transform": direction, "result_slot": self.transforms % self.result_slots}
        self.transformed = self.put(step, ["transform"], self.transform_trips, **fields)

    def transform_noise(self, sigma, nonce):
        step = self.with_noise(max(self.transformed, 0), ["fill"], sigma, nonce, self.eta1)
        self.transform(self.put(step, ["fill"], _PAIRS, fill="FILL_NOISE"), "FORWARD")

    def drain(self, step, trips, **fields):
        self.drained = self.put(
            step, ["drain"], trips, drain_slot=self.transforms % self.result_slots, **fields
        )
        return step

    def store_column(self, column, engines=()):
        step = self.free(self.transformed + 1, ["drain", *engines])
        self.columns[column] = self.drain(step, _PAIRS, stores=1, stored_column=column)
        return step

    def encode(self, step, what, bits, **fields):
        self.encoded = self.put(
            step, ["bus"], max(_PAIRS, 16 * bits), source="FROM_ENCODER", encode=what, **fields
        )
        return step

    def multiply_row(self, last_from, key_at=None, rho=None, entries=()):
        """Only the last column's step hands the row on, so it alone waits for step `last_from`."""
        for column in range(self.k):
            start = max(self.multiplied + 1, self.columns[column], last_from * (column == self.k - 1))
            if rho:
                step = next(step for step in count(start) if self.supply([rho], step - 1))
                first, second = entries[column]
                self.put(step - 1, [], samples=1, entry=second << 2 | first)
                fields = {"product": "BY_MATRIX"}
            else:
                step = self.put(self.free(start, ["key"]), ["key"], 4 * _POLY)
                fields = {"product": "BY_KEY", "key_at": key_at + _POLY * column}
            self.multiplied = self.put(step, ["product"], _SAMPLER_TRIPS, column=column, **fields)

    def multiply_and_invert(self, **operand):
        self.multiply_row(self.transformed + 1, **operand)
        self.transform(self.multiplied, "INVERSE")

    def encrypt(self, sigma, rho, t_at, sink, hashes_next=False):
        """v comes first, so that a key is refused before any output. Gives the pieces of the ciphertext."""
        k, pieces = self.k, []
        for column in range(k):
            self.transform_noise(sigma, column)
            self.store_column(column)
        for row in (k, *range(k)):
            if row == k:
                self.multiply_and_invert(key_at=t_at)
            else:
                self.multiply_and_invert(rho=rho, entries=[(row, column) for column in range(k)])
            leads = (3, 1) if hashes_next and row == k - 1 else (1,)
            step = self.with_noise(self.transformed + 1, ["drain", "bus"], sigma, k + row, 2, leads)
            what, bits = ("ENCODE_V", self.dv) if row == k else ("ENCODE_U", self.du)
            self.encode(self.drain(step, 0), what, bits, sinks=[sink], ct_at=4 * self.du * row)
            pieces.append(self.encoded_piece(step, 4 * bits))
        return [*pieces[1:], pieces[0]]

    def finish(self):
        rows = [self.steps[step] for step in range(max(step for step, row in self.steps.items() if row) + 1)]
        for row in rows:
            row["sinks"] = " | ".join(row.get("sinks", ()))
        return [{name: value for name, value in row.items() if value} for row in rows], self.kept_lanes


def _suffix(name):
    return "SHAKE_SUFFIX" if name.startswith("SHAKE") else "SHA3_SUFFIX"


def _from_key(at, key_at, since=0):
    return _Seed(at, since, {"source": "FROM_KEY", "key_at": key_at})


def _keygen(program, fips):
    k = program.k
    t_at, rho_at = k * _POLY, 2 * k * _POLY
    tail = "SHA3_SUFFIX << 8 | K" if fips else None
    expanded = program.hash([_from_key(_SECOND, 0)], "SHA3_512", 2 * _SEED, tail)
    seeds = program.seed_from_digest(expanded, _FIRST, 2 * _SEED)
    for column in range(k):
        program.transform_noise(seeds, column)
        step = program.store_column(column, ["bus"])
        program.encode(step, "ENCODE_S", 12, sinks=["TO_SK"], sk_at=column * _POLY)
    pieces = []
    for row in range(k):
        last_from = program.encoded + 1 if row else 0
        program.multiply_row(last_from, rho=seeds, entries=[(column, row) for column in range(k)])
        program.transform_noise(seeds, k + row)
        step = program.drain(program.free(max(program.transformed, program.multiplied) + 1, ["bus"]), 0)
        program.encode(step, "ENCODE_T", 12, sinks=["TO_SK", "TO_PK"], sk_at=t_at + row * _POLY)
        pieces.append(program.encoded_piece(step, _POLY))

    def feed_rho(start):
        return program.move(start, _SEED, **seeds.move, sinks=["TO_SPONGE", "TO_SK", "TO_PK"], sk_at=rho_at)

    hashed = program.hash_long("SHA3_256", [*pieces, (_SEED, feed_rho)])
    program.move_digest(hashed, sinks=["TO_SK"], sk_at=rho_at + _SEED)
    program.move(1, _SEED, source="FROM_KEY", key_at=_SEED, sinks=["TO_SK"], sk_at=rho_at + 2 * _SEED)


def _enc(program, fips):
    rho_at = program.k * _POLY
    if fips:
        m = _Seed(_SECOND, 0, {"source": "FROM_COINS"})
    else:
        hashed = program.hash([_Seed(_SIGMA, 0, {"source": "FROM_COINS"})], "SHA3_256")
        m = program.seed_from_digest(hashed, _SECOND, sinks=["TO_MESSAGE"])
    hashed = program.hash_long("SHA3_256", program.pieces("FROM_KEY", "key_at", 0, rho_at + _SEED, 2 * _RATE))
    derived = program.hash([m, program.seed_from_digest(hashed, _LAST)], "SHA3_512", 2 * _SEED)
    seeds = program.seed_from_digest(derived, _FIRST, 2 * _SEED)
    if fips:
        program.move(derived, _SEED, source="FROM_COINS", sinks=["TO_MESSAGE"])
    pieces = program.encrypt(seeds, _from_key(_SECOND, rho_at, derived), 0, "TO_CT", hashes_next=not fips)
    if fips:
        program.move(program.multiplied, _SEED, **seeds.move, sinks=["TO_SS"])
    else:
        ct_hash = program.seed_from_digest(program.hash_long("SHA3_256", pieces), _SIGMA)
        seeds.lanes = _SEED
        program.move_digest(program.hash([seeds, ct_hash], "SHAKE256"), sinks=["TO_SS"])


def _dec(program, fips):
    k, u_lanes = program.k, 4 * program.du
    t_at, rho_at = k * _POLY, 2 * k * _POLY
    hash_at, z_at = rho_at + _SEED, rho_at + 2 * _SEED
    if fips:
        hashed = program.hash_long(
            "SHA3_256", program.pieces("FROM_KEY", "key_at", t_at, t_at + _SEED, _POLY)
        )
        program.move_digest(hashed, sinks=["TO_CHECK"], key_at=hash_at)
    for column in range(k):
        step = max(program.transformed, 0)
        program.put(step, ["fill", "ct"], 4 * u_lanes, fill="FILL_CT", ct_at=column * u_lanes)
        program.transform(step, "FORWARD")
        program.store_column(column)
    pieces = program.pieces("FROM_CT", "ct_at", 0, k * u_lanes + 4 * program.dv, _POLY)
    if fips:
        hashed = program.hash_long(
            "SHAKE256", [*program.pieces("FROM_KEY", "key_at", z_at, _SEED, _SEED), *pieces]
        )
        program.move_digest(hashed, sinks=["TO_REJECTION"])
    else:
        ct_hash = program.keep(_SEED)
        program.move_digest(program.hash_long("SHA3_256", pieces), sinks=["TO_KEPT"], kept_at=ct_hash)
    program.multiply_and_invert(key_at=0)
    step = program.put(program.free(program.transformed + 1, ["ct", "bus"]), ["ct"], ct_at=k * u_lanes)
    kept, sinks = program.keep(_SEED), ["TO_SPONGE", "TO_KEPT", "TO_MESSAGE"]
    program.encode(program.drain(step, 0), "ENCODE_M", 1, sinks=sinks, sponge_at=_SECOND, kept_at=kept)
    m = program.kept_seed(step, _SECOND, kept)
    derived = program.hash([m, _from_key(_LAST, hash_at)], "SHA3_512", 2 * _SEED)
    seeds = program.seed_from_digest(derived, _FIRST, 2 * _SEED)
    program.encrypt(seeds, _from_key(_SECOND, rho_at, derived), t_at, "TO_COMPARE")
    chosen = {**seeds.move, "source": "FROM_CHOSEN"}
    if fips:
        program.move(program.encoded + 1, _SEED, **chosen, sinks=["TO_SS"])
    else:
        program.move(derived, _SEED, source="FROM_KEY", key_at=z_at, sinks=["TO_REJECTION"])
        secret = _Seed(_SECOND, program.encoded + 1, chosen)
        kept_hash = _Seed(_LAST, derived, {"source": "FROM_KEPT", "kept_at": ct_hash})
        program.move_digest(program.hash([secret, kept_hash], "SHAKE256"), sinks=["TO_SS"])


@cache
def engine_program(operation, fips, k, eta1, du, dv, transform_trips, result_slots):
    """Each step's fields that are not zero, and the number of lanes kept."""
    program = _Program(k, eta1, du, dv, transform_trips, result_slots)
    {"keygen": _keygen, "enc": _enc, "dec": _dec}[operation](program, fips)
    return program.finish()
