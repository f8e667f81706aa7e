"""A core of commands inside its wrapper, which is the hardware that its row describes."""

from __future__ import annotations

import json
from collections.abc import Sequence

from dse.backends.builtin.simulation import simulator_version
from dse.backends.builtin.simulation.host import BusFault, Host
from dse.hls.rtl import RtlDesign, RtlModule
from dse.hls.technology import TECHNOLOGIES
from dse.kernel import Kernel
from dse.system import cache
from dse.system.files import scratch
from dse.wrapper import wrapper_modules
from dse.wrapper.session import Request, session

_STALL_PERCENT = 25


def wrapped_design(core: RtlDesign, kernel: Kernel, family: str) -> RtlDesign:
    """Its top has the wrapper's ports, and no arguments."""
    *memories, (top, text) = wrapper_modules(
        kernel, core.modules[core.top].text, core.top, reads_old_word=TECHNOLOGIES[family].reads_old_word
    ).items()
    modules = {name: RtlModule(name, verilog, "memory", {}) for name, verilog in memories}
    modules[top] = RtlModule(top, text, "function", dict.fromkeys([core.top, *modules], 1))
    return RtlDesign(top, {**core.modules, **modules}, (), 0)


def wrong_answer(host: Host, requests: Sequence[Request]) -> str | None:
    """The first, from a reset on, while both streams stall at random."""
    host.reset()
    host.wait_until_idle()
    host.stall(_STALL_PERCENT)
    exchanges = [host.request(each) for each in requests]
    try:
        host.run()
        answers = [each.answer for each in exchanges]
    except BusFault as fault:
        return str(fault)
    for request, answer in zip(requests, answers, strict=True):
        if answer.status != request.status:
            return f"{request.name} gets the status {answer.status}, not {request.status}"
        if len(answer.response) != request.response_bytes or request.response not in (None, answer.response):
            return f"{request.name} gets a wrong response"
    return None


def simulate_wrapped(wrapped: RtlDesign, kernel: Kernel, longest_call: int) -> str | None:
    """Why it fails the gate's cases, if it does. A pass is cached."""
    assert kernel.service
    requests = session(kernel.service, kernel.gate)
    key = cache.content_key(wrapped, tuple(requests), longest_call, simulator_version())
    if cache.load("simulation", key) is not None:
        return None
    parts = max(len(kernel.service.parts(each.packet)) for each in requests)
    most_cycles = parts * (2 * longest_call + 8 * kernel.service.data_bytes)
    with scratch({}) as folder:
        failure = wrong_answer(Host(wrapped, kernel, folder, most_cycles), requests)
    if not failure:
        cache.save("simulation", key, json.dumps([]).encode())
    return failure
