"""The cycles that the interface of an export adds to a core's, where neither stream ever stalls.

Each count follows the states of that interface's Verilog, and the tests compare it with a simulation.
"""

from __future__ import annotations

from statistics import fmean

from dse.csource.outline import find_functions
from dse.csource.splits import Split, find_splits
from dse.kernel import Argument, Case, Kernel
from dse.measurements import Traffic
from dse.service import Service
from dse.wrapper.interface import CannotWrap, stream_bytes, word_bytes

_BEAT_BYTES = 4
"""Of a single operation's streams."""
_AROUND_A_CALL = 10
"""The header of a single operation's response, and its wrapper's changes of state."""
_AROUND_A_REQUEST = 9
"""The write of COMMAND, the read of STATUS, and the wrapper's changes of state."""
_MESSAGE_LENGTH = "mlen"


def _ceil(count: int, size: int) -> int:
    return -(-count // size)


def request_cycles(kernel: Kernel, request_bytes: int, response_bytes: int) -> int:
    """For a request of one part. A word is cleared as it is sent, and the rest of the request afterwards."""
    beat = stream_bytes(kernel)
    taken, given = _ceil(request_bytes, beat), _ceil(response_bytes, beat)
    beats = taken + given + max(taken - given, 1)
    return beats * (beat // word_bytes(kernel)) + 2 * bool(given) + _AROUND_A_REQUEST


def _message_bytes(service: Service, case: Case) -> int | None:
    """Without the context before it, as the single operations count."""
    command = service.command(case.number("command"))
    if not command or not command.streams:
        return None
    has_context = "ctx" in service.measured_level.sizes[command.operation or ""]
    return case.number("length") - (2 + case.inputs["data"][1] if has_context else 0)


def _of_commands(kernel: Kernel, service: Service) -> Traffic:
    cases = kernel.workload
    cycles = [request_cycles(kernel, case.number("length"), (case.returns or 0) >> 16) for case in cases]
    lengths = [length for case in cases if (length := _message_bytes(service, case)) is not None]
    return Traffic(
        operations=len(service.operations),
        transfer_cycles=fmean(kernel.round_cycles(cycles)),
        message_bytes=fmean(lengths) if lengths else None,
    )


def _steps_and_rows(argument: Argument, split: Split | None) -> tuple[int, int]:
    """The cycles that move it, and those that clear it. Bytes that do not lie in order move by element."""
    element, length = argument.element_bytes, argument.length or 1
    reshaped, kind, factor = split or Split(False, "cyclic", 1)
    if not argument.length or (kind == "complete" and not reshaped):
        return _ceil(argument.size_bytes, _BEAT_BYTES), 1
    parts = length if kind == "complete" else min(factor or 1, length)
    word = element * (parts if reshaped else 1)
    stride = 1 << (word - 1).bit_length()
    bank_bytes = stride * _ceil(length, parts)
    if reshaped:
        is_in_order = kind != "block" and word == stride
    else:
        is_in_order = kind == "block" and not bank_bytes % _BEAT_BYTES
    step = _BEAT_BYTES if is_in_order or factor == 1 else min(element, _BEAT_BYTES)
    return _ceil(argument.size_bytes, step), max(_ceil(bank_bytes, max(stride, step)), 2)


def _of_one_operation(kernel: Kernel) -> Traffic:
    """Every argument moves whole, however much of it a call uses."""
    functions = find_functions(kernel.sources)
    top = next((each for each in functions if each.name == kernel.top), None)
    names = dict(zip(kernel.arguments, top.parameter_names if top else (), strict=False))
    taken, given, rows = 0, {"void": 0, "int64_t": 2, "uint64_t": 2}.get(kernel.return_type, 1), 1
    for each in kernel.arguments:
        splits = (
            find_splits(functions, top, names[each]) if top and each in names and each.length else iter(())
        )
        steps, own_rows = _steps_and_rows(each, next(splits, None))
        taken += steps * (each.direction != "out")
        given += steps * (each.direction != "in")
        rows = max(rows, own_rows)
    known = ({**case.expected, **case.inputs} for case in kernel.timed_cases)
    lengths = [int.from_bytes(each[_MESSAGE_LENGTH], "little") for each in known if _MESSAGE_LENGTH in each]
    return Traffic(
        transfer_cycles=max(taken, 1) + given + rows + _AROUND_A_CALL,
        message_bytes=fmean(lengths) if lengths else None,
    )


def traffic_of(kernel: Kernel) -> Traffic | None:
    """None for a core of commands that has no workload, or that the wrapper does not fit."""
    if not kernel.service:
        return _of_one_operation(kernel)
    try:
        return _of_commands(kernel, kernel.service) if kernel.workload else None
    except CannotWrap:
        return None
