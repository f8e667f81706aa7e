"""Where the cycles and the area of an operation's baseline are, by the built-in compiler."""

from __future__ import annotations

import re
import traceback
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.config import Config
from dse.csource.editing.document import Document
from dse.csource.outline import find_functions
from dse.errors import DseError
from dse.kernel import Kernel
from dse.measurements import Resources, StageResult
from dse.results.metrics import area_weights
from dse.samplers.guided.shares import shares
from dse.verify import run_gate

_PROFILED_CASES = 2
_LABEL = re.compile(r"(\w+):\s*(?:for|while|do)\b")
_LEAK = "timing leak: "


class Unbuildable(DseError):
    """An operation cannot be made hardware."""


@dataclass(frozen=True)
class Profile:
    cycles: float
    area: float
    leak: str | None
    """Where a secret decides the timing."""
    loops: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By function and label, the cycles in it."""
    own_cycles: Counter[str] = field(default_factory=Counter)
    """By function, without its callees'."""
    own_area: Counter[str] = field(default_factory=Counter)
    """By function, of all its instances and without its callees."""
    own_dsps: Counter[str] = field(default_factory=Counter)
    instances: Counter[str] = field(default_factory=Counter)
    widest: Counter[str] = field(default_factory=Counter)
    """By function, its most instances in one caller."""
    calls: Counter[str] = field(default_factory=Counter)


def _in_users_terms(reason: str, kernel: Kernel, document: Document) -> str:
    """A rendered line is known by its text, and by that of the lines before it where several are alike."""
    ((name, text),) = kernel.sources.items()
    rendered = [each for each in enumerate(map(str.split, text.split("\n")), 1) if each[1]]
    written = [
        each
        for each in zip(document.origins, map(str.split, document.text.split("\n")), strict=True)
        if each[1]
    ]

    def place(found: re.Match[str]) -> str:
        before = [words for number, words in rendered if number <= int(found[1])]
        matches = list(range(len(written)))
        for back, words in enumerate(reversed(before)):
            if not (alike := [at for at in matches if at >= back and written[at - back][1] == words]):
                break
            matches = alike
        where = written[matches[0]][0]
        return f"{Path(where.file).name}:{where.line}" if len(matches) < len(written) else "the top"

    return re.sub(r"\bloop_\w+: ", "", re.sub(rf"\b{re.escape(name)}:(\d+)(?::\d+)?", place, reason))


def _tallied(result: StageResult, kernel: Kernel, config: Config, leak: str | None) -> Profile:
    weights = area_weights(result.resources, config.area, config.part)

    def area(resources: Resources) -> float:
        return sum(weight * (getattr(resources, name) or 0) for name, weight in weights.items())

    found = Profile(result.cycles or 0, area(result.resources), leak)
    (text,) = kernel.sources.values()
    lines = text.split("\n")
    starts = {text.count("\n", 0, each.body_start) + 1: each.name for each in find_functions(kernel.sources)}
    divided = shares(result, config.area, config.part)
    found.own_cycles.update({name: round(share * found.cycles) for name, share in divided["cycles"].items()})
    found.own_area.update(
        {name: round(share * found.area) for name, share in divided["areas"][next(iter(weights))].items()}
    )
    by_name = {module.name: module for module in result.modules}
    for module in result.modules:
        function = module.function or module.name
        found.instances[function] += module.instances or 0
        found.calls[function] += round(module.calls or 0)
        for child in map(by_name.__getitem__, module.children):
            name = child.function or child.name
            found.widest[name] = max(found.widest[name], (child.instances or 0) // (module.instances or 1))
        if not any(by_name[each].resources.dsp for each in module.children):
            found.own_dsps[function] = max(found.own_dsps[function], module.resources.dsp or 0)
        for loop in module.loops:
            number = int(loop.location.rpartition(":")[2]) if loop.location else 1
            # A loop may have been inlined, and several may share a line.
            for label in (
                each for each in _LABEL.findall(lines[number - 1]) if re.search(rf"{each}(?!\d)", loop.name)
            ):
                found.loops[starts[max(each for each in starts if each <= number)], label] += round(
                    loop.total_cycles or 0
                )
    return found


def profile(config: Config, operation: str, document: Document) -> Profile:
    """`document` is the text from which the config's design was made."""
    kernel = config.kernel(config.variant(operation))
    if not (verdict := run_gate(kernel)).ok:
        raise Unbuildable(
            f"joined into one file, with __SYNTHESIS__ defined, it differs from your files: "
            f"{_in_users_terms(verdict.reason or '', kernel, document)}. "
            "Look for a read of an unset variable, and for code that __SYNTHESIS__ changes."
        )
    kernel, leak = replace(kernel, workload=kernel.workload[:_PROFILED_CASES]), None
    while True:
        try:
            (result,) = BuiltinBackend().build(Job(kernel, config.part, config.clocks_ns[0]))
        except AssertionError as error:  # As in a sweep, it must not take the other operations with it.
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise Unbuildable(
                f"it meets a bug of the built-in compiler, at {Path(place.filename).name}:{place.lineno}."
            ) from error
        if result.status == "ok":
            return _tallied(result, kernel, config, leak)
        reason = _in_users_terms(result.reason or "", kernel, document)
        if leak or _LEAK not in reason:
            raise Unbuildable(reason)
        leak = reason.replace(_LEAK, "").partition(". Compute both")[0]
        kernel = replace(kernel, secrets=(), constant_time=())
