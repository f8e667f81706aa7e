"""The SLH-DSA design, against PyPI's slh-dsa and the published vectors. `make slh-dsa` goes further."""

import ctypes
import random
from dataclasses import replace
from pathlib import Path

import pytest
import slhdsa
import yaml

from dse.config import load_config
from dse.designs import Instance, render
from dse.service import Part, Status
from dse.verify import build_kernel, read_vectors, run_gate
from dse.wrapper.session import session
from tests.templates.harness import edited, library, source_of
from tests.templates.slh_dsa_answers import Outside, digests

TINY = Path(__file__).with_name("slh_dsa_design")
OPTIMIZED = ("-O2",)


def tiny_core():
    config = load_config(TINY)
    return config.kernel(config.variant("all", "best"))


def test_the_digests_are_those_of_the_outside_library():
    stored = yaml.safe_load((TINY / "digests.yaml").read_text())["param_sets"]["tiny-16"]
    assert digests(load_config(TINY).instance.constants, stored["records"]) == stored


@pytest.mark.parametrize("size", ["128s", "128f", "192s", "192f", "256s", "256f"])
def test_each_set_accepts_its_published_signature(shared, size):
    config = load_config("slh-dsa", param_set=f"slh-dsa-shake-{size}")
    cases = read_vectors(shared / "kat" / "slh-dsa" / f"shake-{size}.rsp", config.instance).cases
    kernel = render(config.instance, config.variant("verify", "best"))
    assert run_gate(replace(kernel, gate=cases["verify"])).ok


@pytest.mark.parametrize(("name", "calls"), [("keyGen", 10), ("sigVer", 9 * 58)])
def test_the_core_passes_nists_files(shared, name, calls):
    config = load_config("slh-dsa")
    cases = read_vectors(shared / "kat" / "slh-dsa" / f"acvp-{name}.json", config.instance, "all").cases[
        "all"
    ]
    assert len(cases) >= calls
    assert run_gate(replace(render(config.instance, config.variant("all", "best")), gate=cases)).ok


@pytest.mark.parametrize("left_out", [("keygen", "sign"), ("sign", "verify"), ("keygen", "verify")])
def test_a_core_may_leave_operations_out(left_out):
    config = load_config(TINY)
    instance = Instance(config.design, "tiny-16", {f"serves_{name}": 0 for name in left_out})
    assert run_gate(build_kernel(instance, config.variant("all", "best"))).ok


@pytest.mark.parametrize(
    ("old", "new", "case"),
    [
        ("fails = nodes_differ(unit, KEPT, RANDOMIZER);", "", "with another bit"),
        ("is_in_turn ? OK : OUT_OF_ORDER", "OK", "in turn"),
    ],
)
def test_the_gate_refuses_a_core_that_trusts_its_host(old, new, case):
    assert case in run_gate(edited(tiny_core(), {old: new})).reason


def test_a_host_reaches_every_command_and_a_long_message_through_the_wrapper():
    kernel = tiny_core()
    served = [each for each in session(kernel.service, kernel.gate) if each.status == Status.OK]
    commands = kernel.service.commands.values()
    assert {each.code for each in served} == {each.code for each in commands}
    long = {each.code for each in served if len(kernel.service.parts(each.packet)) > 1}
    assert long == {each.code for each in commands if each.streams}


class Host:
    """Keeps `key` and `held` from call to call, and so shares nothing with the oracle's model."""

    def __init__(self, top, service):
        self.top, self.service, self.held = top, service, 0
        self.key = ctypes.create_string_buffer(b"\xa5" * service.key_bytes, service.key_bytes)
        self("erase")

    def part(self, name, part, content):
        data = ctypes.create_string_buffer(content, self.service.data_bytes)
        code, level = self.service.commands[name].code, self.service.levels[0].number
        reply = self.top(code, level, self.held, int(part), len(content), data, self.key)
        self.held = reply >> 8 & 0xFF
        assert data.raw[reply >> 16 :] == content.ljust(len(data), b"\0")[reply >> 16 :]
        return reply & 0xFF, data.raw[: reply >> 16]

    def __call__(self, name, packet=b""):
        parts = self.service.parts(packet) if self.service.commands[name].streams else [(Part.WHOLE, packet)]
        return [self.part(name, *each) for each in parts][-1]


def host_of(config, folder):
    kernel = render(config.instance, config.variant("all", "best"))
    return Host(library(source_of(kernel), folder / "core.so", OPTIMIZED).crypto_sign_core, kernel.service)


def test_the_core_and_the_outside_library_accept_each_others_signatures(tmp_path):
    host, message = host_of(load_config("slh-dsa"), tmp_path), random.Random(0).randbytes(10_000)
    formatted, pair = b"\0\3ctx" + message, slhdsa.KeyPair.gen(slhdsa.shake_128f)
    sk, pk = pair.sec.digest(), pair.pub.digest()
    assert host("load_secret_key", sk) == host("begin_signing", sk[32:48]) == (Status.OK, b"")
    host("randomize", formatted)
    pieces = [host("digest_to_sign", formatted)[1]] + [host("sign_piece")[1] for _ in range(55)]
    assert b"".join(pieces) == pair.sec.sign_pure(message, ctx=b"ctx")
    host("load_public_key", pk)
    for signed, verdict in ((formatted, Status.OK), (formatted + b"\0", Status.BAD_SIGNATURE)):
        host("begin_verifying", pieces[0])
        host("digest_to_verify", signed)
        for piece in pieces[1:]:
            assert host("verify")[0] == Status.OUT_OF_ORDER
            host("verify_piece", piece)
        assert host("verify")[0] == verdict


def test_no_order_of_commands_gives_anything_but_the_standards_signatures(tmp_path):
    """The host mostly does what is due, and otherwise anything: other messages, other keys, stray parts."""
    config, generator = load_config(TINY), random.Random(0)
    host, outside = host_of(config, tmp_path), Outside(config.instance.constants)
    seeds, rnds = ([generator.randbytes(size) for _ in range(2)] for size in (48, 16))
    first, second = generator.randbytes(2040), generator.randbytes(2040)
    messages = [b"", b"m", first + b"m", second + b"m"]
    keys = [outside.keygen(each) for each in seeds]
    signatures = [
        [
            outside.sign({"sk": key["sk"], "m": m, "sign_coins": rnd, "internal": True})
            for m in messages
            for rnd in rnds
        ]
        for key in keys
    ]
    packets = {"begin_signing": rnds, "begin_verifying": rnds, "load_public_key": [keys[0]["pk"]]}
    due = {each.code: each.name for each in host.service.commands.values()}
    key, given, finished, statuses = None, b"", 0, set()
    for _ in range(3000):
        name = due.get(host.key.raw[host.service.session_at] & 15, "begin_signing")
        if generator.random() < 0.15:
            name = generator.choice(sorted(set(due.values()) - {"keygen", "load_secret_key"}))
        if name == "keygen_sealed" or key is None:
            key, given = generator.randrange(2), b""
            assert host("keygen_sealed", seeds[key]) == (Status.OK, keys[key]["pk"])
            continue
        if not host.service.commands[name].streams:
            status, response = host(name, generator.choice(packets.get(name, [b""])))
        elif generator.random() < 0.2:
            part = generator.choice([Part.HAS_LATER, Part.HAS_EARLIER])
            content = generator.choice([first, second]) if part == Part.HAS_LATER else b"m"
            status, response = host.part(name, part, content)
        else:
            status, response = host(name, generator.choice(messages))
        key = None if name == "erase" else key
        statuses.add(status)
        if response:
            given = response if name == "digest_to_sign" else given + response
            assert any(each.startswith(given) for each in signatures[key])
            finished += given in signatures[key]
    assert finished > 20 and {Status.OUT_OF_ORDER, Status.MESSAGE_CHANGED, Status.SEALED} <= statuses
    host("erase")
    assert not any(host.key.raw)
