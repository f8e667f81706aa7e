"""ACVP's cases of ML-KEM and ML-DSA, through the exported C driver, on the Verilog of the cores `any`."""

import hashlib
import random
import subprocess

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.simulation.host import Host, beats_of
from dse.backends.builtin.wrapped import wrapped_design
from dse.backends.contract import Job
from dse.config import load_config
from dse.deliver.handover.product import Product
from dse.verify.kernels import oracle_for, oracle_of
from dse.verify.values import flipped
from dse.verify.vector_files import digest_of
from dse.verify.vector_syntax import parse_json
from tests.deliver.handover.drivers import CDriver
from tests.deliver.handover.products import write_drivers
from tests.deliver.handover.scenarios import RECOVERIES, refused

LEVELS = {"512": 1, "768": 3, "1024": 5, "44": 2, "65": 3, "87": 5}


class SimulatedBus:
    """Gives the scripted host its steps one at a time, through pipes. Both streams stall at random."""

    def __init__(self, job, folder):
        wrapped = wrapped_design(BuiltinBackend().rtl(job), job.kernel, job.part.family)
        self._beat_bytes, self._beats = Host(wrapped, job.kernel, folder, 10**7).beat_bytes, []
        (folder / "script.txt").symlink_to("/dev/stdin")
        (folder / "log.txt").symlink_to("/dev/stdout")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([folder / "host"], cwd=folder, text=True, **pipes)
        self._step("x")
        self._step("s", 25)

    def _step(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        while (event := self.process.stdout.readline().split())[0] == "beat":
            self._beats.append(tuple(map(int, event[2:])))
        assert event[0] == "step", " ".join(event)
        return int(event[2])

    def read(self, offset):
        return self._step("r", offset)

    def write(self, offset, value):
        assert self._step("w", offset, value, 0xF) == 0

    def send(self, packet):
        beats = beats_of(packet, self._beat_bytes)
        self._step("p", len(beats), *(number for beat in beats for number in beat))

    def receive(self):
        while not (self._beats and self._beats[-1][2]):
            self.pause()
        beats, self._beats = self._beats, []
        return b"".join(data.to_bytes(keep.bit_length(), "little") for data, keep, _ in beats)

    def pause(self):
        self._step("c", 200)


def opened(design, tmp_path_factory):
    config, folder = load_config(design, param_set=f"{design}-any"), tmp_path_factory.mktemp("driver")
    kernel = config.kernel(config.variant("all", "best"))
    write_drivers(
        Product(config.param_set, kernel, kernel.service, oracle_for(config.instance, "all")), folder
    )
    bus = SimulatedBus(Job(kernel, config.part, config.clocks_ns[0]), tmp_path_factory.mktemp("host"))
    with bus.process:
        yield CDriver(folder, bus)


@pytest.fixture(scope="module")
def kem(tmp_path_factory):
    yield from opened("ml-kem", tmp_path_factory)


@pytest.fixture(scope="module")
def dsa(tmp_path_factory):
    yield from opened("ml-dsa", tmp_path_factory)


def entries(core, path):
    """Each with its function. The core is at its level."""
    found = parse_json(path.read_text(), str(path))
    assert len(found) == path.read_text().count('"tcId"') > 0
    for entry in found:
        core.level = LEVELS[(entry.values.get("set") or entry.text("parameterset")).rpartition("-")[2]]
        yield entry.values.get("function") or entry.text("mode"), entry
    print(f"\n{path.name}: {len(found)} cases")


def judged(entry, call, *arguments, **options):
    """Where the case must fail, the status says why."""
    if entry.truth("testpassed"):
        call(*arguments, **options)
        return
    with pytest.raises(Exception, match=r"^BAD_(KEY|LENGTH|SIGNATURE)$"):
        call(*arguments, **options)


@pytest.mark.parametrize("size", ["512", "768", "1024"])
def test_ml_kem(kem, shared, size):
    for function, entry in entries(kem, shared / f"kat/ml-kem-{size}.json"):
        if function == "keyGen":
            assert kem.keygen(entry.hex("d") + entry.hex("z")) == entry.hex("ek")
            assert kem.read_secret_key() == entry.hex("dk")
        elif function == "encapsulation":
            kem.load_public_key(entry.hex("ek"))
            assert kem.enc(entry.hex("m")) == (entry.hex("c"), entry.hex("k"))
        elif function == "decapsulation":
            kem.load_secret_key(entry.hex("dk"))
            assert kem.dec(entry.hex("c")) == entry.hex("k")
        elif function == "encapsulationKeyCheck":
            judged(entry, kem.load_public_key, entry.hex("ek"))
        else:
            judged(entry, kem.load_secret_key, entry.hex("dk"))


@pytest.mark.parametrize("scenario", RECOVERIES)
def test_the_driver_recovers(kem, scenario):
    kem.level = 3
    kem.erase()
    scenario(kem, oracle_of(load_config("ml-kem").instance).records()[0])
    kem.erase()


def message_of(entry):
    """With the options of its interface."""
    if entry.values.get("signatureinterface") == "internal":
        return entry.hex("message"), {"internal": True}
    options = {"context": entry.hex("context") if "context" in entry.values else b""}
    if entry.values.get("prehash") != "preHash":
        return entry.hex("message"), options
    prehash = entry.text("hashalg")
    return digest_of(prehash, entry.hex("message")), {**options, "prehash": prehash}


@pytest.mark.parametrize("name", ["44", "65", "87", "interfaces-sigGen", "interfaces-sigVer"])
def test_ml_dsa(dsa, shared, name):
    for function, entry in entries(dsa, shared / f"kat/ml-dsa-{name}.json"):
        if function == "keyGen":
            assert dsa.keygen(entry.hex("seed")) == entry.hex("pk")
            assert dsa.read_secret_key() == entry.hex("sk")
            continue
        has_mu, sig = "mu" in entry.values, entry.hex("signature")
        message, options = (entry.hex("mu"), {}) if has_mu else message_of(entry)
        if function == "sigGen":
            dsa.load_secret_key(entry.hex("sk"))
            rnd = entry.hex("rnd") if "rnd" in entry.values else bytes(32)
            assert (dsa.sign_mu if has_mu else dsa.sign)(message, rnd=rnd, **options) == sig
        else:
            dsa.load_public_key(entry.hex("pk"))
            judged(entry, dsa.verify_mu if has_mu else dsa.verify, sig, message, **options)


def test_ml_dsa_verifies_a_mebibyte(dsa):
    message, dsa.level = random.Random(1).randbytes(1 << 20), 3
    pk, sk = ML_DSA_65.key_derive(hashlib.sha256(b"seed").digest())
    sig = ML_DSA_65.sign(sk, message, deterministic=True)
    dsa.load_public_key(pk)
    dsa.verify(sig, message)
    with refused("BAD_SIGNATURE"):
        dsa.verify(sig, flipped(message, len(message) - 1, 1))
