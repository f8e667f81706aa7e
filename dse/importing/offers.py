"""The switches that an import offers, and its reasons for those that it does not."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dse.designs import Value
from dse.importing.analysis.program import Loop
from dse.reading.spelling import squeezed

PIPELINE = "pipeline"
_NAMESPACE = re.compile(r"^(?:[A-Z0-9]+_){2,}(?=\w*[a-z])")


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    kind: Literal["code", "directive"]
    operations: Sequence[str]
    functions: Sequence[str] = ()
    values: Sequence[Value] = (False, True)
    """The first is the default."""
    when: str = ""
    suggested: Value | None = None
    """Its value in the preset from which a search starts."""


def short(function: str) -> str:
    """Without a prefix of capitals, by which libraries keep their schemes apart."""
    return _NAMESPACE.sub("", function)


def all_of(*conditions: str) -> str:
    kept = list(dict.fromkeys(filter(None, conditions)))
    return " and ".join(f"({each})" if " or " in each and len(kept) > 1 else each for each in kept)


def any_of(conditions: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(conditions))


def only_if(condition: str, text: str) -> str:
    return f"{{% if {condition} %}}\n{text}\n{{% endif %}}" if condition and text else text


class Offers:
    def __init__(self) -> None:
        self.switches: dict[str, Offer] = {}
        self.by_loop: dict[Loop, list[str]] = defaultdict(list)
        self.refusals: dict[Loop, list[str]] = defaultdict(list)

    def add(self, offer: Offer, loops: Iterable[Loop] = ()) -> str:
        """Gives its name, which is made one that no other switch can be taken for."""
        wanted, taken = re.sub(r"\W", "_", offer.name).lower().strip("_"), set(map(squeezed, self.switches))
        names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
        name = next(each for each in names if squeezed(each) not in taken)
        self.switches[name] = replace(offer, name=name)
        for loop in loops:
            self.by_loop[loop].append(name)
        return name
