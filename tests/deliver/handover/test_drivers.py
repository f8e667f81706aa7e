"""Both drivers on the core's C. `make check-core` runs them on its Verilog."""

import io
import json
import shutil
import sys
from ctypes import byref, c_size_t, create_string_buffer
from functools import cache
from types import SimpleNamespace

import pytest

from tests.deliver.handover import scenarios
from tests.deliver.handover.drivers import CDriver, build_c_driver, python_driver
from tests.deliver.handover.native import NativeBus, build_core, dma_on
from tests.deliver.handover.products import product_of, write_drivers
from tests.deliver.handover.scenarios import refused
from tests.support.doubles import pynq
from tests.templates.test_slh_dsa import TINY

# Saber draws its coins in three calls, and Dilithium has neither a context nor rnd.
CORES = {
    "saber": ("saber", "lightsaber", {}),
    "client": ("ml-kem", "ml-kem-any", {"serves_keygen": 0, "serves_dec": 0}),
    "ml-dsa": ("ml-dsa", "ml-dsa-44", {}),
    "dilithium": ("dilithium", "dilithium2", {}),
    "slh-dsa": (TINY, "tiny-16", {}),
}
both = pytest.mark.parametrize("language", ["c", "python"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(name):
        design, param_set, settings = CORES[name]
        product, folder = product_of(design, param_set, **settings), tmp_path_factory.mktemp(name)
        write_drivers(product, folder)
        top = build_core(product.kernel, tmp_path_factory.mktemp("core"))
        records = [level.oracle.records()[0] for level in product.oracle.levels]
        return SimpleNamespace(product=product, folder=folder, top=top, records=records)

    return build


@pytest.fixture
def opened(built, monkeypatch):
    """The driver, its bus, and the first level's record."""
    monkeypatch.setitem(sys.modules, "pynq", pynq)

    def open_core(name, language, folder=None):
        core = built(name)
        bus, folder = NativeBus(core.product.kernel, core.top), folder or core.folder
        if language == "c":
            return CDriver(folder, bus, patience=10), bus, core.records[0]
        return python_driver(folder).Core(dma=dma_on(bus), registers=bus), bus, core.records[0]

    return open_core


@both
@pytest.mark.parametrize(
    ("name", "scenario"),
    [
        ("saber", scenarios.nist_kem),
        ("saber", scenarios.sealed_kem),
        ("dilithium", scenarios.nist_signature),
        ("ml-dsa", scenarios.nist_signature),
        ("ml-dsa", scenarios.forgeries),
        ("ml-dsa", scenarios.interfaces),
        ("slh-dsa", scenarios.nist_signature),
        ("slh-dsa", scenarios.forgeries),
    ],
)
def test_a_scenario(opened, language, name, scenario):
    core, _, record = opened(name, language)
    scenario(core, record)


@both
def test_a_client_has_each_level_and_no_secret_key(built, opened, language):
    core, _, _ = opened("client", language)
    for core.level, record in zip((1, 3, 5), built("client").records, strict=True):
        with refused("NO_KEY"):
            core.enc()
        core.load_public_key(record["pk"])
        assert core.enc(record["enc_coins"]) == (record["ct"], record["ss"])
        assert core.enc()[1] != core.enc()[1]
    for left_out in (core.keygen, core.crypto_kem_keypair, lambda: core.dec(record["ct"])):
        with refused("BAD_COMMAND"):
            left_out()
    core.self_test()


@both
def test_no_command_takes_the_key_of_a_nist_call_for_the_loaded_one(built, opened, language):
    core, _, _ = opened("client", language)
    record = built("client").records[1]
    core.load_public_key(record["pk"])
    with refused("BAD_KEY"):
        core.crypto_kem_enc(b"\xff" * len(record["pk"]))
    assert core.enc(record["enc_coins"])[1] == record["ss"]
    core.crypto_kem_enc(bytes(len(record["pk"])))
    assert core.held == (0, 0, False)
    with refused("NO_KEY"):
        core.enc()

    core, _, record = opened("ml-dsa", language)
    core.crypto_sign_verify(record["sig"], record["m"], record["pk"])
    with refused("NO_KEY"):
        core.verify(record["sig"], record["m"])


@both
def test_the_self_test_spares_a_key_and_finds_a_wrong_answer(opened, monkeypatch, language):
    core, bus, _ = opened("saber", language)
    core.self_test()
    assert set(bus.codes) == set(range(1, 9)) and core.held == (0, 0, False)
    core.keygen(sealed=True)
    with refused("KEY_HELD"):
        core.self_test()
    core.erase()
    receive = bus.receive
    monkeypatch.setattr(bus, "receive", lambda: (packet := receive())[:-1] + bytes([packet[-1] ^ 1]))
    with pytest.raises(Exception, match=r"WRONG_ANSWER|known answer"):
        core.self_test()
    assert core.held == (0, 0, False)


@both
def test_a_reset_during_a_verification_is_no_acceptance(opened, monkeypatch, language):
    core, bus, record = opened("ml-dsa", language)
    core.load_public_key(record["pk"])
    monkeypatch.setattr(bus, "send", lambda packet: bus.reset())
    with pytest.raises(Exception, match=r"WAS_RESET|was reset"):
        core.verify_mu(record["sig"], bytes(64))


@both
def test_another_exports_core_is_refused(opened, monkeypatch, language):
    monkeypatch.setattr("tests.deliver.handover.native.signature", lambda kernel: 7)
    with pytest.raises(Exception, match=r"WRONG_CORE|another export"):
        opened("saber", language)


@both
@pytest.mark.parametrize(
    ("message", "options"),
    [
        (b"m", {"context": bytes(256)}),
        (b"m", {"context": b"c", "internal": True}),
        (bytes(31), {"prehash": "SHA2-256"}),
        (bytes(32), {"prehash": "SHAKE-256"}),
    ],
)
def test_what_fips_204_forbids_is_not_signed(opened, language, message, options):
    core, bus, record = opened("ml-dsa", language)
    core.load_secret_key(record["sk"])
    for given in (message, iter([message])):
        with pytest.raises(Exception, match=r"BAD_LENGTH|context|digest"):
            core.sign(given, **options)
    assert 8 not in bus.codes and core.sign(record["m"], rnd=record["sign_coins"]) == record["sig"]


def test_in_c_a_late_answer_is_dropped_and_the_sealed_key_stays(opened):
    core, bus, record = opened("saber", "c")
    core.keygen(record["keygen_coins"], sealed=True)
    send = bus.send
    bus.send = lambda packet: (send(packet), setattr(bus, "is_stuck", True))
    for _ in range(2):
        with refused("TIMEOUT"):
            core.dec(bytes(len(record["ct"])))
    bus.send, bus.is_stuck = send, False
    assert core.dec(record["ct"]) == record["ss"]


@pytest.mark.parametrize("scenario", scenarios.RECOVERIES)
def test_in_c_a_mishap_neither_costs_nor_leaves_a_key(opened, scenario):
    core, _, record = opened("saber", "c")
    scenario(core, record)


def test_in_c_a_failing_port_gives_a_status(opened):
    def fail(*_):
        raise OSError

    core, bus, record = opened("saber", "c")
    core.randombytes = fail
    with refused("NO_RANDOMNESS"):
        core.crypto_kem_keypair()
    with refused("BAD_LEVEL"):
        core.call("dec", 3, None, None, c_size_t(0))
    assert not bus.codes
    bus.send = fail
    for call in (lambda: core.load_public_key(record["pk"]), core.erase):
        with refused("CLOSED"):
            call()


def test_in_c_pieces_need_their_own_beginning(opened):
    core, _, record = opened("ml-dsa", "c")
    core.load_secret_key(record["sk"])
    core.load_public_key(record["pk"])
    sig, pure = create_string_buffer(len(record["sig"])), (0, None, c_size_t(0))
    core.call("verify_begin", 2, *pure)
    with refused("NOT_BEGUN"):
        core.call("sign_end", sig, None)
    core.call("sign_begin", 2, *pure)
    core.call("pqc_send", b"half", c_size_t(4))
    core.verify(record["sig"], record["m"])
    with refused("NOT_BEGUN"):
        core.call("pqc_send", b"rest", c_size_t(4))
    with refused("NOT_BEGUN"):
        core.call("sign_end", sig, None)

    room, length = create_string_buffer(65), c_size_t()
    core.call("pqc_begin", 7, 2)
    with refused("WRONG_ANSWER"):
        core.call("pqc_finish", room, c_size_t(63), byref(length))
    assert not any(room.raw)
    core.call("pqc_begin", 7, 2)
    core.call("pqc_finish", room, c_size_t(65), byref(length))
    assert length.value == 64 and any(room.raw)


def test_in_python_bad_arguments_cost_no_key(opened):
    def failing():
        yield b"half"
        raise KeyError("mine")

    core, _, record = opened("ml-dsa", "python")
    core.load_secret_key(record["sk"])
    for call, message in [
        (lambda: core.sign(failing()), "mine"),
        (lambda: core.sign("text"), "bytes-like"),
        (lambda: core.sign(bytes(1 << 14)), "moves at most 16,384 bytes"),
        (lambda: core.sign(b"m", prehash="MD5"), "no hash 'MD5'"),
        (lambda: core.sign_mu(bytes(63), bytes(33)), "mu takes 64 bytes"),
        (lambda: core.load_secret_key(32), "bytes-like"),
        (lambda: core.command("verify", mu=bytes(64)), "needs sig"),
        (lambda: core.command("erase", key=b""), "and no key"),
        (lambda: setattr(core, "level", 3), r"no level 3. It has 2 \(ml-dsa-44\)"),
    ]:
        with pytest.raises((KeyError, TypeError, ValueError), match=message):
            call()
    core.level = "ML-DSA-44"
    assert core.sign(io.BytesIO(record["m"]), rnd=record["sign_coins"]) == record["sig"]
    core.close()
    assert not pynq.buffers[-1].any() and pynq.buffers[-1].is_freed
    with pytest.raises(RuntimeError, match="closed"):
        core.erase()


def test_two_cores_share_one_program(built, tmp_path):
    for name in ("saber", "ml-dsa"):
        shutil.copytree(built(name).folder, tmp_path, dirs_exist_ok=True)
    for shared in ("pqc_core.h", "pqc_core.c"):
        assert (tmp_path / shared).read_text() == (built("saber").folder / shared).read_text()
    (tmp_path / "api.h").unlink()
    build_c_driver(tmp_path)


def test_a_description_of_another_format_is_refused(built, opened, tmp_path):
    shutil.copytree(built("saber").folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "core.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(RuntimeError, match="not of format 1"):
        opened("saber", "python", tmp_path)
