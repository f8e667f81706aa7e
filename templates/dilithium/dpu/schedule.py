"""Deals the array's instructions into steps, and puts the other units' jobs in the steps around them.

What a unit leaves in a buffer in one step, the next unit takes in the next: the sponge, the sampler or
the unpacker, the array, the packer. So in a step the array can take one polynomial from each, and give one.
"""

from collections import defaultdict
from typing import Any

_Instruction = dict[str, Any]
_Step = dict[str, Any]

_LEAD = {"sample": 2, "unpack": 1, "pack": 0}
"""The steps that must come before the array's, for a job of each unit."""


def _places(instruction: _Instruction) -> tuple[set, set]:
    """What it reads, and what it writes. A unit's jobs keep their order, so they count as writes."""
    reads = {("BANK", instruction[name]) for name in "ab"} | {(instruction["source"], instruction["index"])}
    return reads, {(instruction["sink"], instruction["to"]), *instruction["jobs"]}


def _predecessors(instructions: list[_Instruction]) -> list[set[int]]:
    last_writer, readers, found = {}, defaultdict(set), []
    for number, instruction in enumerate(instructions):
        reads, writes = _places(instruction)
        before = {last_writer[place] for place in reads | writes if place in last_writer}
        found.append(before.union(*(readers.pop(place, ()) for place in writes)))
        last_writer |= dict.fromkeys(writes, number)
        for place in reads - writes:
            readers[place].add(number)
    return found


def _deal(instructions: list[_Instruction], halves: int, spare_beats: int) -> list[_Step]:
    """In each step the array does what the next step's units wait for, and then as much as costs no time."""
    predecessors, waiting = _predecessors(instructions), dict(enumerate(instructions))
    steps: defaultdict[int, _Step] = defaultdict(lambda: {"beats": []})
    now = 0
    while waiting:
        beats, served = steps[now]["beats"], set()
        while True:
            ready = [
                (number, each)
                for number, each in waiting.items()
                if predecessors[number].isdisjoint(waiting)
                and all(unit not in served and now >= _LEAD[unit] for unit in each["jobs"])
            ]
            if not ready:
                break
            number, chosen = min(ready, key=lambda entry: ("sample" not in entry[1]["jobs"], entry[0]))
            shapes = [chosen["shape"]] if chosen["shape"] else ["LOW_HALF", "HIGH_HALF"][:halves]
            samples_on = any("sample" in each["jobs"] for each in waiting.values())
            awaited = "sample" if samples_on else "pack"
            free = spare_beats if samples_on or "pack" in steps[now] else 0
            if (awaited in served or now < _LEAD[awaited]) and len(beats) + len(shapes) > free:
                break
            del waiting[number]
            beats += [chosen | {"shape": shape} for shape in shapes]
            for unit, job in chosen["jobs"].items():
                served.add(unit)
                steps[now + 1 if unit == "pack" else now - 1][unit] = job
                if unit == "sample":
                    steps[now - 2]["squeeze"] = job
        now += 1
    return [steps[number] for number in range(len(steps))]


def array_schedule(parts: dict[str, list[_Instruction]], halves: int, spare_beats: int) -> dict[str, Any]:
    """The steps, the array's beats in their order, and the first step of each part.

    An instruction on whole polynomials takes `halves` beats. `spare_beats` fit in the other units' time.
    """
    steps: list[_Step] = []
    starts = {}
    for name, instructions in parts.items():
        if name == "RECOMMIT" and (len(steps) - starts["RESPOND"]) % 2:
            steps.append({"beats": []})
        starts[name] = len(steps)
        steps += _deal(instructions, halves, spare_beats)
    if "RESPOND" in starts:
        _sample_ahead(steps, starts["RECOMMIT"], starts["RESPOND"])
    beats = []
    for number, step in enumerate(steps):
        step |= {"number": number, "first_beat": len(beats)}
        beats += step["beats"]
    slots = 1 + max(beat["to"] for beat in beats if beat["sink"] == "BANK")
    kept = 1 + max((beat["to"] for beat in beats if beat["sink"] == "KEPT"), default=-1)
    return {"steps": steps, "beats": beats, "starts": starts, "slots": slots, "kept": kept}


def _sample_ahead(steps: list[_Step], commit: int, respond: int) -> None:
    """The first steps of a response also do those of the next attempt, on the same sides of the buffers."""
    masks = sum("squeeze" in step for step in steps[commit:])
    for offset in range(_LEAD["sample"]):
        for unit in {"squeeze", "sample"} & steps[commit + offset].keys():
            kind, nonce = steps[commit + offset][unit]
            steps[respond + offset][unit] = kind, nonce + masks
