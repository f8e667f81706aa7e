"""What the wrapper must do around any core. A test module imports these, and gives the fixture `core`."""

import random
from functools import cached_property

import pytest

from dse import registers as r
from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.simulation.host import Host, beats_of
from dse.backends.builtin.wrapped import wrapped_design, wrong_answer
from dse.service import PART_BYTES, Held, Part, Status
from dse.wrapper import signature
from dse.wrapper.session import Request, session
from dse.wrapper.traffic import request_cycles

SLVERR = 2


class Core:
    def __init__(self, job, folder, most_cycles, *, cuts, wipes_itself=True, edit=lambda rtl: rtl):
        self.job, self.kernel, self.service, self.cuts = job, job.kernel, job.kernel.service, cuts
        self.level, self._wipes_itself = self.service.measured_level, wipes_itself
        self.wrapped = wrapped_design(edit(BuiltinBackend().rtl(job)), job.kernel, job.part.family)
        self.host = Host(self.wrapped, job.kernel, folder, most_cycles, shows_state=True)

    def request(self, name, packet=None, seed=0):
        """Without a packet, a random one of the right length."""
        command = self.service.commands[name]
        size = 100 if command.streams else sum(self.level.request(command).values())
        packet = random.Random(f"{name}{seed}").randbytes(size) if packet is None else packet
        return Request(command.code, self.level.number, packet, name)

    def boot(self, stalls=0):
        self.host.stall(stalls)
        self.host.reset()
        return self.host.wait_until_idle()

    def ask(self, *requests, stalls=0):
        """Each is a request, or one with the beats to send."""
        self.boot(stalls)
        exchanges = [self.host.request(*each if isinstance(each, tuple) else [each]) for each in requests]
        self.host.run()
        return [each.answer for each in exchanges]

    def state(self):
        """Once BUSY has fallen. It follows the script so far."""
        shown = self.host.show_state()
        self.host.run()
        return {
            path: words
            for path, words in shown.state.items()
            if self._wipes_itself or not path.startswith("core.")
        }

    def keys(self, seed):
        made, read = self.ask(self.request("keygen", seed=seed), self.request("read_secret_key"))
        assert made.response and read.response
        return made.response, read.response

    @cached_property
    def secret_uses(self):
        """For each of two sets of secrets, the requests that lead up to each command that has one."""
        uses = []
        for seed in (1, 2):
            pk, sk = self.keys(seed)
            keygen, load = self.request("keygen", seed=seed), self.request("load_secret_key", sk)
            own = [[keygen], [keygen, self.request("read_secret_key")], [load]]
            if "enc" in self.service.commands:
                enc = [self.request("load_public_key", pk), self.request("enc", seed=seed)]
                ct = self.ask(*enc)[-1].response[: self.level.size("ct")]
                own += [enc, [load, self.request("dec", ct)]]
            else:
                message = random.Random(seed).randbytes(3 * PART_BYTES)
                own += [[load, self.request("sign", seed=seed)], [load, self.request("mu_to_sign", message)]]
            uses.append(own)
        return list(zip(*uses, strict=True))


def differing(one, other):
    return [path for path in one if one[path] != other[path]]


def test_the_gate_passes_while_both_streams_stall(core):
    requests = session(core.service, core.kernel.gate, is_whole=True)
    assert {Status.OK, Status.NO_KEY} <= {each.status for each in requests}
    assert wrong_answer(core.host, requests) is None


def test_each_bad_request_gets_its_status_and_the_next_is_served(core):
    size, number = core.host.beat_bytes, core.level.number
    keygen, read, (_, sk) = core.request("keygen", seed=1), core.request("read_secret_key"), core.keys(1)
    other, full = core.request("keygen", seed=2), (1 << size) - 1
    beats = beats_of(other.packet, size)
    (first, _), (last, _) = beats[0], beats[-1]
    bad = [
        (Request(0, number), Status.BAD_COMMAND),
        (Request(other.code + 16, number, other.packet), Status.BAD_COMMAND),
        (Request(other.code, 4, other.packet), Status.BAD_LEVEL),
        (Request(other.code, number + 128, other.packet), Status.BAD_LEVEL),
        *(
            (core.request("keygen", bytes(length)), Status.BAD_LENGTH)
            for length in (0, 1, len(other.packet) - 1, len(other.packet) + 1, core.service.data_bytes + 1)
        ),
        # A length that would be right if its counter wrapped.
        *(
            (core.request("keygen", bytes(2**bits) + other.packet), Status.BAD_LENGTH)
            for bits in (core.service.data_bytes.bit_length(), 16)
        ),
        (core.request("load_secret_key", sk + b"\1" * core.service.data_bytes), Status.BAD_LENGTH),
        (core.request("load_secret_key", b"\xff" * len(sk)), Status.BAD_KEY),
        ((other, [(first, full >> 1), *beats[1:]]), Status.BAD_PACKET),
        ((other, [(0, 0), *beats]), Status.BAD_PACKET),
        ((other, [*beats[:-1], (last, full - 1)]), Status.BAD_PACKET),
        ((other, [*beats, (0, 2)]), Status.BAD_PACKET),
    ]
    _, *answers = core.ask(keygen, *(each for request, _ in bad for each in (request, read)), stalls=30)
    held = Held(0, number, True).byte
    assert [each[:3] for each in answers[::2]] == [(status, held, b"") for _, status in bad]
    assert {each[:3] for each in answers[1::2]} == {(Status.OK, held, sk)}


def test_a_packet_may_end_in_an_empty_beat(core):
    keygen, erase = core.request("keygen"), core.request("erase")
    beats = [*beats_of(keygen.packet, core.host.beat_bytes), (2**32 - 1, 0)]
    plain, padded, erased = core.ask(keygen, (keygen, beats), (erase, beats[-1:]))
    assert padded.response == plain.response != b""
    assert erased[:3] == (Status.OK, 0, b"")


def test_a_message_is_the_same_however_it_is_cut_and_whatever_came_before(core):
    if not core.service.streams:
        pytest.skip("it takes no message")
    size, first = core.host.beat_bytes, core.service.part_bytes(Part.WHOLE)
    keygen, message = core.request("keygen"), random.Random(1).randbytes(first + 2 * PART_BYTES + 1)
    lengths = [0, 1, *(first + parts * PART_BYTES + more for parts in range(3) for more in (-1, 0, 1))]
    requests = [core.request("mu_to_sign", message[:length]) for length in lengths]
    sk = core.keys(0)[1]
    answers = core.ask(keygen, *reversed(requests), stalls=30)[:0:-1]
    assert [each.response for each in answers] == [core.mu(sk, each.packet) for each in requests]

    whole = requests[lengths.index(first)]
    beats = beats_of(message, size)
    spoilt = [[*beats[:at], (0, 1), *beats[at:]] for at in (3, first // size - 1, len(beats) - 2)]
    keyless, _, *broken, padded = core.ask(
        requests[-1], keygen, *((whole, each) for each in spoilt), (whole, [*beats[: first // size], (1, 0)])
    )
    assert (keyless.status, keyless.response) == (Status.NO_KEY, b"")
    assert {(each.status, each.response) for each in broken} == {(Status.BAD_PACKET, b"")}
    assert padded.response == core.mu(sk, whole.packet)


def test_a_reset_at_any_point_leaves_no_secret(core):
    for pair in core.secret_uses:
        answer = core.ask(*pair[0])[-1]
        assert answer.status == Status.OK
        ends = [answer.cycles - each for each in (4, 12, len(answer.response) // 16 + 16)]
        shown = False
        for cut in [
            8,
            *range(0, answer.cycles, answer.cycles // core.cuts),
            *(max(each, 0) for each in ends),
        ]:
            before, after = [], []
            for *earlier, last in pair:
                core.boot()
                for each in earlier:
                    core.host.request(each)
                core.host.start(last)
                core.host.wait(cut)
                before.append(core.host.show_state())
                core.boot()
                after.append(core.state())
            assert not differing(*after), f"{pair[0][-1].name}, reset after {cut} cycles"
            shown |= "data.words" in differing(*(each.state for each in before))
        assert shown, "the secrets never showed, so this could not fail"


def test_nothing_is_served_until_the_wipe_after_a_reset_has_ended(core):
    host, keygen = core.host, core.request("keygen")
    core.boot()
    host.write(r.INTERRUPT_ENABLE, 1)
    host.request(keygen)
    reset = host.reset()
    _, refused = host.start(keygen)
    busy, idle = host.read(r.STATUS), host.wait_until_idle()
    unsent, interrupt, pending = host.unsent(), host.wait(1), host.read(r.INTERRUPT_STATUS)
    host.run()
    assert (refused.value, busy.value, idle.value) == (SLVERR, r.BUSY.mask, 0)
    assert idle.cycle - reset.cycle > core.service.data_bytes // host.beat_bytes
    assert (unsent.value, interrupt.value, pending.value) == (len(keygen.packet) // host.beat_bytes, 0, 0)
    assert not idle.beats
    assert core.ask(core.request("read_secret_key"))[0].status == Status.NO_KEY


def test_nothing_of_a_request_stays_but_the_keys(core):
    refusals = [
        [[core.request("keygen", random.Random(seed).randbytes(length))] for seed in (1, 2)]
        for length in (333, core.service.data_bytes + 8)
    ]
    for pair in (*core.secret_uses, *refusals):
        left, erased = [], []
        for requests in pair:
            core.boot()
            for each in requests:
                core.host.request(each)
            left.append(core.host.show_state())
            core.host.request(core.request("erase"))
            core.host.request(Request(0, 0))
            erased.append(core.state())
        for state in (each.state for each in left):
            for path in ("data.words", "data.q", "key.q", "put_word", "m_axis_tdata"):
                assert {int(word, 16) for word in state[path]} == {0}, (requests[-1].name, path)
        assert not differing(*erased), requests[-1].name


def test_the_registers_and_the_interrupt(core):
    host, keygen = core.host, core.request("keygen")
    core.boot()
    name, read_only, partial = host.read(r.ID), host.write(r.STATUS, 0), host.write(r.COMMAND, 1, 0b0011)
    untouched = host.read(r.STATUS)
    first = host.request(keygen)
    masked, pending, _ = host.wait(2), host.read(r.INTERRUPT_STATUS), host.write(r.INTERRUPT_ENABLE, 1)
    raised, _, kept = host.wait(2), host.write(r.INTERRUPT_STATUS, 0), host.wait(2)
    _, lowered, enabled = host.write(r.INTERRUPT_STATUS, 1), host.wait(2), host.read(r.INTERRUPT_ENABLE)
    host.stall(100)
    host.start(core.request("read_secret_key"))
    working, refused = host.read(r.STATUS), host.write(r.COMMAND, 1)
    again, waiting = host.wait(20 * core.service.data_bytes), host.read(r.STATUS)
    host.stall(0)
    ended = host.wait_until_idle()
    host.run()
    assert first.answer.status == Status.OK
    assert (name.value, untouched.value) == (signature(core.kernel), 0)
    assert [each.value for each in (read_only, partial, refused)] == [SLVERR] * 3
    assert {masked.value, lowered.value} == {0}
    assert {each.value for each in (pending, raised, kept, enabled, again)} == {1}
    assert [r.SENDING.of(each.value) for each in (working, waiting, ended)] == [0, 1, 0]
    flags = [(r.BUSY.of(each.value), r.ANSWERED.of(each.value)) for each in (working, waiting, ended)]
    assert flags == [(1, 0), (1, 1), (0, 1)]
    assert len(ended.beats) == core.level.size("sk") // host.beat_bytes


def test_the_cycles_of_transfers_are_the_simulated_ones(core):
    for requests, _ in core.secret_uses:
        request, answer = requests[-1], core.ask(*requests)[-1]
        if len(request.packet) < PART_BYTES or request.name != "mu_to_sign":
            counted = request_cycles(core.kernel, len(request.packet), len(answer.response))
            # The host reads STATUS in every second cycle.
            assert answer.cycles - answer.core_cycles - counted in (0, 1), request.name
