"""Finds a design's folder and reads its manifest."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dse.designs.blackboxes import read_blackbox
from dse.designs.design import Design, Operation, OracleSpec, Setting, find_file
from dse.designs.expressions import FUNCTIONS, Expression
from dse.designs.operations import OPERATION_KEYS, identifier, lower_identifier, read_operation
from dse.designs.presets import PresetReader
from dse.designs.retired import Retired
from dse.designs.switches import SWITCH_KEYS, Switch, in_dependency_order, read_operation_names, read_switch
from dse.errors import unknown_choice
from dse.reading import spelling
from dse.reading.text import user_path
from dse.reading.yaml_file import NOTHING, Node, read_fields
from dse.service import FAMILIES
from dse.system.bundled import data_folder

MANIFEST = "design.yaml"
PRESETS = "presets.yaml"
_KEYS = (
    *("name", "description", "language", "template", "extends", "constants", "param_sets"),
    *("default_param_set", "settings", "derived", "helpers", "operations", "switch_groups", "switches"),
    *("oracle", "blackboxes", "retired"),
)
_BASE_GROUPS = "base groups"
"""The switch groups that a design's own list has replaced."""
_JOINS = "joins"
_ORACLE_KEYS = ("kind", "model", "digests", "randombytes", "answers")
_ORACLE_KINDS = ("baseline", "model", "nist_kem", "nist_sign", "recorded")
_RESERVED = (
    *("design", "param_set", "operation", "top", "signature", "signatures", "value", "range"),
    *FUNCTIONS,
)

Fields = dict[str, Node]


def bundled_designs() -> list[str]:
    return sorted(path.parent.name for path in data_folder("templates").glob(f"*/{MANIFEST}"))


def _find_folder(spelt: str, base: Path, where: str) -> Path:
    """A bare name means the bundled design, if there is one; `./name` always means the folder."""
    if bundled := spelling.find_name(spelt, bundled_designs()):
        return data_folder("templates") / bundled
    path = user_path(spelt, base, where)
    folder = path.parent if path.name == MANIFEST else path
    if (folder / MANIFEST).is_file():
        return folder.resolve()
    if folder.is_dir() or re.search(r"[/\\]", spelt):
        raise spelling.problem(where, f"there is no {MANIFEST} in {folder}. Name a design's folder.")
    raise unknown_choice("design", spelt, bundled_designs(), where)


def _merged(
    base: Node,
    own: Node,
    entry_keys: Sequence[str] = (),
    drop_empty: bool = True,
    name: Callable[[str, str], str] = lower_identifier,
) -> Node:
    """`own` laid over `base`. With `entry_keys`, entries of one name are merged in turn."""
    entries = dict(base.matched(name))
    for key, node in own.matched(name).items():
        if node.value is None and drop_empty and key in entries:
            del entries[key]
        elif entry_keys and key in entries and node.value is not None:
            keys = {**entries[key].named("key", entry_keys), **node.named("key", entry_keys)}
            entries[key] = Node(keys, entries[key].where)
        else:
            entries[key] = node
    return Node(entries, own.where or base.where)


def _read_chain(folder: Path, heirs: tuple[Path, ...] = ()) -> tuple[Fields, tuple[Path, ...]]:
    """A manifest's entries laid over those of the design that it extends, and the folders of both."""
    fields = read_fields(folder / MANIFEST, *_KEYS)
    if "extends" not in fields:
        return fields, (folder,)
    extends = fields["extends"]
    base_folder = _find_folder(extends.text(), folder, extends.where)
    if base_folder in (*heirs, folder):
        raise extends.error("this design extends itself, directly or through others.")
    base, folders = _read_chain(base_folder, (*heirs, folder))
    base.pop("name", None)
    if "param_sets" in fields:
        base.pop("default_param_set", None)
    retired = Retired.read(base.get("retired", NOTHING))
    if "switches" in fields:
        fields["switches"] = retired.declarations(fields["switches"])
    if own := fields.get("helpers"):
        fields["helpers"] = Node([*base.get("helpers", NOTHING).words(), *retired.files(own)], own.where)
    if "switch_groups" in fields:
        groups = (
            entry for key in (_BASE_GROUPS, "switch_groups") for entry in base.get(key, NOTHING).items()
        )
        fields[_BASE_GROUPS] = Node(list(groups), "")
    for key in ("constants", "derived", "settings", "oracle", "operations", "switches", "retired"):
        if key in base and key in fields:
            entry_keys = {"operations": OPERATION_KEYS, "switches": SWITCH_KEYS}.get(key, ())
            # A dropped switch stays as an empty entry, since it may also be a group's.
            fields[key] = _merged(
                base[key], fields[key], entry_keys, drop_empty=key not in ("switches", "retired")
            )
    if "blackboxes" in base and "blackboxes" in fields:
        fields["blackboxes"] = _merged(base["blackboxes"], fields["blackboxes"], name=identifier)
    return {**base, **fields}, (folder, *folders)


def _constant(node: Node) -> Any:
    if isinstance(node.value, list):
        return [_constant(item) for item in node.value]
    if isinstance(node.value, dict):
        return {key: _constant(item) for key, item in node.value.items()}
    text = node.text()
    if (truth := spelling.truth_word(text)) is not None:
        return truth
    if re.fullmatch(r"[+-]?(?![1-9]\d{0,2}\.\d{3}$)\d+\.\d*[1-9]\d*", text):  # 3.329 may mean 3329.
        return float(text)
    if spelling.looks_numeric(text):
        return node.integer()
    return text


def _constants(node: Node) -> dict[str, Any]:
    return {name: _constant(entry) for name, entry in node.matched(lower_identifier).items()}


def _param_sets(fields: Fields, design: str) -> dict[str, dict[str, Any]]:
    """A design without any has one, of its own name."""
    nodes = fields.get("param_sets", NOTHING).entries() or {
        design: Node(None, fields.get("name", NOTHING).where)
    }
    for name, node in nodes.items():
        if "/" in name:  # It names a folder of results, and stands in a C comment.
            raise node.error(f"'{name}' names a parameter set, and so cannot hold '/'. Rename it.")
    shared = _constants(fields.get("constants", NOTHING))
    sets = {
        name.lower(): shared | _constants(node)
        for name, node in nodes.items()
        if _JOINS not in node.entries()
    }
    return sets | {name: sets[members[-1]] for name, members in _joined_sets(fields).items()}


def _joined_sets(fields: Fields) -> dict[str, tuple[str, ...]]:
    nodes = fields.get("param_sets", NOTHING).entries()
    plain = [name.lower() for name, node in nodes.items() if _JOINS not in node.entries()]
    joined = {}
    for name, node in nodes.items():
        if name.lower() not in plain:
            members = node.fields(_JOINS)[_JOINS].words()
            if not members:
                raise node.error(f"'{name}' joins no parameter set. List them, the largest last.")
            joined[name.lower()] = tuple(each.choice("parameter set", plain) for each in members)
    return joined


def _operations(nodes: Fields, template: str, is_heir: bool) -> dict[str, Operation]:
    """A design that drops an operation of its base also drops the core that serves it."""
    operations = {name: read_operation(name, node, template) for name, node in nodes.items()}
    for name, core in list(operations.items()):
        needed = FAMILIES[core.serves.family].operations if core.serves else ()
        if missing := [each for each in needed if each not in operations]:
            if not is_heir:
                raise spelling.problem(core.where, f"'{name}' serves the operation {missing[0]}. Add that.")
            del operations[name]
    return operations


def _serving_settings(operations: Mapping[str, Operation]) -> dict[str, Setting]:
    return {
        f"serves_{name}": Setting(f"Whether the core '{core.name}' has the commands of {name}.", 1, 0, 1)
        for core in operations.values()
        if core.serves
        for name in FAMILIES[core.serves.family].operations
    }


def _setting(node: Node) -> Setting:
    fields = node.fields(required=("description", "default", "range"))
    ends = [end.integer() for end in fields["range"].items()]
    default = fields["default"].integer()
    if len(ends) != 2 or not ends[0] <= default <= ends[1]:
        raise fields["range"].error("expected [lowest, highest], with the default between them.")
    return Setting(fields["description"].text(), default, *ends)


def _group_switches(entry: Node, folders: Sequence[Path], operations: Sequence[str]) -> Fields:
    options = {"file": entry}
    if isinstance(entry.value, dict):
        options = entry.fields("operations", "when", required=["file"])
    group = read_fields(find_file(options["file"], folders), required=["switches"])["switches"]
    switches = {}
    for name, node in group.matched(lower_identifier).items():
        keys = node.fields(*SWITCH_KEYS)
        if "operations" in options:
            read_operation_names(options["operations"], operations)
            keys["operations"] = options["operations"]
        if when := options.get("when"):
            own = keys.get("when")
            keys["when"] = replace(when, value=f"({when.text()}) and ({own.text()})") if own else when
        switches[name] = Node(keys, node.where)
    return switches


def _switches(fields: Fields, folders: Sequence[Path], operations: Sequence[str]) -> dict[str, Switch]:
    shared: Fields = {}
    for entry in fields.get("switch_groups", NOTHING).items():
        shared |= _group_switches(entry, folders, operations)
    switches = _with_own_switches(shared, fields, operations)
    # A base may have gained a group since the list was written, and its rules cannot do without it.
    for entry in reversed(fields.get(_BASE_GROUPS, NOTHING).items()):
        group = _group_switches(entry, folders, operations)
        mentioned = {name for switch in switches.values() for name in switch.mentions}
        if group.keys() & mentioned - switches.keys() - _constant_nodes(fields).keys():
            switches = _with_own_switches(shared := group | shared, fields, operations)
    return switches


def _with_own_switches(shared: Fields, fields: Fields, operations: Sequence[str]) -> dict[str, Switch]:
    nodes = _merged(Node(shared, ""), fields.get("switches", NOTHING), SWITCH_KEYS).entries()
    extends = "extends" in fields
    return in_dependency_order(
        {
            name: read_switch(name, node, operations)
            for name, node in nodes.items()
            if node.value is not None or not extends
        }
    )


def _oracle(node: Node, folders: Sequence[Path], operations: Sequence[str]) -> OracleSpec:
    fields = node.fields(*_ORACLE_KEYS)
    default = "model" if "model" in fields else "baseline"
    kind = fields["kind"].choice("oracle", _ORACLE_KINDS) if "kind" in fields else default
    needed = {"baseline": (), "model": ("model",), "recorded": ("answers",)}.get(
        kind, ("digests", "randombytes")
    )
    node.fields(*_ORACLE_KEYS, required=needed)
    calls = fields.get("randombytes", NOTHING).matched(
        lambda key, where: spelling.match_operation(key, operations, where)
    )
    return OracleSpec(
        kind=kind,
        model=find_file(fields["model"], folders) if "model" in fields else None,
        digests=find_file(fields["digests"], folders) if "digests" in fields else None,
        randombytes={name: tuple(map(Expression.read, sizes.items())) for name, sizes in calls.items()},
        where=node.where,
        answers=find_file(fields["answers"], folders) if "answers" in fields else None,
    )


def presets_file(folders: Sequence[Path]) -> tuple[Path | None, bool]:
    """The nearest presets file, and whether it is that of a design which this one extends."""
    for folder in folders:
        is_bundled = folder.parent == data_folder("templates")
        path = data_folder("variants") / f"{folder.name}.yaml" if is_bundled else folder / PRESETS
        if path.is_file():
            return path, folder != folders[0]
    return None, False


def _constant_nodes(fields: Fields) -> Fields:
    constants = dict(fields.get("constants", NOTHING).matched(lower_identifier))
    for param_set in fields.get("param_sets", NOTHING).entries().values():
        constants |= param_set.matched(lower_identifier)
    return constants


def _check_names_are_distinct(fields: Fields, switches: Mapping[str, Switch]) -> None:
    constants = _constant_nodes(fields)
    others = [fields.get(key, NOTHING).matched(lower_identifier) for key in ("settings", "derived")]
    places = [(name, node.where) for group in (constants, *others) for name, node in group.items()]
    seen: dict[str, str] = {}
    for name, where in [*places, *((switch.name, switch.where) for switch in switches.values())]:
        if name in _RESERVED or name in seen:
            use = f"also defined at {seen[name]}" if name in seen else "a name that templates already have"
            raise spelling.problem(where, f"'{name}' is {use}. Rename it.")
        seen[name] = where
    spelling.refuse_alike((switch.name, switch.where) for switch in switches.values())
    for key in ("param_sets", "operations", "settings"):
        spelling.refuse_alike((name, node.where) for name, node in fields.get(key, NOTHING).entries().items())


def _each_at_its_last_place(paths: Sequence[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(paths[::-1]))[::-1]


def load_design(name_or_folder: str | Path, base: Path = Path(), where: str = "") -> Design:
    """A bundled design by its name, or the one in a folder, which may be relative to `base`."""
    spelt = str(name_or_folder.absolute() if isinstance(name_or_folder, Path) else name_or_folder)
    fields, own_folders = _read_chain(_find_folder(spelt, base, where))
    folders = (*own_folders, data_folder("templates"))

    def text(key: str, default: str) -> str:
        return fields[key].text() if key in fields else default

    def entries(key: str) -> Fields:
        return fields.get(key, NOTHING).matched(lower_identifier)

    if not entries("operations"):
        raise spelling.problem(
            f"{folders[0] / MANIFEST}:1", "a design needs at least one entry in 'operations'."
        )
    name = text("name", folders[0].name).lower()
    operations = _operations(entries("operations"), text("template", "main.c.j2"), "extends" in fields)
    param_sets = _param_sets(fields, name)
    switches = _switches(fields, folders, list(operations))
    _check_names_are_distinct(fields, switches)
    presets, inherited = presets_file(own_folders)
    retired = Retired.read(fields.get("retired", NOTHING)).among(switches)
    language, default_set = fields.get("language"), fields.get("default_param_set")
    return Design(
        name=name,
        description=text("description", ""),
        language="c++" if language and language.choice("language", ("c", "c++", "cpp")) != "c" else "c",
        folders=folders,
        param_sets=param_sets,
        default_param_set=default_set.choice("parameter set", param_sets)
        if default_set
        else next(iter(param_sets)),
        settings={key: _setting(node) for key, node in entries("settings").items()}
        | _serving_settings(operations),
        derived={key: Expression.read(node) for key, node in entries("derived").items()},
        helpers=_each_at_its_last_place(
            [find_file(item, folders) for item in fields.get("helpers", NOTHING).words()]
        ),
        operations=operations,
        switches=switches,
        presets=PresetReader(switches, list(operations), list(param_sets), inherited, retired).read(presets),
        oracle=_oracle(fields.get("oracle", NOTHING), folders, list(operations)),
        blackboxes=tuple(
            read_blackbox(function, node, folders)
            for function, node in fields.get("blackboxes", NOTHING).matched(identifier).items()
        ),
        retired=retired,
        joined_sets=_joined_sets(fields),
    )
