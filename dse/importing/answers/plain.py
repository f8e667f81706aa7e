"""The answers of a function that `--top` names, to random, extreme and aimed inputs."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dse.csource.constants import constants_in
from dse.errors import InputError
from dse.importing.answers.original import (
    MOST_COINS,
    Answer,
    Answered,
    Crash,
    Original,
    built,
    coins_name,
    uneven_draws,
    with_coins,
)
from dse.importing.reading.interface import Operation
from dse.importing.reading.sources import Sources
from dse.kernel import Case
from dse.verify.oracles.aiming import QUICK, THOROUGH, Aim, aimed_inputs
from dse.verify.oracles.base import ALL_SAMPLES
from dse.verify.oracles.recorded import Recorded
from dse.verify.values import Given, encode, type_range

Questions = dict[str, dict[str, bytes]]


def _questions(operation: Operation, code: str, coins: int) -> tuple[Questions, Questions, Questions]:
    """The samples, then what the gate adds, then what the full check adds."""
    generator = random.Random(operation.name)
    ranges = {each: operation.ranges.get(each.name) or type_range(each) for each in operation.arguments}

    def encoded(values: Mapping[str, Given]) -> dict[str, bytes]:
        drawn = {coins_name(operation): generator.randbytes(coins)} if coins else {}
        return {each.name: encode(each, values[each.name]) for each in ranges} | drawn

    def drawn(draw: Callable[[int, int], int]) -> dict[str, bytes]:
        return encoded(
            {each.name: [draw(*ends) for _ in range(each.length or 1)] for each, ends in ranges.items()}
        )

    aim = Aim.at(constants_in(code), constants_in(code))
    quick, thorough = (
        list(map(encoded, aimed_inputs(aim, ranges, each, generator))) for each in (QUICK, THOROUGH)
    )
    return (
        {f"random {index}": drawn(generator.randint) for index in range(ALL_SAMPLES)},
        {f"aimed {index}": each for index, each in enumerate(quick)}
        | {"lowest inputs": drawn(min), "highest inputs": drawn(max)},
        {f"aimed {index}": each for index, each in enumerate(thorough, len(quick))},
    )


def _run(original: Original, operation: Operation, questions: Questions) -> list[Answer]:
    try:
        return original.run(operation, questions)
    except Crash as crash:
        raise InputError(
            f"{crash}. Give each pointer's number of elements with --size ARGUMENT=N, and the values that a "
            "length or an index may take with --range ARGUMENT=LOW:HIGH."
        ) from None


def _agree(first: Iterable[Answer], second: Iterable[Answer]) -> bool:
    return all(
        (a.case.expected, a.case.returns) == (b.case.expected, b.case.returns)
        for a, b in zip(first, second, strict=True)
    )


def _outputs(original: Original, operation: Operation, answers: Sequence[Answer]) -> set[str]:
    """The arrays of which no answer shows what they held before the call."""
    found = set()
    for name in (each.name for each in operation.arguments if each.direction == "inout"):
        others = {
            case.name: {**case.inputs, name: bytes(byte ^ 0xFF for byte in case.inputs[name])}
            for case in (each.case for each in answers)
        }
        with suppress(Crash):
            if _agree(answers, original.run(operation, others)):
                found.add(name)
    return found


def _check_repeatable(original: Original, operation: Operation, answers: Sequence[Answer]) -> None:
    backwards = {each.case.name: dict(each.case.inputs) for each in reversed(answers)}
    if not _agree(reversed(answers), _run(original, operation, backwards)):
        raise InputError(
            f"'{operation.function}' gives other answers when its calls come in another order, so it keeps "
            "state in a global or static variable. Set that at its start, or pass it as an argument."
        )


def _without(outputs: set[str], case: Case) -> Case:
    return replace(case, inputs={name: value for name, value in case.inputs.items() if name not in outputs})


def plain_answers(sources: Sources, operations: Sequence[Operation], code: str) -> Answered:
    """`code` has the constants at which some inputs are aimed."""
    answered = Answered(source="the imported code as it was, on seeded random, extreme and aimed inputs")
    with built(sources, operations, None, sanitized=True) as original:
        for operation in operations:
            first = dict(list(_questions(operation, code, 0)[0].items())[:1])
            coins = sum(_run(original, operation, first)[0].draws)
            groups = [
                _run(original, operation, each) if each else []
                for each in _questions(operation, code, min(coins, MOST_COINS))
            ]
            every = [answer for group in groups for answer in group]
            if coins > MOST_COINS or any(sum(each.draws) != coins for each in every):
                answered.refused[operation.name] = uneven_draws(operation)
                continue
            _check_repeatable(original, operation, groups[0])
            outputs = _outputs(original, operation, every)
            arguments = tuple(
                replace(each, direction="out") if each.name in outputs else each
                for each in operation.arguments
            )
            answered.operations.append(with_coins(replace(operation, arguments=arguments), coins))
            samples, gate, full = ([_without(outputs, each.case) for each in group] for group in groups)
            answered.cases[operation.name] = Recorded(samples, gate, full)
    return answered
