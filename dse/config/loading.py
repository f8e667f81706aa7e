"""Finds a config, reads it, and lays a command's options over it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, get_origin

import pydantic

from dse.backends import kinds
from dse.backends.vitis.settings import VitisSettings
from dse.config.model import Config, SearchSettings
from dse.config.site_settings import BATCH_SYSTEMS, AdmissionSettings, ClusterSettings
from dse.designs import Design, Instance, Value, bundled_designs, load_design
from dse.designs.manifest import MANIFEST
from dse.designs.switches import read_operation_names
from dse.errors import InputError, unknown_choice
from dse.measurements import MORE_IS_BETTER
from dse.options import SAMPLERS, Options
from dse.parts import DEFAULT_PART, RESOURCES, Part, bundled_parts, find_part, is_ecp5
from dse.reading import spelling
from dse.reading.text import read_text, user_path, with_home
from dse.reading.yaml_file import NOTHING, Node, parse_yaml, read_fields, refuse_split_numbers
from dse.system.bundled import data_folder

AREA_METRICS = ("equivalent", "lut", "utilization")
DEFAULT_CLOCK_NS = 3.3
_KEYS = (
    *("param_set", "settings", "operations", "backend", "part", "clock_ns", "area", "limits", "switches"),
    *("search", "cosim_budget", "vitis", "admission", "cluster"),
)
_UNITS = {"gb": "gb?", "hours": "h|hrs?|hours?", "s": "s|secs?|seconds?"}
_CHOICES = {"batch": ("batch system", BATCH_SYSTEMS), "sampler": ("sampler", SAMPLERS)}
_Section = TypeVar("_Section", bound=pydantic.BaseModel)


def bundled_configs() -> list[str]:
    return sorted(path.stem for path in data_folder("configs").glob("*.yaml"))


def _names_a_design(path: Path) -> bool:
    """A config does, and a manifest does not."""
    return spelling.find_name("design", parse_yaml(read_text(path), str(path)).entries()) is not None


def _locate(source: str | Path) -> tuple[Path | None, dict[str, Node]]:
    path = user_path(str(source))
    if path.name == MANIFEST and path.is_file() and not _names_a_design(path):
        path = path.parent
    if path.is_dir() or not path.exists():
        name = path.stem if path.suffix in (".yaml", ".yml") else path.name
        is_bare = str(source) == path.name
        if is_bare and (bundled := spelling.find_name(name, bundled_configs())):
            path = data_folder("configs") / f"{bundled}.yaml"
        elif (path / MANIFEST).is_file():
            return None, {"design": Node(str(path.absolute()), "")}
        elif is_bare and spelling.find_name(name, bundled_designs()):
            return None, {"design": Node(name, "")}
        else:
            beside = sorted(str(file) for file in path.parent.glob("*.y*ml")) if path.parent.is_dir() else []
            raise unknown_choice("config", source, [*beside, *bundled_configs()], f"there is no file {path}")
    return path, read_fields(path, *_KEYS, required=["design"])


def _limit_name(key: str, where: str) -> str:
    """`LUTs` and `BRAM18K` are clear. A bare `bram` is not: Vivado counts 36 Kb tiles."""
    return spelling.match_singular("resource", key, (*RESOURCES, *MORE_IS_BETTER), where)


def _part(node: Node) -> Part:
    if not isinstance(node.value, dict):
        return find_part(node.text(), node.where)
    fields = node.fields("like", "family", "timing", *RESOURCES, required=["name"])
    name = fields["name"].text().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", name):
        raise fields["name"].error(f"'{name}' is not a part's name. Write it like {DEFAULT_PART}.")
    changes: dict[str, Any] = {
        key: fields[key].integer(minimum=1 if key == "lut" else 0) for key in RESOURCES if key in fields
    }
    if "like" in fields:
        part = find_part(fields["like"].text(), fields["like"].where)
    else:
        node.fields("name", "like", "uram", required=("family", "timing", *RESOURCES[:-1]))
        part = Part(name, "", "", 0, 0, 0, 0, 0)
    for key in fields.keys() & {"family", "timing"}:
        changes[key] = fields[key].choice(
            key, sorted({getattr(each, key) for each in bundled_parts().values()})
        )
    part = replace(part, name=name, **changes)
    if same := next((each for each in bundled_parts().values() if each.name.lower() == name), None):
        if same.family != part.family:
            raise node.error(
                f"{same.name} is bundled, with other delays. Write 'like: {same.name}', or use another name."
            )
        # A config may be older than the part's place in the table.
        return replace(part, name=same.name, timing=same.timing)
    if is_ecp5(name) == part.is_amd:
        raise node.error("the name of a part starts with LFE5 if it is an ECP5, and only then.")
    if part.timing not in (
        tables := {each.timing for each in bundled_parts().values() if each.family == part.family}
    ):
        raise unknown_choice(f"{part.family} timing", part.timing, sorted(tables), node.where)
    return part


def _limits(node: Node, part: Part) -> dict[str, int]:
    limits: dict[str, int] = {name: getattr(part, name) for name in RESOURCES}
    for name, entry in node.matched(_limit_name).items():
        if entry.value is None:
            continue
        if share := re.fullmatch(r"(\d{1,3}(?:\.\d{1,9})?)\s*%", entry.text()):
            if name not in RESOURCES:
                raise entry.error(
                    f"{name} is no share of the part. Give the least that will do, such as 20k."
                )
            limits[name] = int(limits[name] * float(share[1]) / 100)
        else:
            limits[name] = entry.integer(minimum=0)
    return limits


def _settings(node: Node, design: Design) -> dict[str, int]:
    values = {}
    for name, entry in node.named("setting", design.settings).items():
        setting = design.settings[name]
        truth = spelling.truth_word(entry.text()) if (setting.lowest, setting.highest) == (0, 1) else None
        values[name] = entry.integer() if truth is None else int(truth)
        if not setting.lowest <= values[name] <= setting.highest:
            raise entry.error(
                f"{name} must be from {setting.lowest} to {setting.highest}, not {values[name]}."
            )
    return values


def _filled(node: Node) -> list[Node]:
    if not node.words():
        raise node.error("this needs at least one value. Give one, or remove the key.")
    return node.words()


def _narrowed(node: Node, design: Design) -> dict[str, tuple[Value, ...]]:
    narrowed = {}
    for name, entry in design.retired.values(node).named("switch", design.switches).items():
        switch = design.switches[name]
        wanted = [switch.parse(item.text(), item.where) for item in _filled(entry)]
        narrowed[name] = tuple(value for value in switch.values if value in wanted)
    return narrowed


def _without_own_unit(key: str, text: str) -> str:
    """`memory_gb: 32G` and `hours: 12 h` say no more than their keys do."""
    units = [_UNITS[word] for word in key.split("_") if word in _UNITS]
    return re.sub(rf"(?i)(?<=\d)\s*({units[0]})$", "", text) if units else text


def _section(model: type[_Section], node: Node, folder: Path) -> _Section:
    fields = node.fields(*model.model_fields)
    values: dict[str, object] = {}
    for name, entry in fields.items():
        annotation = model.model_fields[name].annotation
        if get_origin(annotation) is tuple:
            values[name] = [item.text() for item in entry.items()]
        elif annotation is bool:
            values[name] = entry.truth()
        elif annotation in (int, int | None):
            values[name] = entry.integer()
        elif annotation in (float, float | None):
            values[name] = spelling.parse_number(_without_own_unit(name, entry.text()), entry.where)
        elif annotation in (Path, Path | None):
            values[name] = user_path(entry.text(), folder.absolute(), entry.where)
        elif name in _CHOICES:
            values[name] = entry.choice(*_CHOICES[name])
        else:
            values[name] = entry.text()
    try:
        return model.model_validate(values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else "this section"
        reason = first["msg"].removeprefix("Value error, ")
        raise fields.get(name, node).error(f"{name} cannot be {first['input']!r}: {reason}.") from error


def _vitis(node: Node, folder: Path) -> VitisSettings:
    places = {key: entry.where for key, entry in node.fields(*VitisSettings.model_fields).items()}
    settings = _section(VitisSettings, node, folder)
    if settings.wrapper and "/" in settings.wrapper[0]:  # A bare command is left for PATH.
        command = str(folder.absolute() / with_home(settings.wrapper[0]))
        settings = settings.model_copy(update={"wrapper": (command, *settings.wrapper[1:])})
    return settings.placed(places)


def _cluster(node: Node, folder: Path) -> ClusterSettings:
    cluster = _section(ClusterSettings, node, folder)
    if cluster.scheduler is not None and cluster.batch:
        raise node.error("'scheduler' names a running cluster, and 'batch' starts one. Keep one of them.")
    if not cluster.batch and (idle := sorted(cluster.model_fields_set - {"scheduler", "wait_s"})):
        raise node.error(f"'{idle[0]}' describes a batch job. Add 'batch: slurm' or 'batch: lsf'.")
    return cluster


def load_config(
    source: str | Path,
    *,
    param_set: str | None = None,
    part: str | None = None,
    clock: str | float | Sequence[str | float] | None = None,
) -> Config:
    """Read a YAML file, a bundled config by its name, or a design's folder. Other arguments override it."""
    path, fields = _locate(source)
    folder = path.parent if path else Path()
    design = load_design(fields["design"].text(), folder, fields["design"].where)
    if param_set is not None:
        fields["param_set"] = Node(param_set, "--param-set")
    if clocks := [clock] if isinstance(clock, str | int | float) else clock:
        words = [word for each in clocks for word in _filled(Node(str(each), "--clock"))]
        fields["clock_ns"] = Node(words, "--clock")

    def entry(key: str, default: str | None = None) -> Node:
        return fields.get(key, Node(default, "") if default else NOTHING)

    chosen_part = _part(entry("part", DEFAULT_PART))
    if part is not None and spelling.squeezed(part) != spelling.squeezed(chosen_part.name):
        chosen_part = find_part(part, "--part")
    if "operations" in fields:
        _filled(fields["operations"])
    refuse_split_numbers(entry("clock_ns").items())
    periods = (
        spelling.parse_clock_ns(item.text(), item.where)
        for item in _filled(entry("clock_ns", str(DEFAULT_CLOCK_NS)))
    )
    instance = Instance(
        design,
        entry("param_set", design.default_param_set).choice("parameter set", design.param_sets),
        _settings(entry("settings"), design),
    )
    named = read_operation_names(entry("operations"), design.operations)
    if param_set is not None and instance.param_set in design.joined_sets:
        named = ()  # They are those of the file's own parameter set.
    config = Config(
        path=path,
        instance=instance,
        operations=named or instance.usual_operations,
        backend=entry("backend", kinds.AUTO).choice("backend", kinds.CHOICES),
        part=chosen_part,
        clocks_ns=tuple(dict.fromkeys(periods)),
        preset_clocks=not clocks,
        area=entry("area", AREA_METRICS[0]).choice("area metric", AREA_METRICS),
        limits=_limits(entry("limits"), chosen_part),
        switches=_narrowed(entry("switches"), design),
        search=_section(SearchSettings, entry("search"), folder),
        cosim_budget=fields["cosim_budget"].integer(minimum=0) if "cosim_budget" in fields else None,
        vitis=_vitis(entry("vitis"), folder),
        admission=_section(AdmissionSettings, entry("admission"), folder),
        cluster=_cluster(entry("cluster"), folder),
    )
    for operation in config.operations:
        config.instance.arguments(config.operation(operation))
        if not config.space(operation).count():
            raise InputError(
                f"{entry('switches').where}: these switches leave no variant of {operation} for "
                f"{config.param_set}: they break a switch's 'allow' rule. Widen them."
            )
    return config


def operation_words(spelt: str | Sequence[str] | None) -> list[str]:
    """Those named, singly or with commas between."""
    return [
        word.strip()
        for text in ([spelt] if isinstance(spelt, str) else spelt or [])
        for word in text.split(",")
    ]


def configure(source: str | Path, options: Options) -> Config:
    """The config, with each option that was given in the place of its key."""
    config = load_config(source, param_set=options.param_set, part=options.part, clock=options.clock)
    search = {name: value for name in vars(config.search) if (value := getattr(options, name)) is not None}
    cluster = {} if options.scheduler is None else {"scheduler": options.scheduler.strip(), "batch": None}
    named = dict.fromkeys(map(config.operation, operation_words(options.operations)))
    return replace(
        config,
        operations=tuple(named) or config.operations,
        backend=kinds.backend_for(options.backend or config.backend, config.part),
        search=config.search.model_copy(update=search),
        cluster=config.cluster.model_copy(update=cluster),
    )
