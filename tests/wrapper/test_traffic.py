import re
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import pytest

from dse.config import load_config
from dse.wrapper.traffic import request_cycles, traffic_of
from tests.deliver.board import kernels
from tests.deliver.board.harness import run_own_bench
from tests.deliver.board.test_wrapper import exported
from tests.wrapper.toy import toy


@pytest.mark.parametrize("make", [kernels.layouts, kernels.running_sum, kernels.constant])
def test_a_single_operation_has_the_transfers_of_its_exported_wrapper(make, tmp_path):
    kernel = make()
    cycles = exported(kernel, tmp_path)
    bench = tmp_path / "axis" / f"{kernel.top}_axis_tb.v"
    never_stalling = bench.read_text().replace("$random % 4 != 0", "1")
    timed = never_stalling.replace(
        "beat <= m_beat", 'if (m_beat[36]) $display("at %0d", $time); beat <= m_beat'
    )
    bench.write_text(timed)
    ends = [
        int(time) // 10
        for time in re.findall(r"at (\d+)", " ".join(run_own_bench(tmp_path, f"{kernel.top}_axis")))
    ]
    transfers = [end - start - own for (start, end), own in zip(pairwise(ends), cycles[1:], strict=True)]
    assert transfers == [traffic_of(kernel).transfer_cycles] * 2


def test_a_round_has_the_transfers_of_all_its_commands():
    kernel = toy()
    cycles = sum(request_cycles(kernel, *sizes) for sizes in ((32, 21), (37, 64), (67, 77)))
    twice = replace(kernel, workload=kernel.workload * 2)
    assert dict(traffic_of(twice)) == {"operations": 2, "transfer_cycles": cycles, "message_bytes": 30}


def test_a_message_has_the_length_of_the_workload_and_not_of_its_array():
    config = load_config("dilithium")
    kernel = config.kernel(config.variant("verify"))
    length = fmean(len(case.inputs["m"]) for case in kernel.workload)
    assert traffic_of(kernel).message_bytes == length < kernel.arguments[1].length
    assert traffic_of(kernels.running_sum()).message_bytes is None
