"""Makes an operation of a function that `--top` names."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from dse.csource import syntax
from dse.csource.ctypes import (
    BYTE,
    ArrayType,
    CType,
    IntType,
    PointerType,
    RefusedType,
    VoidType,
    holds_pointer,
    integers_in,
    is_const,
    size_of,
)
from dse.csource.errors import CompileError
from dse.csource.lexer import as_utf8
from dse.csource.reader.linker import read_program
from dse.csource.reader.preprocess import Search
from dse.csource.syntax import Ast
from dse.errors import InputError, unknown_choice
from dse.importing.reading.interface import Interval, Operation
from dse.importing.reading.joining import free_name
from dse.importing.reading.sources import MAX_SOURCE_BYTES, Sources
from dse.kernel import Argument
from dse.reading.text import MEGABYTE, read_text
from dse.verify.values import type_range


def _type_name(ctype: IntType) -> str:
    return f"{'' if ctype.signed else 'u'}int{max(ctype.width, 8)}_t"


def _argument(parameter: Ast, name: str, size: int | None, where: str) -> tuple[Argument, str]:
    """With the expression that passes it on."""
    ctype: CType = parameter.ctype
    if isinstance(ctype, RefusedType):
        raise InputError(f"{where}: {ctype.reason}")
    if isinstance(ctype, IntType):
        if size:
            raise InputError(
                f"--size {parameter.name}: it is a number, and no pointer. Use --range for its values."
            )
        return Argument(name, _type_name(ctype), None, "in"), name
    target = (
        ctype.target
        if isinstance(ctype, PointerType)
        else ctype.element
        if isinstance(ctype, ArrayType)
        else None
    )
    integers = [BYTE] if isinstance(target, VoidType) else integers_in(target) if target else []
    if target is None or holds_pointer(target) or len({each.width for each in integers}) != 1:
        raise InputError(
            f"{where}: '{parameter.name}' is neither an integer nor an array of integers of one width. "
            "Call the function from a new one whose arguments are, and name that with --top."
        )
    declared = ctype.length if isinstance(ctype, ArrayType) else None
    length = (size or declared or 1) * size_of(target) // size_of(integers[0])
    argument = Argument(name, _type_name(integers[0]), length, "in" if is_const(ctype) else "inout")
    if argument.size_bytes > MEGABYTE:
        raise InputError(
            f"{where}: '{parameter.name}' has {argument.size_bytes:,} bytes, and the limit is 1 MB, since "
            "every case is stored. Give a smaller --size."
        )
    # `char` and `long long` are not the types that stdint.h gives their widths.
    is_same = (
        isinstance(target, IntType)
        and target.width in (8, 16, 32)
        and (target.width > 8 or not target.signed)
    )
    return argument, name if is_same else f"({'const ' * is_const(ctype)}void *){name}"


def _checked(argument: Argument, wanted: Interval) -> Interval:
    least, most = type_range(argument)
    if not least <= wanted[0] <= wanted[1] <= most:
        raise InputError(
            f"--range {argument.name}: {wanted[0]} to {wanted[1]} is not a range within {argument.ctype}."
        )
    return wanted


def _operation(
    function: Ast, name: str, host: Path, where: str, sizes: Mapping[str, int], ranges: Mapping[str, Interval]
) -> Operation:
    arguments, passed, limits = list[Argument](), [], {}
    for parameter in function.parameters:
        own = free_name(parameter.name.lower(), {name, *(each.name for each in arguments)})
        argument, expression = _argument(parameter, own, sizes.get(parameter.name), where)
        arguments.append(argument)
        passed.append(expression)
        if parameter.name in ranges:
            limits[own] = _checked(argument, ranges[parameter.name])
        elif any(
            each.width == 1 for each in integers_in(getattr(parameter.ctype, "target", parameter.ctype))
        ):
            limits[own] = 0, 1
    result = function.result
    if not isinstance(result, IntType | VoidType):
        raise InputError(f"{where}: '{name}' must return an integer or nothing. Use an output argument.")
    returns = _type_name(result) if isinstance(result, IntType) else "void"
    if not arguments or (returns == "void" and all(each.direction == "in" for each in arguments)):
        raise InputError(
            f"{where}: '{name}' has no {'output' if arguments else 'argument'}. Choose another --top."
        )
    body = f"    {'return ' * (returns != 'void')}{name}({', '.join(passed)});"
    return Operation(name.lower(), name, name, tuple(arguments), body, returns, host, limits)


def plain_operations(
    sources: Sources, tops: Sequence[str], sizes: Mapping[str, int], ranges: Mapping[str, Interval]
) -> list[Operation]:
    texts = {str(path): read_text(path, MAX_SOURCE_BYTES, as_utf8) for path in sources.units}
    search = Search(
        (*sources.include_folders, *sources.folders),
        sources.defines,
        {str(path): path.parent for path in sources.units},
    )
    operations, names = [], []
    for top in tops:
        try:
            linked = read_program(texts, [top], search)
        except CompileError as error:
            raise InputError(str(error)) from None
        function = linked.definitions[top]
        assert isinstance(function, syntax.Function)
        where = linked.source_map.location(function.where)
        # One that a header defines is in every file that includes the header.
        host = (
            where.file
            if where.file in texts
            else next(
                (
                    path
                    for path, text in texts.items()
                    if re.search(rf"\b{top}\b|{re.escape(Path(where.file).name)}", text)
                ),
                next(iter(texts)),
            )
        )
        operations.append(_operation(function, top, Path(host), str(where), sizes, ranges))
        names += [each.name for each in function.parameters]
    for flag, given in (("--size", sizes), ("--range", ranges)):
        for name in sorted(given.keys() - names):
            raise unknown_choice("argument", name, dict.fromkeys(names), flag)
    if len({each.name for each in operations}) < len(operations):
        raise InputError(
            "two tops differ only in case, which the names of operations cannot. Import them apart."
        )
    return operations
