"""Digests of what the built-in compiler makes of fixed programs. `make golden` records them again."""

import json
import re
import sys
from pathlib import Path

from dse.backends.builtin import version
from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.mapping import mapper_version
from dse.backends.contract import Job
from dse.config import load_config
from dse.kernel import Argument, Case, Kernel, Secret
from dse.parts import DEFAULT_PART, find_part
from dse.system.cache import content_key
from tests.hls.fuzz.generator import generate

FILE = Path(__file__).with_suffix(".json")
PRESETS = [
    ("kyber", "enc", "baseline"),
    ("kyber", "enc", "best"),
    ("saber", "keygen", "paper"),
    ("dilithium", "verify", "best"),
    ("ntru", "dec", "best"),
]
_MAPPED = "xcu50", "xc7z020-clg484-1", "xc7a200t", "LFE5U-85F-8BG756C"
_ESTIMATED = {"resources", "achieved_clock_ns"}
_MEMORIES = """#include <stdint.h>
uint32_t top(const uint32_t a[64], uint32_t n)
{
    uint32_t huge[8192], large[1024], small[16];
    #pragma HLS BIND_STORAGE variable=huge type=ram_2p impl=%s
    for (int i = 0; i < 8192; i++) {
        #pragma HLS PIPELINE II=1
        huge[i] = large[i & 1023] = small[i & 15] = a[i & 63] * n + i;
    }
    return huge[n & 8191] + large[n & 1023] + small[n & 15];
}
"""
_NOT_OK = {
    "a refusal": "return a[0] * 0.5f;",
    "an index out of range": "return a[64];",
    "a false promise": """uint32_t seen[256] = {0};
        for (int i = 0; i < 64; i++) {
            #pragma HLS PIPELINE II=1
            #pragma HLS DEPENDENCE variable=seen inter false
            seen[a[i] & 255] = seen[a[i] & 255] * n + 1;
        }
        return seen[0];""",
    "a timing leak": "uint32_t i = 0; while (i < 63 && a[i]) i++; return i;",
}


def _kernel(source, **more):
    arguments = Argument("a", "uint32_t", 64, "in"), Argument("n", "uint32_t", None, "in")
    return Kernel("top", {"k.c": source}, arguments, "uint32_t", gate=(Case("zeros", {}, {}),), **more)


def _jobs():
    for seed in range(30):
        program = generate(seed)
        kernel = program.kernel(program.unanswered_cases())
        yield f"random program {seed}", Job(kernel, find_part(program.part), program.clock_ns)
        if seed < 6:
            part = find_part(f"LFE5U-45F-{6 + seed % 3}BG381C")
            yield f"random program {seed} for the ECP5", Job(kernel, part, 2 * program.clock_ns)
    for part in map(find_part, _MAPPED):
        kernel = _kernel(_MEMORIES % ("uram" if part.uram else "bram"))
        yield f"memories, mapped for {part.timing}", Job(kernel, part, 4, "netlist", cosim_budget=0)
    for name, body in _NOT_OK.items():
        source = f"{_MEMORIES.partition('{')[0]}{{ {body} }}"
        secrets = (Secret("a", 0, 256),) * ("leak" in name)
        yield name, Job(_kernel(source, secrets=secrets), find_part(DEFAULT_PART), 3.3)
    for design, operation, preset in PRESETS:
        config = load_config(design)
        kernel = config.kernel(config.variant(operation, preset))
        yield f"{design} {operation} {preset}", Job(kernel, config.part, config.clocks_ns[0])


def _digests(name, job):
    backend = BuiltinBackend()
    result, *mapped = backend.build(job)
    assert all(each.status == "ok" for each in (result, *mapped)) != (name in _NOT_OK), (name, result.reason)
    files = backend.rtl(job).files() if result.status == "ok" else {}
    inputs = [case.inputs for case in (*job.kernel.gate, *job.kernel.workload)]
    outputs = {
        "input": [job.kernel.sources, inputs, job.part.name, job.clock_ns],
        "SCHEDULE_VERSION": [
            re.sub(r"\s*//.*", "", "".join(files.values())),
            result.model_dump_json(exclude={*_ESTIMATED, "modules", "tool_version", "wipe_verified"}),
            [each.model_dump_json(exclude={*_ESTIMATED, "timeline"}) for each in result.modules],
        ],
        "ESTIMATE_VERSION": [
            [each.model_dump_json(include=_ESTIMATED) for each in (result, *result.modules, *mapped)],
            [(mapper_version(job.part.family), each.logic_levels) for each in mapped],
        ],
    }
    return {name: content_key(output)[:12] for name, output in outputs.items()}


def today():
    versions = {name: getattr(version, name) for name in ("SCHEDULE_VERSION", "ESTIMATE_VERSION")}
    return {"versions": versions, "programs": {name: _digests(name, job) for name, job in _jobs()}}


def recorded():
    return json.loads(FILE.read_text())


def unstated_changes(old, new):
    """Each version that stayed though its output changed for the same input, with those programs."""
    same_input = [
        name
        for name, digests in new["programs"].items()
        if old["programs"].get(name, {}).get("input") == digests["input"]
    ]
    changes = {
        key: [name for name in same_input if old["programs"][name][key] != new["programs"][name][key]]
        for key, number in new["versions"].items()
        if number <= old["versions"][key]
    }
    if new["versions"]["SCHEDULE_VERSION"] > old["versions"]["SCHEDULE_VERSION"]:
        return {}  # Another schedule has another area, by the same estimate.
    return {key: names for key, names in changes.items() if names}


def complaint(changes):
    return "\n".join(
        f"Raise {key} in dse/backends/builtin/version.py: the output has changed for {', '.join(names)}."
        for key, names in changes.items()
    )


if __name__ == "__main__":
    new = today()
    if changes := unstated_changes(recorded(), new):
        sys.exit(complaint(changes))
    FILE.write_text(json.dumps(new, indent=1) + "\n")
