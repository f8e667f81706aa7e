"""What Vitis HLS does unasked. test_against_cc.py simulates the same loops."""

import pytest

from tests.hls.harness import compiled, only_loop, pragmas, top_report

PIPELINE = pragmas("PIPELINE II=1")


def top(body, before=""):
    return f"{before} void top(uint32_t r[64], const uint32_t a[64], uint8_t n) {{ {body} }}"


def products(ii, cast=""):
    terms = " ^ ".join(f"(uint32_t)({cast}(x + {at}) * {cast}(y ^ {at}))" for at in range(6))
    return (
        f"for (int i = 0; i < 64; i++) {{ {pragmas(f'PIPELINE II={ii}')}"
        f"uint32_t x = a[i], y = x >> 3 | x << 29; r[i] = {terms}; }}"
    )


@pytest.mark.parametrize("clock_ns", [3.3, 20])
@pytest.mark.parametrize(("ii", "multipliers"), [(1, 6), (2, 3), (4, 2), (6, 1)])
def test_wide_products_share_as_few_multipliers_as_the_ii_allows(ii, multipliers, clock_ns):
    report = top_report(top(products(ii)), clock_ns=clock_ns)
    assert (report["loops"][0]["ii"], report["resources"]["dsp"]) == (ii, 3 * multipliers)


def test_products_of_one_dsp_are_not_shared():
    assert top_report(top(products(6, "(int16_t)")))["resources"]["dsp"] == 6


CHAINED = f"for (int i = 0; i < 64; i++) {{ {pragmas('PIPELINE II=2')} r[i] = a[i] * a[i ^ 1] * a[i ^ 2]; }}"


def test_products_that_chain_within_a_cycle_keep_their_own_multipliers():
    assert top_report(top(CHAINED), clock_ns=20)["resources"]["dsp"] == 6


def test_of_two_products_of_bytes_only_one_can_take_the_adder_into_a_dsp():
    source = "int top(int8_t a, int8_t b, int8_t c, int8_t d) { return a * b + c * d; }"
    assert top_report(source)["resources"]["dsp"] == 1


def taps(array, first="1"):
    reads = " ^ ".join(f"{array}[{at}]" for at in (first, 2, 3, 4, 5, 6))
    return f"for (int i = 8; i < 64; i++) {{ {PIPELINE} r[i] = i + ({reads}); }}"


@pytest.mark.parametrize(
    ("body", "ii"), [(taps("a"), 1), (taps("a", "n & 63"), 1), (taps("a", "i"), 1), (taps("r"), 4)]
)
def test_reads_that_do_not_change_leave_the_loop_unless_it_writes_their_array(body, ii):
    assert only_loop(top(body))["ii"] == ii


TABLE = f"static const uint16_t table[256] = {{ {', '.join(str(at * 251) for at in range(256))} }};"


def lookups(ii, binding=""):
    reads = " ^ ".join(f"table[a[i] >> {3 * at} & 255]" for at in range(8))
    loop = f"for (int i = 0; i < 64; i++) {{ {pragmas(f'PIPELINE II={ii}')} r[i] = {reads}; }}"
    return f"{TABLE} {binding} {loop}"


@pytest.mark.parametrize(
    ("body", "ii", "copies"),
    [
        (lookups(1), 1, 4),
        (lookups(2), 2, 2),
        (lookups(1, pragmas("BIND_STORAGE variable=table type=rom_2p impl=bram")), 4, 1),
    ],
    ids=["II 1", "II 2", "bound"],
)
def test_a_table_is_copied_until_it_has_enough_ports(body, ii, copies):
    report = top_report(top(body))
    assert (report["loops"][0]["ii"], report["resources"]["bram_18k"]) == (ii, copies)


LOOK_UP = f"void look(uint32_t *r, const uint32_t *a, const uint16_t *table) {{ {lookups(1)[len(TABLE) :]} }}"


@pytest.mark.parametrize(
    ("body", "ii"),
    [("look(r, a, table);", 1), ("uint16_t own[256] = {n}; look(r, a, own); look(r, a, table);", 4)],
)
def test_a_table_that_is_an_argument_is_copied_too_unless_a_ram_takes_turns_with_it(body, ii):
    reports = compiled(top(TABLE + body, LOOK_UP)).module_reports()
    assert reports[1]["loops"][0]["ii"] == ii
    assert reports[0]["resources"]["bram_18k"] == (4 if ii == 1 else 2)


COUNTED = {
    "uint8_t i = 16; while (i--) r[i] ^= a[i]; r[63] = i;": 16,
    "int i; for (i = 8; --i;) r[i]++; r[63] = i;": 7,
    "int i = 0; while (i++ < 9) r[i]++; r[63] = i;": 9,
    "for (unsigned m = 32; m > 0; m >>= 1) r[m]++;": 6,
    "int i = 3; while (i < 40) { r[i]++; i += 4; } r[63] = i;": 10,
    "int i = 0; do r[i]++; while (++i < 5);": 5,
    "int i = 16; while (i--) {" + pragmas("UNROLL factor=4") + "r[i]++; } r[63] = i;": 4,
}
NESTED = {
    "int j; for (int at = 0; at < 64; at = j + 4) for (j = at; j < at + 4; j++) r[j] += r[j + 4];": 8,
    "int i = 0; while (i < 20) if (i & 1) { for (int j = 0; j < 2; j++) r[i++]++; i += 3; } else i++;": 8,
    "int i = 12; if (n & 1) while (i--) r[i]++; r[63] = i;": 12,
    "int i = 0; while (i < 9) { if (a[i] & 1) { for (int j = 0; j < 2; j++) r[j]++; i++; } i++; }": None,
    "int i = 0; while (i < 30) { for (int j = 0; j < (n & 3); j++) r[i++]++; i++; }": None,
    "int i = 12; for (int j = 0; j < 2; j++) while (i > 3) r[i -= 2]++;": 2,
}
UNCOUNTED = [
    "n &= 31; while (n--) r[n]++; r[63] = n;",
    "int i = 16; while (i--) if (a[i] & 1) break; r[63] = i;",
    "int i = 16; while (i--) if (a[i] & 1) i >>= 1; r[63] = i;",
]


@pytest.mark.parametrize(("body", "trips"), COUNTED.items())
def test_a_fixed_trip_count_is_found_in_any_form(body, trips):
    loop = only_loop(top(body))
    assert loop["trips_min"] == loop["trips_max"] == trips


@pytest.mark.parametrize(("body", "trips"), NESTED.items())
def test_a_counter_is_followed_into_the_loops_and_branches_that_constants_decide(body, trips):
    assert top_report(top(body))["loops"][0]["trips_max"] == trips


def test_a_break_is_counted_whichever_variable_is_followed_first():
    """The step and the test share the constant 3. The order is a set's, so it takes many programs."""
    for end in range(13, 130, 3):
        trip = pragmas("PIPELINE") + "if ((i & 3) == 3) break; r[0]++;"
        body = f"for (int i = 1; i != {end}; i += 3) {{ {trip} }}"
        assert only_loop(top(body))["trips_max"] == 3


@pytest.mark.parametrize("body", UNCOUNTED)
def test_a_count_that_depends_on_an_input_stays_unknown(body):
    assert only_loop(top(body))["trips_max"] is None


def rounds(trips, pragma=""):
    return (
        f"static void mix(uint32_t *s) {{ {pragma} int i = {trips}; while (i--) s[i] += i; }}"
        "static void turn(uint32_t *s) { for (int i = 0; i < 4; i++) s[i] ^= s[i + 1]; }",
        "for (int round = 0; round < 5; round++) { mix(r); if (round & 1) turn(r); }",
    )


@pytest.mark.parametrize(
    ("parts", "is_pipelined"),
    [(rounds(8), True), (rounds(64), False), (rounds(8, pragmas("INLINE off")), False)],
)
def test_a_loop_is_pipelined_through_calls_whose_loops_are_short(parts, is_pipelined):
    report = top_report(top(parts[1], parts[0]), auto_pipeline=True)
    assert (report["loops"][0]["pipelined"], not report["children"]) == (is_pipelined, is_pipelined)


def test_a_short_nest_is_unrolled_whole_in_the_loop_around_it():
    body = (
        "for (int i = 0; i < 32; i++) { uint32_t sum = 0;"
        "for (int j = 0; j < 2; j++) for (int k = 0; k < 3; k++) sum ^= a[i + 8 * j + k]; r[i] = sum; }"
    )
    loop = only_loop(top(body), auto_pipeline=True)
    assert (loop["trips_max"], loop["ii"]) == (32, 3)


def test_automatic_pipelining_is_no_slower_than_none_where_ports_are_full():
    steps = "".join(f"r[{at}] ^= r[{(at - 4) % 32}];" for at in range(32))
    source = top(f"for (int i = 0; i < 7; i++) {{ {steps} }}")
    assert top_report(source, auto_pipeline=True)["latency_max"] < 1.2 * top_report(source)["latency_max"]


ACCUMULATED = (
    f"uint32_t sum = n; for (int i = 0; i < 64; i++) {{ {PIPELINE} uint32_t x = a[i];"
    + "".join(f"sum += x >> {at} | x << {32 - at};" for at in range(1, 17))
    + "} r[0] = sum;"
)


def test_an_accumulator_is_added_last():
    assert only_loop(top(ACCUMULATED))["ii"] == 1


def test_a_sum_of_sixteen_terms_is_four_adders_deep():
    names = [f"x{at}" for at in range(16)]
    source = (
        f"uint32_t top({', '.join(f'uint32_t {name}' for name in names)}) {{ return {'+'.join(names)}; }}"
    )
    assert top_report(source, clock_ns=2)["latency_max"] == 3


ROW_SUMS = (
    "for (int i = 0; i < 8; i++) { r[i] = n;"
    f"for (int j = 0; j < 8; j++) {{ {PIPELINE} r[i] += a[8 * i + j]; }} }}"
)


def test_an_element_that_sums_a_row_is_kept_in_a_register_and_the_nest_flattened():
    loop = only_loop(top(ROW_SUMS))
    assert (loop["trips_max"], loop["ii"]) == (64, 1)


def two_loops(source, pragma=PIPELINE):
    return (
        f"uint32_t sum = n; for (int i = 0; i < 64; i++) {{ {pragma} sum += a[i]; }}"
        f"for (int i = 0; i < 60; i++) {{ {pragma} r[i] = {source}; }} r[63] = sum;"
    )


@pytest.mark.parametrize(
    ("body", "overlaps"),
    [
        (two_loops("i"), True),
        (two_loops("a[i]"), False),
        (two_loops("sum"), False),
        (two_loops("i", ""), False),
    ],
)
def test_pipelines_that_share_nothing_run_together(body, overlaps):
    assert (top_report(top(body))["latency_max"] < 64 + 60) == overlaps


def test_the_clock_of_amds_parts_grows_with_a_nets_loads():
    def design(loads):
        return compiled(
            f"void top(uint32_t r[{loads}], uint32_t x) {{ {pragmas('ARRAY_PARTITION variable=r complete')}"
            f"for (int i = 0; i < {loads}; i++) {{ {pragmas('UNROLL')} r[i] ^= x; }} }}"
        )

    few, many = (design(loads).module_reports()[0]["achieved_clock_ns"] for loads in (32, 64))
    assert many - few == pytest.approx(design(8).target.cells.net_per_doubling, abs=0.005)


@pytest.mark.parametrize(("family", "timing", "same"), [("xc7", "artix7_2", False), ("ecp5", "ecp5_8", True)])
def test_only_amds_parts_time_a_small_argument_as_lut_ram(family, timing, same):
    def depth(size):
        source = f"void top(int r[{size}]) {{ for (int i = 0; i < 8; i++) r[i] += 3; }}"
        return only_loop(source, clock_ns=8, family=family, timing=timing)["depth"]

    assert (depth(8) == depth(1024)) == same
