"""The functions that are to be offloaded, as they stand in a kernel's C."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dse.csource.outline import Function, find_functions
from dse.errors import InputError, unknown_choice
from dse.kernel import Kernel


def shared_names(software: Kernel, hardware: Kernel) -> list[str]:
    """The functions that both define."""
    in_hardware = {each.name for each in find_functions(hardware.sources)}
    return list(
        dict.fromkeys(each.name for each in find_functions(software.sources) if each.name in in_hardware)
    )


def check_names(names: Iterable[str], software: Kernel, hardware: Kernel, where: str) -> None:
    shared = shared_names(software, hardware)
    sides = {"software": find_functions(software.sources), "hardware": find_functions(hardware.sources)}
    for name in names:
        counts = {side: sum(each.name == name for each in found) for side, found in sides.items()}
        if not any(counts.values()):
            raise unknown_choice("function", name, shared, where)
        for side, count in counts.items():
            if count == 0:
                raise InputError(
                    f"{where}: the {side} variant has no function '{name}'. Choose another with "
                    f"{'--software' if side == 'software' else '--variant'}, or one that both have: "
                    f"{', '.join(shared)}."
                )
            if count > 1:
                raise InputError(
                    f"{where}: the {side} defines '{name}' {count} times. Give each its own name."
                )


def definitions(kernel: Kernel, names: Iterable[str]) -> list[Function]:
    found = {each.name: each for each in find_functions(kernel.sources)}
    if missing := [name for name in names if name not in found]:
        raise InputError(f"cannot find the definition of '{missing[0]}'. Write it out, and not by a macro.")
    return [found[name] for name in names]


def with_openings(sources: Mapping[str, str], openings: Mapping[Function, str]) -> dict[str, str]:
    """The sources, with each text put just inside its function's opening brace."""
    changed = dict(sources)
    for function in sorted(openings, key=lambda each: each.body_start, reverse=True):
        text, at = changed[function.file], function.body_start
        changed[function.file] = text[:at] + openings[function] + text[at:]
    return changed
