"""Each operation as the array's instructions, in an order that is right if they run one at a time.

An instruction is `to = a + b * factor` on whole polynomials, or one pass of a transform. The bank gives
`a` and `b` at once only if one slot is even and the other odd.
"""

from collections import Counter
from typing import Any

_Instruction = dict[str, Any]
_INVERSE_TABLES, _ONES, _POWERS = 8, 8, 16
_OPEN_ROWS = 3


class _Writer:
    def __init__(self) -> None:
        self.parts: dict[str, list[_Instruction]] = {}
        self.taken: Counter[int] = Counter()
        self.spare = self.slot(1)

    def slot(self, parity: int) -> int:
        self.taken[parity] += 1
        return 2 * (self.taken[parity] - 1) + parity

    def begin(self, part: str) -> None:
        self.instructions = self.parts[part] = []

    def emit(
        self, to=0, a=None, b=None, source="TWIDDLE", index=_ONES, sink="BANK", shape=None, **jobs
    ) -> None:
        """`jobs` say what to `sample` or `unpack` for the factor, and how to `pack` the result."""
        assert shape or a is None or (a - b) % 2
        fields = {"to": to, "a": a, "b": b, "source": source, "index": index, "sink": sink, "shape": shape}
        self.instructions.append(fields | {"jobs": jobs})

    def transform(self, shape: str, to: int, source: int) -> None:
        for layer in range(8):
            target = to if layer % 2 else self.spare
            self.emit(
                target, source, source, index=layer + _INVERSE_TABLES * (shape == "INVERSE"), shape=shape
            )
            source = target

    def ntt(self, slot: int) -> None:
        self.transform("FORWARD", slot, slot)

    def deliver(self, source: int, through: int, job: tuple, plus: int | None = None) -> None:
        """The inverse NTT of `source`, for the packer."""
        self.transform("INVERSE", through, source)
        self.emit(a=plus, b=through, index=_POWERS, sink="OUTBOX", pack=job)

    def times_entry(self, row: int, i: int, j: int, column: int) -> None:
        self.emit(row, row if j else None, column, "SAMPLED", sample=("ENTRY", 256 * i + j))

    def times_kept(self, to: int, a: int | None, b: int, index: int) -> None:
        self.emit(to, a, b, "KEPT", index)


def _entries(k: int, columns: int) -> list[tuple[int, int]]:
    """The matrix by rows, but for the first two: taken together, they give each column's NTT two steps."""
    first = [(i, j) for j in range(columns) for i in range(2)]
    return first + [(i, j) for i in range(2, k) for j in range(columns)]


def _keygen(out: _Writer, k: int, columns: int) -> None:
    s1 = [out.slot(0) for _ in range(columns)]
    s2, rows = [out.slot(0), out.slot(0)], [out.slot(1) for _ in range(_OPEN_ROWS)]

    def secret(slot: int, nonce: int) -> None:
        out.emit(slot, source="UNPACKED", unpack=("UNPACK_SECRET", nonce))
        out.emit(b=slot, sink="OUTBOX", pack=("PACK_SECRET", nonce))

    out.begin("KEYS")
    for i, j in _entries(k, columns):
        row = rows[i % _OPEN_ROWS]
        if i == 0:
            secret(s1[j], j)
            out.ntt(s1[j])
        out.times_entry(row, i, j, s1[j])
        if j == columns - 1:
            secret(s2[i % 2], columns + i)
            out.deliver(row, row, ("PACK_T", i), plus=s2[i % 2])


def _sign(out: _Writer, k: int, columns: int, checks_ct0: bool) -> None:
    y, w = [out.slot(0) for _ in range(columns)], [out.slot(1) for _ in range(k)]
    c, odd_c, work = out.slot(0), out.slot(1), out.slot(0)
    s1, s2, t0 = k * columns, k * columns + columns, k * columns + columns + k

    keys = [("UNPACK_S1", j) for j in range(columns)]
    keys += [(kind, i) for kind in ("UNPACK_MINUS_S2", "UNPACK_T0") for i in range(k)]

    def prepare(i: int) -> None:
        """Keeps row i of the matrix, and a share of the secret key."""
        for number in range(i, len(keys), k):
            out.emit(c, source="UNPACKED", unpack=keys[number])
            out.ntt(c)
            out.emit(s1 + number, b=c, sink="KEPT")
        for j in range(columns):
            out.emit(i * columns + j, source="SAMPLED", sink="KEPT", sample=("ENTRY", 256 * i + j))

    def commit(is_first: bool) -> None:
        for j in range(columns):
            out.emit(y[j], source="SAMPLED", sample=("MASK", j))
            out.ntt(y[j])
        for i in range(k):
            if is_first:
                prepare(i)
            for j in range(columns):
                out.times_kept(w[i], w[i] if j else None, y[j], i * columns + j)
            out.deliver(w[i], work, ("PACK_W1", i))

    def respond(kind: str) -> None:
        for j in range(columns):
            out.times_kept(work, y[j], odd_c, s1 + j)
            out.deliver(work, work, (kind, j))

    out.begin("COMMIT")
    commit(is_first=True)

    # The likeliest rejection is tested first, and z is made twice so that only an accepted one is packed.
    out.begin("RESPOND")
    out.emit(c, source="CHALLENGE")
    out.ntt(c)
    for i in range(k):
        out.times_kept(w[i], w[i], c, s2 + i)
        out.deliver(w[i], work, ("CHECK_LOW_BITS", i))
    out.emit(odd_c, b=c)
    respond("CHECK_Z")
    for i in range(k):
        if checks_ct0:
            out.times_kept(work, None, c, t0 + i)
            out.deliver(work, work, ("CHECK_CT0", i))
        out.times_kept(work, w[i], c, t0 + i)
        out.deliver(work, work, ("LIST_HINTS", i))
    respond("PACK_Z")

    out.begin("RECOMMIT")
    commit(is_first=False)


def _verify(out: _Writer, k: int, columns: int) -> None:
    z = [out.slot(0) for _ in range(columns)]
    t1, rows = out.slot(0), [out.slot(1) for _ in range(_OPEN_ROWS)]
    out.begin("CHECK")
    out.emit(t1, source="CHALLENGE")
    out.ntt(t1)
    out.emit(0, b=t1, sink="KEPT")
    for i, j in _entries(k, columns):
        row = rows[i % _OPEN_ROWS]
        if i == 0:
            out.emit(z[j], source="UNPACKED", unpack=("UNPACK_Z", j))
            out.ntt(z[j])
        out.times_entry(row, i, j, z[j])
        if j == columns - 1:
            out.emit(t1, source="UNPACKED", unpack=("UNPACK_T1", i))
            out.ntt(t1)
            out.times_kept(row, row, t1, 0)
            out.deliver(row, row, ("PACK_W1", i))


def array_program(operation: str, k: int, columns: int, checks_ct0: bool) -> dict[str, list[_Instruction]]:
    """The instructions of each part. The top hashes between two parts."""
    out = _Writer()
    if operation == "sign":
        _sign(out, k, columns, checks_ct0)
    else:
        (_keygen if operation == "keygen" else _verify)(out, k, columns)
    return out.parts
