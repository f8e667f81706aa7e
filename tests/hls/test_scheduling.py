import pytest

from tests.hls.harness import compiled, only_loop, pragmas, top_report

PIPELINE = pragmas("PIPELINE II=1")


def window_sum(partition):
    return (
        "void top(const int16_t a[128], int16_t out[64], uint8_t shift) {" + partition
        + "for (int i = 0; i < 32; i++) {" + PIPELINE + "int at = i + (shift & 63);"
        + "out[i] = " + " ^ ".join(f"a[at + {lane}]" for lane in range(8)) + "; } }"
    )  # fmt: skip


def test_ports_limit_the_ii_and_are_named():
    loop = only_loop(window_sum(""))
    assert loop["ii"] == 4
    assert loop["ii_reason"] == "ports: 8 accesses of 'a' share 2 ports, from k.c:5 on"


@pytest.mark.parametrize("split", ["ARRAY_PARTITION", "ARRAY_RESHAPE"])
@pytest.mark.parametrize("factor", [8, 9])
def test_a_window_at_a_run_time_offset_takes_one_cycle_from_a_cyclic_split(split, factor):
    loop = only_loop(window_sum(pragmas(f"{split} variable=a cyclic factor={factor}")))
    assert (loop["ii"], loop["ii_reason"]) == (1, None)


@pytest.mark.parametrize(("kind", "ii"), [("ram_1p", 8), ("ram_s2p", 8), ("ram_t2p", 4)])
def test_an_interface_gives_an_argument_the_ports_of_its_storage_type(kind, ii):
    assert only_loop(window_sum(pragmas(f"INTERFACE ap_memory port=a storage_type={kind}")))["ii"] == ii


def test_a_block_partition_does_not_help_a_window():
    assert only_loop(window_sum(pragmas("ARRAY_PARTITION variable=a block factor=8")))["ii"] == 4


HISTOGRAM = (
    "void top(const uint8_t in[64], int counts[256]) {{"
    "for (int i = 0; i < 64; i++) {{ {}counts[in[i]]++; }} }}"
)


def test_an_unknown_index_conflicts_at_distance_one_and_the_lines_are_named():
    loop = only_loop(HISTOGRAM.format(PIPELINE))
    assert loop["ii"] == 3
    assert loop["ii_reason"] == (
        "dependence: the read of 'counts' at k.c:5 may meet the write at k.c:5 of 1 iteration before"
    )


@pytest.mark.parametrize(
    ("claim", "ii"), [("inter false", 1), ("inter RAW distance=2 true", 2), ("inter WAR false", 3)]
)
def test_a_dependence_pragma_removes_only_what_it_names(claim, ii):
    assert only_loop(HISTOGRAM.format(pragmas("PIPELINE", f"DEPENDENCE variable=counts {claim}")))["ii"] == ii


def test_a_recurrence_through_a_variable_is_named():
    loop = only_loop(
        "int16_t top(const int16_t a[64]) { int16_t product = 1; for (int i = 0; i < 64; i++) {"
        + PIPELINE + "product *= a[i]; } return product; }"
    )  # fmt: skip
    assert loop["ii"] == 4
    assert "'product', computed at k.c:5" in loop["ii_reason"]


@pytest.mark.parametrize(("trips", "ii"), [(8, 1), (2, 3)])
def test_a_flattened_nest_knows_when_an_element_comes_round_again(trips, ii):
    loop = only_loop(
        "void top(int16_t r[8], const int16_t b[50]) { for (int i = 0; i < 50; i++)"
        + f"for (int k = 0; k < {trips}; k++) {{" + PIPELINE + "r[k] = r[k] * b[i]; } }"
    )  # fmt: skip
    assert (loop["trips_max"], loop["ii"]) == (50 * trips, ii)


def test_a_slower_clock_chains_more():
    source = "int top(int a, int b) { return ((((a + b) ^ a) + b ^ a) + b ^ a) + (a >> 1); }"
    fast, slow = top_report(source, clock_ns=2), top_report(source, clock_ns=20)
    assert slow["latency_max"] == 0 < fast["latency_max"]
    assert fast["achieved_clock_ns"] < min(2, slow["achieved_clock_ns"])


def calls(arguments, *extra):
    return (
        "static void clear(int a[100]) { for (int i = 0; i < 100; i++) a[i] = 0; }"
        + "void top(int a[100], int b[100]) {" + pragmas(*extra)
        + "".join(f"clear({each});" for each in arguments) + "}"
    )  # fmt: skip


@pytest.mark.parametrize(
    ("source", "instances", "passes"),
    [
        (calls("ab"), 2, 1),
        (calls("aa"), 1, 2),
        (calls("ab", "ALLOCATION function instances=clear limit=1"), 1, 2),
    ],
)
def test_calls_run_together_unless_they_share_an_array_or_an_instance(source, instances, passes):
    top, clear = compiled(source).module_reports()
    assert clear["instances"] == instances
    assert top["latency_max"] // clear["latency_max"] == passes


def test_sharing_is_only_among_one_callers_calls():
    reports = compiled(
        "static void clear(int a[100]) { for (int i = 0; i < 100; i++) a[i] = 0; }"
        "static void wrapper(int a[100]) { clear(a); a[0] = 1; }"
        "void top(int a[100]) { clear(a); wrapper(a); }"
    ).module_reports()
    assert [report["instances"] for report in reports if report["function"] == "clear"] == [2]


PRODUCTS = (
    "void top(int16_t a[64], int16_t c) {{ {} for (int i = 0; i < 64; i++) {{"
    + PIPELINE
    + "int16_t p = a[i] * c; {} a[i] = p * (p >> 3); }} }}"
)


@pytest.mark.parametrize(
    ("function", "loop", "dsp", "ii"),
    [
        ("", "", 2, 1),
        (pragmas("ALLOCATION operation instances=mul limit=1"), "", 1, 2),
        ("", pragmas("BIND_OP variable=p op=mul impl=fabric"), 1, 1),
    ],
)
def test_multipliers_are_shared_or_moved_only_on_request(function, loop, dsp, ii):
    report = top_report(PRODUCTS.format(function, loop))
    assert (report["resources"]["dsp"], report["loops"][0]["ii"]) == (dsp, ii)


@pytest.mark.parametrize(
    ("mask", "binding", "bram"),
    [("-1", "", 4), ("511", "", 1), ("-1", pragmas("BIND_STORAGE variable=t type=ram_s2p impl=lutram"), 0)],
)
def test_a_memory_is_as_wide_as_its_values_and_of_the_kind_asked(mask, binding, bram):
    report = top_report(
        f"int top(const int a[2048], int at) {{ int t[2048]; {binding}"
        f"for (int i = 0; i < 2048; i++) t[i] = a[i] & {mask}; return t[at]; }}"
    )
    assert report["resources"]["bram_18k"] == bram


def test_loop_merge_covers_only_its_own_braces():
    report = top_report(
        "void top(int a[8], int b[8], int c[8]) { {" + pragmas("LOOP_MERGE")
        + "first: for (int i = 0; i < 8; i++) a[i] = i; second: for (int i = 0; i < 6; i++) b[i] = a[i]; }"
        + "third: for (int i = 0; i < 8; i++) c[i] = 0; }"
    )  # fmt: skip
    assert [(loop["name"], loop["trips_max"]) for loop in report["loops"]] == [
        ("first_second", 8),
        ("third", 8),
    ]


def test_an_unknown_trip_count_gives_no_latency_until_a_pragma_bounds_it():
    source = "void top(int a[64], int n) {{ while (a[n]) {{ {} n = a[n]; }} }}"
    assert top_report(source.format(""))["latency_max"] is None
    assert top_report(source.format(pragmas("LOOP_TRIPCOUNT max=10")))["latency_max"] > 10


def test_a_loop_is_not_pipelined_unasked():
    source = "void top(int a[256]) { for (int i = 0; i < 256; i++) a[i]++; }"
    assert not only_loop(source)["pipelined"]
    assert only_loop(source, auto_pipeline=True)["ii"] == 1


@pytest.mark.parametrize(("switch", "trips"), [("off=false", 4), ("off=true", 16)])
def test_an_unroll_that_is_switched_off_drops_its_factor(switch, trips):
    unroll = pragmas(f"UNROLL factor=4 {switch}")
    loop = only_loop(f"void top(int a[16]) {{ for (int i = 0; i < 16; i++) {{ {unroll} a[i]++; }} }}")
    assert loop["trips_max"] == trips
