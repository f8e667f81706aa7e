"""Finds conditions that a misspelling has made constant.

Only the design's own folder is read: what it shares with other designs may name words that it lacks.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, starmap
from pathlib import Path

import jinja2
from jinja2 import nodes

from dse.designs.expressions import StrictEnvironment, Word
from dse.designs.instance import Instance
from dse.designs.render import EXTENSIONS
from dse.designs.space import Space
from dse.designs.switches import Switch, Value, value_text
from dse.errors import InputError, unknown_choice
from dse.reading.text import read_text

_PARSER = StrictEnvironment(extensions=EXTENSIONS)


def _compared_words(tree: nodes.Template) -> Iterator[tuple[str, str, int]]:
    """Each global name, a text that it is compared with, and the line."""
    local = {each.name for each in tree.find_all(nodes.Name) if each.ctx != "load"}
    for comparison in tree.find_all(nodes.Compare):
        left, operator, right = comparison.expr, comparison.ops[0].op, comparison.ops[0].expr
        pairs = [(left, right), (right, left)] if operator in ("eq", "ne") else []
        if operator in ("in", "notin") and isinstance(right, nodes.Tuple | nodes.List):
            pairs = [(left, item) for item in right.items]
        for name, word in pairs:
            match name, word:
                case nodes.Name(), nodes.Const(value=str()) if name.name not in local:
                    yield name.name.lower(), word.value, word.lineno


def _misspelling(name: str, word: str, choices: Mapping[str, Sequence[Value]], where: str) -> Iterator[str]:
    if name not in choices or Word(word) in choices[name]:
        return
    if any(isinstance(value, str) for value in choices[name]):
        kind = {"operation": name, "param_set": "parameter set"}.get(name, f"value of {name}")
        yield str(unknown_choice(kind, word, map(value_text, choices[name]), where))
    else:
        yield f"{where}: {name} is never the text '{word}'. Write its value without quotes."


def _in_templates(folder: Path, choices: Mapping[str, Sequence[Value]]) -> Iterator[str]:
    for path in sorted(folder.rglob("*.j2")):
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        try:
            tree = _PARSER.parse(read_text(path))
        except (jinja2.TemplateSyntaxError, InputError, RecursionError):
            continue  # Rendering reports it, if the design uses the file.
        for name, word, line in _compared_words(tree):
            yield from _misspelling(name, word, choices, f"{path}:{line}")


def _extremes(instance: Instance) -> list[Instance]:
    """Every parameter set, with the settings as they are and at both ends."""
    design = instance.design
    lowest = {name: each.lowest for name, each in design.settings.items()}
    ends = (instance.settings, design.highest_settings, lowest)
    return [Instance(design, param_set, settings) for settings, param_set in product(ends, design.param_sets)]


def _can_change(switch: Switch, spaces: Iterable[Space]) -> bool:
    others = [value for value in switch.values if value != switch.default]
    try:
        return not others or any(space.requiring(switch, others).count() for space in spaces)
    except InputError:
        return True  # Whatever uses that parameter set reports it.


def dead_conditions(instance: Instance, switches: Collection[str]) -> Iterator[str]:
    """With `switches`, only their rules, and the templates' comparisons of them."""
    design, folder = instance.design, instance.design.folder
    instances, space_of = _extremes(instance), cache(Space)
    choices: dict[str, Sequence[Value]] = {name: each.values for name, each in design.switches.items()}
    choices |= {"operation": list(design.operations), "param_set": list(design.param_sets)}
    for switch in (design.switches[name] for name in switches or design.switches):
        rules = [rule for rule in (switch.when, switch.allow) if rule]
        own = [rule for rule in rules if Path(rule.where).is_relative_to(folder)]
        misspelt = [
            message
            for rule in own
            for name, word, _ in _compared_words(_PARSER.parse("{{ " + rule.text + " }}"))
            for message in _misspelling(switch.name if name == "value" else name, word, choices, rule.where)
        ]
        yield from misspelt
        spaces = starmap(space_of, product(instances, switch.operations))
        if own and not misspelt and not _can_change(switch, spaces):
            yield (
                f"{switch.where}: the switch '{switch.name}' can never leave its default, in any operation "
                f"or parameter set. Correct its rule: {'; '.join(rule.text for rule in rules)}."
            )
    yield from _in_templates(folder, {name: choices[name] for name in switches or choices})
