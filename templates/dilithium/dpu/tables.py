"""The constants that the array multiplies by, as rows of one for each processing element."""

from functools import cache

_Q, _ROOT = 8380417, 1753
_RADIX = 2**26


def _stored(value: int) -> int:
    """With the factor that a product loses, and within Q / 2 of 0."""
    return (value * _RADIX + _Q // 2) % _Q - _Q // 2


def _zeta(index: int) -> int:
    return pow(_ROOT, int(f"{index:08b}"[::-1], 2), _Q)


@cache
def twiddle_rows(width: int, scale: int) -> tuple[list[list[int]], list[tuple[int, int]]]:
    """The rows, and for each table (start, mask): word w of a polynomial takes row start + (w & mask).

    The tables are those of the 8 forward passes, of the 8 inverse passes (the first is all ones), and the
    powers that end the inverse, times `scale`.
    """
    butterflies = range(128)
    tables = [[_zeta(2**layer + i % 2**layer) for i in butterflies] for layer in range(8)]
    tables += [[pow(_ROOT, -2 * (i & -(128 >> layer)), _Q) for i in butterflies] for layer in range(8)]
    tables = [table * max(1, width // 128) for table in tables]
    tables.append([scale * pow(256, -1, _Q) * pow(_ROOT, -i, _Q) for i in range(256)])

    rows: list[list[int]] = []
    places = {}
    # Later inverse passes first, as they hold the rows of the earlier ones.
    for number in reversed(range(len(tables))):
        table = [_stored(value) for value in tables[number]]
        words = [table[at : at + width] for at in range(0, len(table), width)]
        mask = next(
            mask for mask in range(len(words)) if all(word == words[w & mask] for w, word in enumerate(words))
        )
        needed = words[: mask + 1]
        start = next((at for at in range(len(rows)) if _serves(rows[at:], needed, mask)), len(rows))
        if start == len(rows):
            rows += needed
        places[number] = start, mask
    return rows, [places[number] for number in range(len(tables))]


def _serves(rows: list[list[int]], words: list[list[int]], mask: int) -> bool:
    return len(rows) >= len(words) and all(rows[w & mask] == word for w, word in enumerate(words))
