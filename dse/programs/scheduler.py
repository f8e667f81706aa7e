"""Sizes the buffers, and searches for the steps' lengths under which a program takes the fewest cycles."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from statistics import median_low

from dse.programs.graph import Graph
from dse.programs.jobs import Buffer, Job
from dse.programs.placement import FullError, Placement

_EFFORT = 20_000
"""Jobs to place in all. It is a count and not a time, so that every machine renders the same C."""
_LEAST_TRIES = 24
_USUAL_CYCLES = 64
_BUDGET_FACTORS = (0.4, 0.8, 1.05, 1.27, 1.5, 1.8, 2.4)

is_draft = ContextVar("is_draft", default=False)


@contextmanager
def drafting() -> Iterator[None]:
    """Within it the first schedule that fits is taken, for those who only compare the C's functions."""
    token = is_draft.set(True)
    try:
        yield
    finally:
        is_draft.reset(token)


def schedule(graphs: Sequence[Graph], sides: int) -> list[Placement]:
    """They share their buffers. One that wipes them all must come last, when their sizes are known."""
    sizes: dict[Buffer, int] = {}
    for graph in graphs:
        sizes |= {buffer: max(size, sizes.get(buffer, 0)) for buffer, size in graph.least_sizes().items()}
    return [_schedule(graph, sizes, sides) for graph in graphs]


def _schedule(graph: Graph, sizes: dict[Buffer, int], sides: int) -> Placement:
    """It enlarges a buffer in which the program finds no room."""
    # Most steps are as long as it takes to sample, pack or multiply a polynomial.
    polynomials = [job for job in graph.jobs if job.unit is not graph.arithmetic and _has_polynomial(job)]
    usual = max(
        median_low([job.cycles for job in polynomials] or [_USUAL_CYCLES]), 4 * graph.arithmetic.words
    )
    # Where nothing overlaps, the fewest steps are best.
    budgets = [round(usual * factor) for factor in _BUDGET_FACTORS] if sides > 1 else [60_000]
    starts: list[Placement] = []
    while not starts:
        for budget in budgets[-5:][: 1 if is_draft.get() else None]:
            try:
                starts.append(Placement(graph, sizes, sides, [budget]))
            except FullError as error:
                full = error.buffer
        if not starts:
            sizes[full] = full.sizes(sizes[full] + 1)
    best = min(starts, key=Placement.cycles)
    tries = max(min(_EFFORT // len(graph.jobs), 2 * len(graph.jobs)), _LEAST_TRIES)
    for start, share, budget in _changes(budgets, tries * (sides > 1 and not is_draft.get())):
        plan = [step.budget for step in best.steps]
        first, count = int(start * len(plan)), 1 + int(share * len(plan))
        plan[first : first + count] = [budget] * count
        with suppress(FullError):
            best = min(Placement(graph, sizes, sides, plan), best, key=Placement.cycles)
    return best


def _changes(budgets: list[int], count: int) -> list[tuple[float, float, int]]:
    """(where, for what share of the steps, to which budget): each sixth in turn, and then short stretches."""
    draw = random.Random(0).random
    coarse = [(part / 6, 1 / 6, budget) for part in range(6) for budget in budgets[2:6:2]]
    fine = [(draw(), draw() ** 3 / 4, budgets[int(draw() * len(budgets))]) for _ in range(count)]
    return (coarse + fine)[:count]


def _has_polynomial(job: Job) -> bool:
    return any(value.buffer.grain == 1 for value in (*job.reads, *job.writes))
