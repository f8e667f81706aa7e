"""Turns a variant into one self-contained source file."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from dse.csource.conditionals import synthesized_text
from dse.csource.prune import defines, prune
from dse.csource.tidy import tidy
from dse.designs.blackboxes import bound
from dse.designs.design import Design
from dse.designs.expressions import StrictEnvironment, bounded_range, with_words
from dse.designs.headers import Headers
from dse.designs.instance import Instance
from dse.designs.space import Variant
from dse.designs.switches import AUTO_PIPELINE, value_text
from dse.errors import InputError, unknown_choice
from dse.kernel import Blackbox, Kernel
from dse.reading.spelling import problem
from dse.reading.text import MEGABYTE, read_text

MAX_RENDERED_BYTES = 16 * MEGABYTE
MAX_RANGE_TOTAL = 1 << 24
EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")


class _CompiledTemplates(jinja2.BytecodeCache):
    """Each rendering has its own environment, whose globals every import sees; this keeps that cheap."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_TRAILING_COMMENT = re.compile(r"(?m)((?<=\S)(?<![%#]\})[ \t]*\{#(?:(?![{#][#}]).)*)(?<![-+])#\}$")
"""Jinja would take the line's end with a comment that follows C, and join the next line to a pragma."""
_COMPILED = _CompiledTemplates()


def _c_table(values: Iterable[object], per_line: int = 8, format: str = "{}") -> str:
    texts = [format.format(value) + "," for value in values]
    width = max(map(len, texts), default=0)
    rows = (texts[start : start + per_line] for start in range(0, len(texts), per_line))
    return "\n".join(" ".join(text.ljust(width) for text in row).rstrip() for row in rows).removesuffix(",")


def _counting_range() -> Callable[..., range]:
    """For one rendering: nested loops that write nothing would pass every other limit."""
    total = 0

    def counted(*bounds: int) -> range:
        nonlocal total
        total += len(values := bounded_range(*bounds))
        if total > MAX_RANGE_TOTAL:
            raise ValueError(f"the ranges together are over the limit of {MAX_RANGE_TOTAL:,} values")
        return values

    return counted


def _words(frame: traceback.FrameSummary) -> list[str]:
    lines = read_text(Path(frame.filename)).split("\n")
    return re.findall(r"\w+", "".join(lines[(frame.lineno or 1) - 1 :][:1]))


def _located(error: Exception, paths: Iterable[Path], variables: Mapping[str, Any], where: str) -> InputError:
    files = set(map(str, paths))
    if isinstance(error, jinja2.TemplateSyntaxError):
        return problem(f"{error.filename}:{error.lineno}", f"{error.message}")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    undefined = re.fullmatch(r"'(\w+)' is undefined", str(error))
    # A name that is passed to a macro fails inside it, but was misspelt in the call.
    naming = [frame for frame in frames if undefined and undefined[1] in _words(frame)]
    for frame in naming[:1] or frames[-1:]:
        where = f"{frame.filename}:{frame.lineno}"
    if undefined:
        return unknown_choice("name", undefined[1], sorted(variables), where)
    is_explained = isinstance(error, jinja2.TemplateError | InputError)
    return problem(where, str(error) if is_explained else f"{type(error).__name__}: {error}")


def _variables(instance: Instance, variant: Variant) -> dict[str, Any]:
    operations = instance.design.operations
    signatures = {
        name: instance.signature(name)
        for name in operations
        if name == variant.operation or not operations[name].serves
    }
    return {
        "argument_sizes": {each.name: each.size_bytes for each in instance.arguments(variant.operation)},
        "levels": [member.constants for member in instance.members],
        "service": instance.service(variant.operation),
        **instance.variables(variant.operation),
        **with_words(variant.values),
        "top": instance.design.operations[variant.operation].top,
        "signature": signatures[variant.operation],
        "signatures": signatures,
    }


def expand(instance: Instance, variant: Variant, headers: Headers | None = None) -> tuple[str, list[Path]]:
    """The templates' raw output with the design's headers inside, and the files that gave it."""
    operation = instance.design.operations[variant.operation]
    text, paths = _expanded(
        instance.design, operation.template, _variables(instance, variant), operation.where
    )
    headers = headers or Headers(instance.design.folders)
    return headers.inlined(text, (paths[0],)), [*paths, *headers.paths]


def _expanded(
    design: Design, template: str, variables: Mapping[str, Any], where: str
) -> tuple[str, list[Path]]:
    paths: list[Path] = []

    def load(name: str) -> tuple[str, str, None]:
        for folder in design.folders:
            if (path := folder / name).is_file():
                paths.append(path)
                return _TRAILING_COMMENT.sub(r"\1+#}", read_text(path)), str(path), None
        raise jinja2.TemplateNotFound(
            name, f"there is no template '{name}' in {' or '.join(map(str, design.folders))}"
        )

    environment = StrictEnvironment(
        loader=jinja2.FunctionLoader(load),
        bytecode_cache=_COMPILED,
        optimized=False,  # Folding constants costs more than the few renderings save.
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        extensions=EXTENSIONS,
    )
    environment.globals.update(variables, range=_counting_range())
    environment.filters["c_table"] = _c_table
    pieces, size = [], 0
    try:
        for piece in environment.get_template(template).generate():
            pieces.append(piece)
            size += len(piece)
            if size > MAX_RENDERED_BYTES:
                raise ValueError(f"the rendered C is over the limit of {MAX_RENDERED_BYTES // MEGABYTE} MB")
    except Exception as error:
        raise _located(error, [*paths, *design.helpers], variables, where) from error
    return "".join(pieces), paths


def needed_source(instance: Instance, variant: Variant, headers: Headers | None = None) -> str:
    """The part of the templates' output that is synthesized, and that the top function reaches."""
    operation = instance.design.operations[variant.operation]
    text, paths = expand(instance, variant, headers)
    try:
        text = synthesized_text(text, instance.design.language == "c++")
    except InputError as error:
        raise problem(str(paths[0]), str(error)) from error
    needed = prune(text, operation.top)
    if needed is None:
        raise problem(
            operation.where,
            f"{paths[0]} does not define the function '{operation.top}'. "
            "Define it, or correct 'top'; if it is there, look for an unclosed bracket above it.",
        )
    return needed


def blackboxes(instance: Instance, variant: Variant, source: str) -> tuple[Blackbox, ...]:
    """Those that apply to the variant, and that `source` reaches."""
    design, found = instance.design, list[Blackbox]()
    for spec in design.blackboxes:
        variables = _variables(instance, variant) | {"function": spec.function}
        if spec.when and not spec.when.evaluate(variables):
            continue
        if spec.function == variables["top"]:
            raise problem(spec.where, "the top cannot be a blackbox. Call the function from a new top.")
        if defines(source, spec.function):
            texts = [
                _expanded(design, str(path), variables, spec.where)[0]
                if path.suffix == ".j2"
                else read_text(path)
                for path in spec.verilog
            ]
            found.append(bound(spec, "\n".join(texts), variables, found))
        elif not defines(expand(instance, variant)[0], spec.function):
            raise problem(
                spec.where,
                f"no template defines the function '{spec.function}'. Define its C model, or narrow 'when'.",
            )
    return tuple(found)


def render(instance: Instance, variant: Variant) -> Kernel:
    """The variant's kernel, as yet without test cases."""
    design = instance.design
    operation = design.operations[variant.operation]
    headers = Headers(design.folders)
    source = tidy(needed_source(instance, variant, headers))
    # No variant id here: variants that render alike must share their cached builds.
    title = f"/* {instance.param_set} {operation.name}, rendered by pqc-dse. */\n\n"
    vitis_only = [
        f"{name}={value_text(value)} needs Vitis"
        for name, value in variant.applied.items()
        if value in design.switches[name].vitis_only
    ]
    is_cxx = design.language == "c++"
    return Kernel(
        top=operation.top,
        sources={operation.top + (".cpp" if is_cxx else ".c"): title + source},
        arguments=instance.arguments(operation.name),
        return_type=operation.return_type,
        auto_pipeline=bool(variant.values.get(AUTO_PIPELINE)),
        vitis_only=(*(["a C++ design needs Vitis"] if is_cxx else []), *vitis_only),
        blackboxes=blackboxes(instance, variant, source),
        service=instance.service(operation.name),
        extra_seconds=instance.seconds(operation.name) - 1,
        header_lines=headers.origins(title + source),
    )
