import pytest

from tests.hls.vitis_rows import ROWS, matching_share, median_latency_error


def test_most_loops_get_the_ii_that_vitis_gave_them():
    assert matching_share() >= 0.8


@pytest.mark.parametrize("number", [9, 10, 13, 15, 18, 20])
def test_the_loops_that_the_schemes_rest_on_get_it(number):
    (row,) = [row for row in ROWS if row.number == number]
    assert row.our_ii == row.ii


def test_latencies_are_close():
    assert median_latency_error() < 0.15
