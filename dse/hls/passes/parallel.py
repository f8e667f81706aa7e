"""Runs neighbouring calls and pipelines together if they share nothing, and gives calls their instances."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from dse.hls.ir.regions import Block, Call, Fork, Instance, Loop, Module, Region, sequences, walk, written_in
from dse.hls.ir.values import Variable


@dataclass
class _Task:
    call: Call | None
    """None for a loop."""
    regions: list[Region]
    reads: set[Variable]
    writes: set[Variable]
    resources: set[object]

    def must_follow(self, earlier: _Task) -> bool:
        return bool(
            self.resources & earlier.resources
            or self.writes & (earlier.reads | earlier.writes)
            or self.reads & earlier.writes
        )


def run_in_parallel(module: Module) -> None:
    instances: dict[tuple[Module, int], Instance] = {}
    for _, sequence in sequences(module):
        position = 0
        while position < len(sequence):
            tasks = _run_at(module, sequence, position)
            steps = _steps(module, tasks)
            for step in steps:
                copies: Counter[Module] = Counter()
                for call in (task.call for task in step if task.call):
                    callee = call.callee
                    call.instance = instances.setdefault((callee, copies[callee]), Instance(callee, {}))
                    copies[callee] += 1
            regions: list[Region] = []
            for step in steps:
                regions += step[0].regions if len(step) == 1 else [Fork([task.regions for task in step])]
            sequence[position : position + sum(len(task.regions) for task in tasks)] = regions
            position += len(regions) or 1
    module.instances = list(dict.fromkeys(call.instance for call in module.calls() if call.instance))
    _hold_inputs(module)


def _run_at(module: Module, sequence: list[Region], position: int) -> list[_Task]:
    """The call or pipeline here, and those after it that only their set-up blocks separate from it."""
    tasks: list[_Task] = []
    while position < len(sequence):
        has_setup = bool(tasks) and isinstance(sequence[position], Block)
        regions = sequence[position : position + 1 + has_setup]
        last = regions[-1]
        if not (isinstance(last, Call) or (isinstance(last, Loop) and last.ii_target)):
            break
        if tasks and isinstance(last, Call) and regions[0] is not last.setup:
            break
        tasks.append(_task(module, regions, last if isinstance(last, Call) else None))
        position += len(regions)
    return tasks


def _task(module: Module, regions: list[Region], call: Call | None) -> _Task:
    task = _Task(call, regions, set(), written_in(regions), set())
    for block in (region for region in walk(regions) if isinstance(region, Block)):
        task.reads |= block.reads()
        task.resources |= block.memories()
        if module.multiplier_limit and any(
            node.op in ("mul", "div", "rem", "get", "put") for node in block.nodes()
        ):
            task.resources.add("multipliers")
    if call:
        task.reads |= call.variables()
        task.resources.update(call.memories.values())
    return task


def _steps(module: Module, tasks: list[_Task]) -> list[list[_Task]]:
    """Each call in the earliest step that follows all it depends on and has an instance to spare."""
    steps: list[list[_Task]] = []
    for task in tasks:
        function = task.call.function if task.call else ""
        limit = module.function_limits[function][0] if function in module.function_limits else len(tasks)
        blocked = [at for at, step in enumerate(steps) if any(task.must_follow(other) for other in step)]
        for step in steps[blocked[-1] + 1 if blocked else 0 :]:
            if sum(other.call.function == function for other in step if other.call) < limit:
                step.append(task)
                break
        else:
            steps.append([task])
    return steps


def _hold_inputs(module: Module) -> None:
    for instance in module.instances:
        callee = instance.module
        instance.inputs = {
            each: Variable(f"{callee.function}_{each.name}", each.declared) for each in callee.inputs
        }
    for call in module.calls():
        assert call.instance is not None
        call.setup.writes.update(zip(call.instance.inputs.values(), call.setup.arguments, strict=True))
        call.setup.arguments = []
