"""Runs each command through the simulated wrapper, for the datasheet's cycles."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from dse.backends.builtin.simulation import simulator_version
from dse.backends.builtin.simulation.host import BusFault, Host
from dse.deliver.board.simulation import WrapperFails
from dse.deliver.handover.product import Product
from dse.hls.rtl import RtlDesign
from dse.service import Status
from dse.system import cache
from dse.system.files import scratch
from dse.wrapper.session import Request

LONG_MESSAGE_BYTES = 1 << 16
_WORKLOAD_CYCLES = 1_000_000
"""Where one call of each operation takes longer, one case stands for the workload."""


class Timing(NamedTuple):
    """Of the requests that were served, for one command at one level."""

    requests: int
    request_bytes: float
    core: float
    core_least: int
    core_most: int
    with_transfers: float


class Timings(NamedTuple):
    commands: Mapping[tuple[int, int], Timing]
    """By code and level."""
    requests: int
    bytes_per_cycle: float | None
    """Of a long message, with its transfer."""


def _answers(
    design: RtlDesign, product: Product, requests: Sequence[Request], cycles: int, data: Mapping[str, bytes]
) -> list[tuple[int, int]]:
    """The cycles of each without and with its transfers, where the host never stalls."""
    key = cache.content_key(design, dict(data), tuple(requests), simulator_version())
    if (stored := cache.load("simulation", key)) is None:
        with scratch(data) as folder:
            host = Host(design, product.kernel, folder, 20 * (cycles + LONG_MESSAGE_BYTES))
            host.reset()
            host.wait_until_idle()
            exchanges = [host.request(each) for each in requests]
            try:
                host.run()
                answers = [each.answer for each in exchanges]
            except BusFault as fault:
                raise WrapperFails(str(fault)) from fault
        for request, answer in zip(requests, answers, strict=True):
            is_right = (answer.status, len(answer.response)) == (request.status, request.response_bytes)
            if not is_right or request.response not in (None, answer.response):
                raise WrapperFails(f"{request.name} gets a wrong answer, with the status {answer.status}")
        stored = json.dumps([(each.core_cycles, each.cycles) for each in answers]).encode()
        cache.save("simulation", key, stored)
    return [(core, whole) for core, whole in json.loads(stored)]


def time_commands(design: RtlDesign, product: Product, cycles: int, data: Mapping[str, bytes]) -> Timings:
    """`cycles` are the most of a row's, and `data` the files that the Verilog reads."""
    is_slow = cycles > _WORKLOAD_CYCLES
    requests = product.requests(lambda oracle, name: oracle.workload(name)[: 1 if is_slow else None])
    long = None
    if hashing := product.service.commands.get("mu_to_verify") or product.service.commands.get("mu_to_sign"):
        at = next(at for at, each in enumerate(requests) if each.code == hashing.code)
        long = replace(requests[at], packet=bytes(LONG_MESSAGE_BYTES), response=None)
        requests.insert(at, long)
    answers = dict(zip(requests, _answers(design, product, requests, cycles, data), strict=True))
    rate = LONG_MESSAGE_BYTES / answers.pop(long)[1] if long else None
    served = defaultdict(list)
    for request, answer in answers.items():
        if request.status == Status.OK:
            served[request.code, request.level].append((len(request.packet), *answer))
    commands = {}
    for key, found in served.items():
        sizes, core, whole = zip(*found, strict=True)
        commands[key] = Timing(len(found), fmean(sizes), fmean(core), min(core), max(core), fmean(whole))
    return Timings(commands, len(requests), rate)
