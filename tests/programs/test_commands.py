"""A core of commands as its caller sees it: one call after another, with the keys that the last one left."""

import ctypes
import hashlib
from dataclasses import replace

import pytest

from dse.config import load_config
from dse.designs import Instance, render
from dse.errors import InputError
from dse.service import Status
from dse.verify import read_vectors, run_gate
from dse.verify.kernels import oracle_of
from tests.templates.harness import library, source_of

PLAIN = {"overlap": False, "butterflies": 2}


def core(tmp_path, design, lines=""):
    (path := tmp_path / "core.yaml").write_text(f"design: {design}\noperations: [all]\n{lines}\n")
    config = load_config(path)
    return config, render(config.instance, config.space("all").variant(PLAIN))


class Caller:
    def __init__(self, folder, kernel):
        self.service, self.held = kernel.service, 0
        self._top = getattr(library(source_of(kernel), folder / "core.so", flags=("-O1",)), kernel.top)
        self.key = ctypes.create_string_buffer(self.service.key_bytes)

    def __call__(self, command, level, request=b"", part=0):
        """The response, or else the status."""
        code = self.service.commands[command].code if isinstance(command, str) else command
        data = ctypes.create_string_buffer(request, self.service.data_bytes)
        reply = self._top(code, level, self.held, int(part), len(request), data, self.key)
        self.held = reply >> 8 & 0xFF
        return Status(reply & 0xFF) or data.raw[: reply >> 16]


def test_a_kem_at_every_level_keeps_seals_and_erases_its_keys(tmp_path):
    config, kernel = core(tmp_path, "ml-kem", "param_set: ml-kem-any")
    call = Caller(tmp_path, kernel)
    for level, name in ((5, "ml-kem-1024"), (1, "ml-kem-512"), (3, "ml-kem-768")):
        record = oracle_of(Instance(config.design, name)).records()[0]
        assert call("dec", level, record["ct"]) == Status.NO_KEY
        assert call("keygen", level, record["keygen_coins"]) == record["pk"]
        assert call("read_secret_key", level) == record["sk"]
        assert call("load_public_key", level, record["pk"]) == b""
        for _ in range(2):
            assert call("enc", level, record["enc_coins"]) == record["ct"] + record["ss"]
            assert call("dec", level, record["ct"]) == record["ss"]

    assert call("keygen_sealed", 3, record["keygen_coins"]) == record["pk"]
    before = call.key.raw, call.held
    assert call("read_secret_key", 3) == Status.SEALED
    assert call("load_public_key", 3, b"\xff\xff" + record["pk"][2:]) == Status.BAD_KEY
    assert call("load_secret_key", 3, record["sk"][:-64] + bytes(64)) == Status.BAD_KEY
    assert call("dec", 3, record["ct"][:-1]) == Status.BAD_LENGTH
    assert (call("dec", 2, record["ct"]), call(0, 3)) == (Status.BAD_LEVEL, Status.BAD_COMMAND)
    assert (call.key.raw, call.held) == before and call("dec", 3, record["ct"]) == record["ss"]

    assert call("erase", 0) == b"" and not any(call.key.raw)
    assert call("dec", 3, record["ct"]) == Status.NO_KEY


def test_a_core_that_only_verifies_takes_a_message_of_many_parts(tmp_path):
    config, kernel = core(tmp_path, "ml-dsa", "settings: {serves_keygen: no, serves_sign: false}")
    call, record = Caller(tmp_path, kernel), oracle_of(config.instance).records()[0]
    assert list(call.service.commands) == ["erase", "load_public_key", "mu_to_verify", "verify"]
    assert call.service.key_bytes == 64 + len(record["pk"]) and call(2, 3, bytes(32)) == Status.BAD_COMMAND
    assert call("load_public_key", 3, record["pk"]) == b""

    def mu(message):
        return [call("mu_to_verify", 3, piece, part) for part, piece in call.service.parts(message)][-1]

    long, tr = hashlib.shake_128().digest(50_001), hashlib.shake_256(record["pk"]).digest(64)
    assert mu(long) == hashlib.shake_256(tr + long).digest(64)
    assert call("verify", 3, mu(long) + record["sig"]) == Status.BAD_SIGNATURE
    assert call("verify", 3, mu(b"\0\0" + record["m"]) + record["sig"]) == b""


def test_no_acvp_group_of_the_other_interfaces_is_skipped(tmp_path, shared):
    config, kernel = core(tmp_path, "ml-dsa", "param_set: ml-dsa-any")
    for name in ("sigGen", "sigVer"):
        vectors = read_vectors(shared / "kat" / f"ml-dsa-interfaces-{name}.json", config.instance, "all")
        assert not vectors.skipped and run_gate(replace(kernel, gate=vectors.cases["all"])).reason is None


@pytest.mark.parametrize(
    ("lines", "operation", "switches", "cause"),
    [
        ("settings: {serves_keygen: 0, serves_enc: 0, serves_dec: 0}", "all", {}, "nothing to serve"),
        ("param_set: ml-kem-any", "dec", {}, "only the operation all"),
        ("", "all", {"architecture": "sequential"}, "only built with architecture=units"),
    ],
)
def test_a_core_that_cannot_be_built_is_refused(tmp_path, lines, operation, switches, cause):
    (path := tmp_path / "core.yaml").write_text(f"design: ml-kem\noperations: [all]\n{lines}\n")
    with pytest.raises(InputError, match=cause):
        load_config(path).variant(operation, values=switches)


def test_a_sweep_leaves_the_core_out_unless_the_set_has_nothing_else():
    assert load_config("ml-kem").operations == ("keygen", "enc", "dec")
    assert load_config("ml-kem", param_set="ml-kem-any").operations == ("all",)
