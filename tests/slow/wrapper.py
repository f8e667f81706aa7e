"""The wrapper around the real cores. Here no register or memory of the core may keep a secret either."""

import hashlib
import random

import pytest

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.mapping import map_design
from dse.backends.builtin.wrapped import wrapped_design
from dse.backends.contract import Job
from dse.config import load_config
from dse.designs import Instance, Space
from dse.measurements import Resources
from dse.parts import find_part
from dse.service import MU_BYTES, Status
from dse.verify import build_kernel
from dse.wrapper.area import with_wrapper
from tests.wrapper.behaviour import *  # noqa: F403
from tests.wrapper.behaviour import Core
from tests.wrapper.toy import toy

ULTRASCALE, ARTIX, ECP5 = "xcku5p-ffvb676-2-e", "xc7a200t-fbg676-2", "LFE5U-85F-8BG756C"
CORES = [
    ("ml-kem", "ml-kem-768", "best", ARTIX, 6.2),
    ("ml-kem", "ml-kem-any", "small", ECP5, 10),
    ("ml-dsa", "ml-dsa-65", "best", ULTRASCALE, 3.3),
    ("ml-dsa", "ml-dsa-65", "best", ARTIX, 8.6),
    ("ml-dsa", "ml-dsa-44", "small", ULTRASCALE, 3.3),
    ("saber", "saber", "best", ULTRASCALE, 4),
]


@pytest.fixture(scope="module", params=CORES, ids=lambda each: "-".join(map(str, each[1:])))
def core(request, tmp_path_factory):
    design, param_set, preset, part, clock_ns = request.param
    instance = Instance(load_config(design).design, param_set)
    variant = Space(instance, "all").variant(instance.design.preset(preset).values(param_set, "all"))
    job = Job(build_kernel(instance, variant), find_part(part), clock_ns)
    made = Core(job, tmp_path_factory.mktemp("host"), 5_000_000, cuts=8)
    service, made.preset = made.service, preset
    tr = slice(service.key_hash_at, service.key_hash_at + service.key_hash_bytes)
    made.mu = lambda sk, message: hashlib.shake_256(sk[tr] + message).digest(MU_BYTES)
    return made


def test_best_streams_a_mebibyte_at_4_bytes_a_cycle(core):
    if not core.service.streams or core.preset != "best":
        pytest.skip("it is not a signature scheme's best")
    message = random.Random(1).randbytes(1 << 20)
    answer = core.ask(core.request("keygen"), core.request("mu_to_sign", message))[-1]
    assert (answer.status, answer.response) == (Status.OK, core.mu(core.keys(0)[1], message))
    print(f"\n{len(message) / answer.cycles:.3f} bytes a cycle")
    assert len(message) >= 4 * answer.cycles


@pytest.mark.parametrize("part", [ULTRASCALE, ARTIX, ECP5])
@pytest.mark.parametrize("word", [2, 8])
def test_the_estimate_is_near_the_mapped_wrapper(part, word):
    job = Job(toy(word), find_part(part), 8)
    core = BuiltinBackend().rtl(job)
    mapped = map_design(wrapped_design(core, job.kernel, job.part.family), job.part.family)
    own = {name: count - getattr(mapped.modules[core.top], name) for name, count in mapped.resources}
    estimate = with_wrapper(Resources(**dict.fromkeys(own, 0)), job.kernel, job.part)
    assert dict(estimate) == pytest.approx(own, rel=0.15)


def test_the_wrapper_is_what_is_routed_on_the_ecp5():
    *_, netlist, routed = BuiltinBackend().build(Job(toy(8), find_part(ECP5), 10, "route"))
    assert (routed.stage, routed.status, routed.rtl_verified) == ("route", "ok", True), routed.reason
    assert routed.resources.bram_18k == netlist.resources.bram_18k == 4
    assert routed.resources.ff > netlist.modules[0].resources.ff + 250
