"""What the cycle model records of each unit's work, against counts that the C makes plain."""

import itertools

import pytest

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.kernel import Argument, Case, Kernel
from dse.parts import DEFAULT_PART, find_part
from dse.present.timeline import describe_timeline, text_chart, with_parts_joined
from dse.results.analysis.profile import make_profile
from dse.results.analysis.timeline import Stretch, Timeline, UnitWork
from tests.hls.harness import HEADERS, pragmas

PIPELINE = pragmas("PIPELINE II=1")
TABLE = """
typedef struct { uint8_t trips, add; } job;
static const job WORK_JOBS[5] = {
    {10, 1}, /* 0: Absorb */
    {30, 2}, /* 0: Permute */
    {20, 3}, /* 1: Permute */
    {40, 4}, // Squeeze
    {50, 5}, /* Never */
};
"""
IDLE = f"""static void other(uint8_t b[64]) {{ {pragmas("INLINE off")}
    for (int i = 0; i < 20; i++) {{ {PIPELINE} b[i] = i; }} }}"""


def timeline_of(source, counts=(4,), stage="hls"):
    arguments = (
        *(Argument(name, "uint8_t", 64, "inout") for name in "ab"),
        Argument("n", "uint16_t", None, "in"),
    )
    source = HEADERS + source.replace("TOP", "void top(uint8_t a[64], uint8_t b[64], uint16_t n)")
    cases = tuple(Case(f"n = {n}", {"n": n.to_bytes(2, "little")}, {}) for n in counts)
    kernel = Kernel("top", {"k.c": source}, arguments, "void", gate=cases, workload=cases)
    results = BuiltinBackend().build(Job(kernel, find_part(DEFAULT_PART), 10, stage))
    assert results[-1].status == "ok", results[-1].reason
    assert not any(each.modules[0].timeline for each in results[1:])
    return make_profile(results, kernel.sources).timeline


def lengths(unit):
    return [(each.name, each.end - each.start) for each in unit.stretches]


def working(table=TABLE):
    return f"""{table} {IDLE}
    static void work(uint8_t a[64], uint16_t count) {{ {pragmas("INLINE off")}
        for (int at = 0; at < count; at++) {{
            const job row = WORK_JOBS[at];
            for (int i = 0; i < row.trips; i++) {{ {PIPELINE} a[i] = row.add; }} }} }}
    TOP {{ work(a, n); other(b); }}"""


def test_rows_of_a_table_name_the_work_of_the_first_case():
    timeline = timeline_of(working(), counts=(4, 1), stage="cosim")
    work, other = timeline.units
    names, (absorb, permute, squeeze) = zip(*lengths(work), strict=True)
    assert (timeline.case, names) == ("n = 4", ("Absorb", "Permute", "Squeeze"))
    overhead = (permute - 50) // 2
    assert 0 <= overhead < 6 and 0 <= absorb - 10 - overhead < 3 and 0 <= squeeze - 40 - overhead < 4
    assert work.busy_cycles == absorb + permute + squeeze and work.share > 0.95
    assert work.stretches[-1].end <= timeline.cycles == timeline.shown_cycles
    (only,) = other.stretches
    assert only.name == "other" and only.start < 4 and 20 <= other.busy_cycles < 25


@pytest.mark.parametrize(
    ("old", "new"), [(" /* Never */", ""), ("    {10, 1},", "    [0] = {10, 1},"), ("WORK_JOBS", "TABLE")]
)
def test_a_table_whose_names_are_not_certain_names_nothing(old, new):
    work, _ = timeline_of(working().replace(old, new)).units
    assert [each.name for each in work.stretches] == ["work"]


def test_a_row_that_is_fetched_ahead_names_the_trips_that_use_it():
    (work,) = timeline_of(
        f"""{TABLE}
    static void work(uint8_t a[64], uint16_t trips) {{ {pragmas("INLINE off")}
        job next = {{0, 0}};
        for (int i = 0; i < trips; i++) {{ {PIPELINE}
            a[i] = next.add ^ next.trips;
            next = WORK_JOBS[i / 8]; }} }}
    TOP {{ work(a, n); }}""",
        counts=(33,),
    ).units
    assert [name for name, _ in lengths(work)] == ["Absorb", "Permute", "Squeeze"]
    assert lengths(work)[1] == ("Permute", 16)


def test_each_instance_and_each_loop_that_runs_beside_another_has_a_row():
    timeline = timeline_of(f"""{IDLE} TOP {{ other(a); other(b); if (n) {{
        fill: for (int i = 0; i < 30; i++) {{ {PIPELINE} a[i] = n; }}
        mark: for (int j = 0; j < 50; j++) {{ {PIPELINE} b[j] = 1; }} }} }}""")
    assert [unit.name for unit in timeline.units] == ["other (1)", "other (2)", "top (1)", "top (2)"]
    first, second, fill, mark = (unit.stretches[0] for unit in timeline.units)
    assert second.start - first.start <= 1 and (fill.name, mark.name) == ("fill", "mark")
    assert first.end <= fill.start < mark.end and mark.start < fill.end


def test_a_long_timeline_is_cut_but_its_shares_are_whole():
    source = f"{IDLE} TOP {{ for (int i = 0; i < n; i++) {{ other(a); other(b); }} }}"
    short, long = (timeline_of(source, counts=(n,)) for n in (100, 10_000))
    assert long.shown_cycles == pytest.approx(long.cycles / 4, rel=0.01)
    assert "the first " in describe_timeline(long) and "the first " not in describe_timeline(short)
    for few, many in zip(short.units, long.units, strict=True):
        assert (many.busy_cycles, len(many.stretches)) == (100 * few.busy_cycles, 2500)
        assert all(one.end <= other.start for one, other in itertools.pairwise(many.stretches))


def test_a_top_without_calls_or_loops_has_none():
    assert timeline_of("TOP { a[0] = n; b[0] = a[1]; }") is None


def test_drawings_join_the_parts_of_one_job_only_where_they_touch():
    parts = [(0, 5, "NTT(s[0]), layer 1"), (5, 9, "NTT(s[0]), layer 2"), (9, 12, "NTT(s[1]), layer 1")]
    unit = UnitWork(
        "ntt", 15, 0.5, [*itertools.starmap(Stretch, parts), Stretch(13, 16, "NTT(s[1]), layer 2")]
    )
    assert with_parts_joined(unit).stretches == [Stretch(0, 9, "NTT(s[0])"), *unit.stretches[2:]]


def test_the_text_chart_shades_each_column_by_its_work_and_fits():
    unit = UnitWork("ntt", 45, 0.45, [Stretch(0, 30, "NTT"), Stretch(55, 70, "Product")])
    timeline = Timeline("record 0", 100, 100, [unit])
    assert text_chart(timeline, 21)[0] == "ntt ███··▒█···  45.0%"
    assert text_chart(timeline, 21, ascii_only=True)[0] == "ntt ###..+#...  45.0%"
    assert all(max(map(len, text_chart(timeline, width))) == width for width in (21, 40, 133))
