"""Names, truth values, counts and clocks as people write them. `where` is a `file:line` or a flag."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from dse.errors import InputError, unknown_choice

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_OPERATION_SYNONYMS = (
    ("keygen", "keypair", "keygeneration", "genkey"),
    ("enc", "encap", "encaps", "encapsulate", "encapsulation"),
    ("dec", "decap", "decaps", "decapsulate", "decapsulation"),
    ("sign", "signing", "signature", "siggen"),
    ("verify", "verification", "sigver"),
)
_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_PERIOD_UNITS_NS: dict[str, int | Decimal] = {
    "": 1,
    "ns": 1,
    "ps": Decimal("0.001"),
    "us": 1000,
    "µs": 1000,
    "μs": 1000,
}
_DURATION_UNITS_US = {
    "ns": Decimal("0.001"),
    **dict.fromkeys(("us", "µs", "μs"), Decimal(1)),
    "ms": Decimal(1000),
    "s": Decimal(10**6),
}
_FREQUENCY_UNITS_HZ = {"hz": 1, "khz": 10**3, "mhz": 10**6, "ghz": 10**9}
_CLOCK_RANGE_NS = (0.5, 10_000)
AMBIGUOUS_CLOCK_NS = 100
"""A bare number from here up could be megahertz."""
_DECIMAL = r"[+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[+-]?\d{1,2})?"
_GROUPED = r"[+-]?[1-9]\d{0,2}(?P<mark>[,_'\u2019\s])\d{3}(?:(?P=mark)\d{3}){0,8}(?:\.\d{1,40})?"


def problem(where: str, message: str) -> InputError:
    return InputError(f"{where}: {message}" if where else message)


def squeezed(name: str) -> str:
    """What two spellings of one name have in common."""
    return re.sub(r"[\s_\-\u2010-\u2015]", "", name).casefold()


def find_name(given: str, names: Iterable[str]) -> str | None:
    candidates = list(names)
    if given in candidates:
        return given
    return next((name for name in candidates if squeezed(name) == squeezed(given)), None)


def refuse_alike(places: Iterable[tuple[str, str]]) -> None:
    """Of names with their `file:line`: `find_name` could not tell two spellings of one apart."""
    seen: dict[str, str] = {}
    for name, where in places:
        if (first := seen.setdefault(squeezed(name), name)) != name:
            raise problem(where, f"'{name}' and '{first}' are two spellings of one name. Rename one.")


def match_name(kind: str, given: str, names: Iterable[str], where: str = "") -> str:
    candidates = list(names)
    found = find_name(given, candidates)
    if found is None:
        raise unknown_choice(kind, given, candidates, where)
    return found


def match_singular(kind: str, given: str, names: Iterable[str], where: str = "") -> str:
    """As `match_name`, and `LUTs` is `lut` too."""
    candidates = list(names)
    return find_name(given.lower().removesuffix("s"), candidates) or match_name(
        kind, given, candidates, where
    )


def operation_synonyms(given: str) -> tuple[str, ...]:
    """The other names of an operation, the usual one first."""
    return next((group for group in _OPERATION_SYNONYMS if squeezed(given) in group), ())


def match_operation(given: str, names: Iterable[str], where: str = "") -> str:
    candidates = list(names)
    for spelling in (given, *operation_synonyms(given)):
        if found := find_name(spelling, candidates):
            return found
    raise unknown_choice("operation", given, candidates, where)


def truth_word(text: str) -> bool | None:
    return _TRUTH.get(text.strip().lower())


def parse_truth(text: str, where: str = "") -> bool:
    value = {"1": True, "y": True, "0": False, "n": False}.get(text.strip().lower(), truth_word(text))
    if value is None:
        raise problem(where, f"'{text}' is neither true nor false. Write true or false.")
    return value


def _quantity(text: str, where: str) -> tuple[Decimal, str]:
    """The number that `text` starts with, and the unit after it."""
    written = text.strip().lower().replace("\u2212", "-")
    if grouped := re.fullmatch(rf"(?P<n>{_GROUPED})\s*(?P<u>[^\W\d]*)", written):
        return Decimal(re.sub(r"[^\d.+-]", "", grouped["n"])), grouped["u"]
    if plain := re.fullmatch(rf"({_DECIMAL})\s*([^\W\d]*)", written):
        return Decimal(plain[1]), plain[2]
    if re.search(r"\d,\d", written):
        raise problem(
            where,
            f"'{text}' is ambiguous: its comma could be a decimal mark or separate two values. "
            "Write a decimal point (3.3), or a list with spaces ([3, 4]).",
        )
    raise problem(where, f"'{text}' is not a number.")


def looks_numeric(text: str) -> bool:
    """Where a word may stand too: `60k` is a number, and `2x2` is a word."""
    return bool(re.fullmatch(r"[+-]?(0x[0-9a-f]+|\d[\d,_' .]*(k|e\+?\d+)?)", text, re.IGNORECASE))


def _two_readings(text: str, marks: str) -> tuple[Decimal, Decimal] | None:
    """`1.500` and `1,500` are each 1.5 in some countries, and 1500 in the others."""
    found = re.fullmatch(rf"[+-]?([1-9]\d{{0,2}})[{marks}](\d{{3}})\s*[^\W\d]*", text.strip())
    return (Decimal(f"{found[1]}.{found[2]}"), Decimal(found[1] + found[2])) if found else None


def refuse_two_readings(text: str, where: str, marks: str = ".,") -> None:
    if readings := _two_readings(text, marks):
        fraction, whole = readings
        shortest = f"{fraction.normalize():f}"
        clear = f"{shortest}0" if _two_readings(shortest, ".") else shortest
        raise problem(
            where,
            f"'{text}' is ambiguous: its mark could group thousands or start a fraction. "
            f"Write the number as {whole} or as {clear}.",
        )


def parse_integer(text: str, where: str = "") -> int:
    """Reads `60000`, `60,000`, `60k`, `6e4` and `0xEA60`."""
    if re.fullmatch(r"[+-]?0x[0-9a-f]{1,64}", text.strip().lower()):
        return int(text, 16)
    # A count has no fraction, so its comma groups thousands, unless a multiplier follows.
    refuse_two_readings(text, where, "." if text.strip()[-1:].isdigit() else ".,")
    number, unit = _quantity(text, where)
    if unit not in _MULTIPLIERS:
        raise problem(where, f"'{text}' is not a whole number. Write it like 60000, 60,000 or 60k.")
    numerator, denominator = number.as_integer_ratio()
    value, remainder = divmod(numerator * _MULTIPLIERS[unit], denominator)
    if remainder:
        raise problem(where, f"'{text}' is not a whole number.")
    return value


def _period_ns(number: Decimal, unit: str) -> Decimal:
    if unit in _PERIOD_UNITS_NS:
        return number * _PERIOD_UNITS_NS[unit]
    return 10**9 / (number * _FREQUENCY_UNITS_HZ[unit])


def parse_clock_ns(text: str, where: str = "") -> float:
    """A period, to the picosecond, from `3.3`, `3.3 ns` or `300 MHz`."""
    if re.fullmatch(r"\d+,\d{3}\s*(ns|[mg]hz)?", text.strip().lower()):
        raise problem(where, f"'{text}' is ambiguous. Write the clock with no comma, as 3.333 or 300 MHz.")
    number, unit = _quantity(text, where)
    if number <= 0:
        raise problem(where, f"the clock must be above zero, not '{text}'.")
    if unit not in _PERIOD_UNITS_NS | _FREQUENCY_UNITS_HZ:
        raise problem(where, f"'{text}' is not a clock. Write it like 3.3, 3.3 ns or 300 MHz.")
    period = _period_ns(number, unit)
    shortest, longest = _CLOCK_RANGE_NS
    # Periods in nanoseconds are printed with three decimals, so there the point is a decimal one.
    if unit not in ("", "ns") and all(
        shortest <= _period_ns(reading, unit) <= longest for reading in _two_readings(text, ".,") or ()
    ):
        refuse_two_readings(text, where)
    if not unit and period >= AMBIGUOUS_CLOCK_NS:
        raise problem(where, f"the clock '{text}' is ambiguous. Write '{text} MHz' or '{text} ns'.")
    if not shortest <= period <= longest:
        raise problem(where, f"the clock '{text}' is outside {shortest} to {longest:,} ns.")
    return round(float(period), 3)


def parse_duration_us(text: str, where: str = "", *, printed: bool = False) -> float:
    """From `120 us`, `0.12ms` or `0`. In a file `printed` by a program, a point is a decimal one."""
    refuse_two_readings(text, where, "," if printed else ".,")
    number, unit = _quantity(text, where)
    if number < 0 or (unit not in _DURATION_UNITS_US and (unit or number)):
        raise problem(where, f"'{text}' is not a time. Write it with ns, us, ms or s, like 120 us.")
    return float(number * _DURATION_UNITS_US.get(unit, 0))


def parse_number(text: str, where: str = "", *, printed: bool = False) -> float:
    """In a figure that is `printed` with three decimals, a point is a decimal one."""
    refuse_two_readings(text, where, "," if printed else ".,")
    number, unit = _quantity(text, where)
    if unit:
        raise problem(where, f"'{text}' is not a plain number. Convert it, and write it without '{unit}'.")
    return float(number)
