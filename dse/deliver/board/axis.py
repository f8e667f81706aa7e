"""The `axis/` folder of an export: the wrapper's Verilog, its test bench and a description of its packets."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dse.deliver.board import packets
from dse.deliver.board.core import Core
from dse.deliver.board.hosted import SUPPORT, Hosted, driver_text, verilog_text
from dse.deliver.board.packets import BEAT_BYTES, Packet, beats
from dse.deliver.board.wrapper import wrapper_name, wrapper_text
from dse.kernel import Case, Kernel

FOLDER = "axis"
_MODULES = ("control", "cursor", "bank", "ram", "register")
_FORMAT = 1

Ranges = Mapping[str, tuple[int, int]]
"""The lowest and highest value of each argument that states them."""


def signature_of(kernel: Kernel) -> int:
    """24 bits that tell this core's responses from another's."""
    return (
        zlib.crc32(repr((kernel.top, kernel.arguments, dict(kernel.sources), kernel.blackboxes)).encode())
        >> 8
    )


def interface_json(core: Core, kernel: Kernel, ranges: Ranges) -> str:
    def described(packet: Packet) -> dict[str, object]:
        fields = [
            {"name": each.name, "type": each.ctype, "length": each.length, "offset": offset}
            | {"range": ranges.get(each.name)}
            for each, offset in packet.offsets.items()
        ]
        return {"bytes": packet.size, "fields": fields}

    description = {
        "format": _FORMAT,
        "module": wrapper_name(core),
        "signature": signature_of(kernel),
        "request": described(packets.request(kernel)),
        "response": described(packets.response(kernel)),
    }
    return json.dumps(description, indent=2) + "\n"


def _words(content: bytes | bytearray) -> Iterator[int]:
    return (
        int.from_bytes(content[at : at + BEAT_BYTES], "little") for at in range(0, len(content), BEAT_BYTES)
    )


def _beats(packet: Packet, content: bytearray) -> list[int]:
    """Each is TLAST, TKEEP and TDATA."""
    *others, last = _words(content)
    return [*(0xF << 32 | word for word in others), (0x10 | packet.last_keep) << 32 | last]


def response_to(kernel: Kernel, case: Case) -> tuple[bytearray, bytearray]:
    """The response, and a mask of the bits of it that are known."""
    response, expected = packets.response(kernel), packets.expected(kernel, case)
    wanted = response.filled(expected)
    known = response.filled({field: b"\xff" * len(value) for field, value in expected.items()})
    wanted[:BEAT_BYTES] = (signature_of(kernel) << 8).to_bytes(BEAT_BYTES, "little")
    known[:BEAT_BYTES] = b"\xff" * BEAT_BYTES
    return wanted, known


def bench_files(core: Core, kernel: Kernel, cases: Sequence[Case]) -> dict[str, str]:
    name, request, response = wrapper_name(core), packets.request(kernel), packets.response(kernel)
    requests, responses = [], []
    for case in cases:
        wanted, known = response_to(kernel, case)
        requests += [f"{beat:010x}\n" for beat in _beats(request, request.filled(case.inputs))]
        pairs = zip(_words(known), _beats(response, wanted), strict=True)
        responses += [f"{mask << 37 | beat:018x}\n" for mask, beat in pairs]
    sizes = "REQUEST_BEATS = {}, RESPONSE_BEATS = {}".format
    counts = (len(cases) * beats(packet.size) for packet in (request, response))
    return {
        f"{name}_tb.v": support_text("tb", name).replace(sizes(0, 0), sizes(*counts)),
        f"{name}_tb.requests.hex": "".join(requests),
        f"{name}_tb.responses.hex": "".join(responses),
    }


def support_text(module: str, prefix: str) -> str:
    return verilog_text(SUPPORT / f"{module}.v", prefix)


def wrapper_files(core: Core, kernel: Kernel) -> dict[str, str]:
    """Every module's name starts with the core's, so that several wrappers can share a project."""
    name = wrapper_name(core)
    modules = {f"{name}_{module}.v": support_text(module, name) for module in _MODULES}
    if not core.needs_old_word:
        # Yosys would build the old word out of logic, and cannot do that for two ports that write.
        ram = f"{name}_ram.v"
        modules[ram] = modules[ram].replace('"block"', '"block", no_rw_check')
    return {f"{name}.v": wrapper_text(core, kernel, signature_of(kernel))} | modules


def axis_files(core: Core, kernel: Kernel, ranges: Ranges) -> dict[str, str]:
    files = wrapper_files(core, kernel) | {"interface.json": interface_json(core, kernel, ranges)}
    if kernel.gate:
        files |= bench_files(core, kernel, kernel.gate)
    return {f"{FOLDER}/{name}": text for name, text in files.items()}


def _known_answers(kernel: Kernel) -> str:
    def in_hex(values: Iterable[tuple[str, bytes]]) -> dict[str, str]:
        return {name: value.hex() for name, value in values}

    cases = [
        {
            "name": case.name,
            "inputs": in_hex(case.inputs.items()),
            "expected": in_hex(packets.expected(kernel, case).items()),
        }
        for case in kernel.gate
    ]
    return json.dumps({"format": _FORMAT, "cases": cases}, indent=2) + "\n"


def hosted_operation(core: Core, kernel: Kernel, ranges: Ranges, core_files: Mapping[str, bytes]) -> Hosted:
    request, response = packets.request(kernel).size, packets.response(kernel).size
    wrapper = {f"{FOLDER}/{name}": text.encode() for name, text in wrapper_files(core, kernel).items()}
    driver = {
        "driver.py": driver_text(SUPPORT / "driver.py"),
        "interface.json": interface_json(core, kernel, ranges),
        "known_answers.json": _known_answers(kernel),
    }
    name, size = wrapper_name(core), "REQUEST_BYTES = {}".format
    return Hosted(
        name,
        {**core_files, **wrapper},
        BEAT_BYTES,
        BEAT_BYTES * beats(max(request, response)),
        has_registers=False,
        driver=driver,
        bridge=support_text("serial", name).replace(size(0), size(request)),
    )
