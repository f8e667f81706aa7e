"""What every schedule must keep to, checked on the bundled programs."""

from collections import defaultdict
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest

from dse.config import load_config
from dse.programs import Bytes, Program, Shape
from dse.programs.graph import Graph
from dse.programs.scheduler import schedule
from dse.programs.shape import Machine

PROGRAMS = {
    "ml-kem keygen fast": "kyber_programs",
    "ml-kem dec best": "kyber_programs",
    "kyber enc small": "kyber_programs",
    "saber dec fast": "saber_programs",
    "ml-dsa keygen small": "dilithium_programs",
    "ml-dsa sign best": "dilithium_programs",
    "ml-dsa verify fast": "dilithium_programs",
}
pytestmark = pytest.mark.parametrize("name", PROGRAMS)


@cache
def placed(name):
    design, operation, preset = name.split()
    config = load_config(design)
    names = config.instance.variables(operation) | dict(config.variant(operation, preset).values)
    ring, scheme = names[PROGRAMS[name]]()
    machine = Machine(ring, Shape(**{field: names[field] for field in Shape.__annotations__}))
    arguments = config.instance.arguments(operation)
    program = Program(machine, {each.name: Bytes(each.name, each.size_bytes) for each in arguments})
    scheme[operation](program, SimpleNamespace(**names))
    return program, *schedule([Graph(program)], 2 if names["overlap"] else 1)


def runs(placement):
    """Each job with its step, in its unit's order. A job that may be refilled comes last."""
    for number, step in enumerate(placement.steps):
        for jobs in step.jobs.values():
            yield from ((number, job) for job in sorted(jobs, key=lambda job: bool(job.refill)))


def cells(placement, value):
    side, address = placement.places.of[value]
    return [(value.buffer, side, at) for at in range(address, address + value.size)]


def test_each_job_runs_once_and_its_values_lie_within_their_buffers(name):
    program, placement = placed(name)
    ran = [job for _, job in runs(placement)]
    assert len(set(ran)) == len(ran) and set(ran) >= set(program.jobs)
    assert all(
        at < placement.sizes[buffer]
        for job in ran
        for value in job.writes
        for buffer, _, at in cells(placement, value)
    )


def test_a_channels_writer_has_the_steps_side_and_its_reader_the_other(name):
    _, placement = placed(name)
    for number, job in runs(placement):
        for value in (*job.reads, *job.writes, *job.changes):
            buffer, (side, _) = value.buffer, placement.places.of[value]
            assert job.unit is (buffer.reader if value in job.reads else buffer.writer)
            if buffer.is_channel:
                assert side == (number + (value in job.reads)) % placement.sides, job.name


def test_each_job_reads_what_was_written_for_it(name):
    """A loop runs twice, since it may overwrite nothing that its next round needs."""
    program, placement = placed(name)
    order = list(runs(placement))
    if program.loop:
        last = max(placement.step_of[check] for check in program.loop.checks)
        order = [each for each in order if each[0] <= last] + [
            each for each in order if each[0] >= placement.loop_step
        ]
    held, written = {}, {}
    for number, job in order:
        for value in (*job.reads, *job.changes):
            # A rinse needs only some blank in its place.
            writers = {
                held[cell].writer.name if job.name == "Rinse" else held[cell]
                for cell in cells(placement, value)
            }
            if job.name == "Rinse":
                assert all(each.startswith(("Wipe", "Clear")) for each in writers)
            else:
                assert writers == {value}, job.name
            assert value.writer.unit is job.unit or written[value] != number, job.name
        for value in job.writes:
            written[value] = number
            held |= dict.fromkeys(cells(placement, value), value)


def test_the_butterflies_read_no_word_within_their_latency_of_writing_it(name):
    program, placement = placed(name)
    unit = program.machine.arithmetic
    words = unit.words
    for step in placement.steps:
        jobs = step.jobs[unit]
        assert all(placement.trip_of[a] + a.cycles <= placement.trip_of[b] for a, b in pairwise(jobs))
        written = {}
        for job in jobs:
            for number, row in enumerate(job.rows(placement.address)):
                for word in range(words):
                    trip = placement.trip_of[job] + number * words + word
                    reads, writes = accesses(row, word, words)
                    assert all(trip - written[each] >= unit.latency for each in reads if each in written), (
                        job.name
                    )
                    written |= dict.fromkeys(writes, trip)


def accesses(row, word, words):
    """The words of the store and of the factors that a trip reads, and those that it writes."""
    row = defaultdict(int, row)

    def neighbours(half):
        return [("store", (half & ~1) * words + 2 * word + each) for each in (0, 1)]

    def apart(*halves):
        return [("store", half * words + word) for half in halves]

    reads, writes = [], []
    if row["has_y"]:
        reads += neighbours(row["y_at"]) if row["shape"] == "INVERSE" else apart(row["y_at"])
        reads += apart(row["x_at"]) if row["x_from"] == "X_STORE" and row["shape"] != "INVERSE" else []
    if row["w_from"] == "W_FACTORS":
        reads.append(("factors", row["w_at"] + word))
    if row["to_store"]:
        at = row["store_at"]
        writes += {"FORWARD": neighbours(at), "INVERSE": apart(at, at + 1)}.get(row["shape"], apart(at))
    if row["to_factors"]:
        writes.append(("factors", row["factors_at"] * words + word))
    return reads, writes


def test_with_secrets_each_place_ends_blank_and_each_unit_rinsed(name):
    program, placement = placed(name)
    own = {*program.jobs, *(job.feed for job in program.jobs)}
    dirty, last = set(), {}
    for _, job in runs(placement):
        last[job.unit] = job if job in own or job.name == "Rinse" else last.get(job.unit)
        for value in (*job.writes, *job.changes):
            if job in own and value.needs_wipe:
                dirty.update(cells(placement, value))
            elif job not in own:
                dirty.difference_update(cells(placement, value))
    if program.has_secrets:
        assert not dirty and {job.name for job in last.values()} == {"Rinse"}
    else:
        assert all(job in own for _, job in runs(placement))
