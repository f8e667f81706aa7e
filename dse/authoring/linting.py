"""A design's mistakes: those that rendering shows, and those that only compiling and running its C does."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from dse.config import Config
from dse.designs import Space, Variant, value_text
from dse.designs.conditions import dead_conditions
from dse.designs.linting import mistakes_in
from dse.designs.origins import lines_naming, template_line
from dse.errors import InputError
from dse.programs.scheduler import drafting
from dse.verify import run_gate


def _refusal(config: Config, variant: Variant, switch: str | None = None) -> str | None:
    verdict = run_gate(config.kernel(variant))
    if verdict.ok:
        return None
    instance, design = config.instance, config.design
    where = template_line(instance, variant, verdict.source_line)
    if where is None and switch:
        where = next(iter(lines_naming(instance, variant, switch)), design.switches[switch].where)
    settings = ",".join(f"{name}={value_text(value)}" for name, value in variant.changed.items())
    return (
        f"{where or design.operations[variant.operation].where}: {variant.operation} with "
        f"{settings or 'every default'} does not pass the gate: {verdict.reason}"
    )


def _refusals(config: Config, space: Space, switches: Collection[str]) -> Iterator[str]:
    """Of each `code` value, in the plainest variant that has it."""
    try:
        refusal = _refusal(config, space.variant())
    except InputError as error:
        refusal = str(error)
    if refusal:  # Most other variants would only repeat it.
        yield refusal
        return
    for switch in space.switches:
        if switch.kind != "code" or (switches and switch.name not in switches):
            continue
        for part in (space.requiring(switch, [value]) for value in switch.values):
            try:
                if part.count() and (refusal := _refusal(config, part.plainest(), switch.name)):
                    yield refusal
            except InputError as error:
                yield str(error)


def _mistakes(config: Config, names: Sequence[str], switches: Collection[str]) -> Iterator[str]:
    yield from dead_conditions(config.instance, switches)
    for space in (Space(config.instance, operation) for operation in names):
        yield from mistakes_in(space, switches)
        yield from _refusals(config, space, switches)


def lint(config: Config, switches: Sequence[str]) -> Iterator[str]:
    """Each mistake once, as it is found. It starts with a file and line."""
    named = [config.design.switch(name, "--switch").name for name in switches]
    seen = set()
    with drafting():
        for mistake in _mistakes(config, config.operations, named):
            if mistake not in seen:
                seen.add(mistake)
                yield mistake
