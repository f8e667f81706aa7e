"""The files of an imported design."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import yaml

from dse.csource.lexer import masked
from dse.csource.tidy import tidy
from dse.designs.instance import declarator
from dse.designs.manifest import MANIFEST, PRESETS
from dse.importing.offers import Offer
from dse.importing.reading.interface import Operation
from dse.importing.reading.joining import PART, free_name
from dse.importing.reading.preprocessing import WORD
from dse.importing.transformations.memories import MACROS, MACROS_FILE
from dse.kernel import Argument

ANSWERS = "answers.json.gz"
SUGGESTED = "suggested"
_PART = re.compile(re.escape(PART).replace(r"\{\}", r"(\S+)") + "\n")
_TAG_LINE = re.compile(r"(?m)^[ \t]*(?:\{%.*%\}|\{\{ memory\(.*)$")
_USES_MEMORY = "{{ memory("
_WIDTH = 120


class _Flow(dict[str, object]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(
    _Flow, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, flow_style=True)
)
_Dumper.add_representer(
    list, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)
)


def _yaml(entries: Mapping[str, object]) -> str:
    return yaml.dump(
        {"format": 1, **entries}, Dumper=_Dumper, sort_keys=False, width=_WIDTH, allow_unicode=True
    )


def top_names(text: str, operations: Sequence[Operation]) -> dict[str, str]:
    """By operation. A top has the name that is usual for it, unless the user's code has that too."""
    taken = set(WORD.findall(masked(text)))
    return {
        each.name: free_name(each.wanted_top + "_top" * (each.wanted_top in taken), taken)
        for each in operations
    }


def _argument(argument: Argument, operation: Operation) -> _Flow:
    parts = operation.secrets.get(argument.name, ())
    entries = {
        "type": argument.ctype != "uint8_t" and argument.ctype,
        "length": argument.length,
        "direction": argument.direction != "in" and argument.direction,
        "range": list(operation.ranges.get(argument.name, ())),
        "secret": list(parts) == [(0, argument.size_bytes)] or list(map(list, parts)),
    }
    return _Flow({key: value for key, value in entries.items() if value} or {"type": argument.ctype})


def _operation(operation: Operation, top: str, is_constant_time: bool) -> dict[str, object]:
    entries: dict[str, object] = {"top": top}
    entries |= {"returns": operation.return_type} if operation.return_type != "int" else {}
    entries |= {"constant_time": True} if is_constant_time else {}
    return entries | {"arguments": {each.name: _argument(each, operation) for each in operation.arguments}}


def _switch(offer: Offer, operations: Sequence[str], tops: Mapping[str, str]) -> dict[str, object]:
    entries: dict[str, object] = {"description": offer.description, "kind": offer.kind}
    if not isinstance(offer.values[0], bool):
        entries |= {"values": list(offer.values), "default": offer.values[0]}
    entries |= {"operations": list(offer.operations)} if set(offer.operations) != set(operations) else {}
    entries |= {"when": offer.when} if offer.when else {}
    return entries | (
        {"functions": [tops.get(each, each) for each in offer.functions]} if offer.functions else {}
    )


def _indented(template: str) -> str:
    """As C is, with each line of Jinja taken for a comment."""
    tags = iter(each.strip() for each in _TAG_LINE.findall(template))
    comment = f"/* {free_name('tag', set(WORD.findall(template)))} */"
    return re.sub(re.escape(comment), lambda _: next(tags), tidy(_TAG_LINE.sub(comment, template)))


def _templates(text: str, operations: Sequence[Operation]) -> dict[str, str]:
    for each in operations:
        head = re.escape(declarator(each.entry, each.return_type, each.arguments)).replace(r"\ ", r"\s*")
        text = re.sub(head, f"{{{{ signatures.{each.name} }}}}", text)
    start, *named = _PART.split(text)
    parts = {
        f"{name}.j2": _indented(part)
        for name, part in zip(named[::2], named[1::2], strict=True)
        if part.strip()
    }
    includes = "".join(f'{{% include "{name}" %}}\n\n' for name in parts)
    imported = f'{{% from "{MACROS_FILE}" import memory %}}\n'
    files = {name: imported * (_USES_MEMORY in part) + part for name, part in parts.items()}
    files |= {MACROS_FILE: MACROS} if _USES_MEMORY in text else {}
    return {"main.c.j2": f"{start.strip()}\n\n{includes.rstrip()}\n", **files}


def design_files(
    name: str,
    description: str,
    text: str,
    operations: Sequence[Operation],
    offers: Sequence[Offer],
    constant_time: Sequence[str],
) -> dict[str, str]:
    tops, names = top_names(text, operations), [each.name for each in operations]
    by_entry = {each.entry: tops[each.name] for each in operations}
    manifest = {
        "name": name,
        "description": description,
        "operations": {
            each.name: _operation(each, tops[each.name], each.name in constant_time) for each in operations
        },
        "oracle": {"kind": "recorded", "answers": ANSWERS},
        **({"switches": {each.name: _switch(each, names, by_entry) for each in offers}} if offers else {}),
    }
    files = {MANIFEST: _yaml(manifest), **_templates(text, operations)}
    if suggested := {each.name: each.suggested for each in offers if each.suggested is not None}:
        description = "What the import expects to pay, without having built it. A search starts from here."
        files[PRESETS] = _yaml({"presets": {SUGGESTED: {"description": description, "switches": suggested}}})
    return files
