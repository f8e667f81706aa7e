"""Dilithium3's key generation on the DPU at each width, beside the figures of the paper's 256 elements."""

import re

from benchmarks.builds import build_simulated, options_parser
from dse.config import Config, load_config
from dse.designs import Variant
from dse.designs.render import expand

PUBLISHED = (
    "| Theirs, 256 | Vitis HLS | 87,646 | 577 | 475 | 657 | 860,565 | 1,855,712 | 1,536 | 484 | 7.12 |"
)

BEATS = {
    "NTT": r"BEAT\(FORWARD,",
    "Matrix product": r"BEAT\([^)]*BY_SAMPLED",
    # An inverse ends with a product that also adds s2, and only that takes a slot `a` to the outbox.
    "Inverse NTT": r"BEAT\(INVERSE,|BEAT\(\w+, TO_OUTBOX, \d+, \d+,",
}


def phases(config: Config, variant: Variant) -> list[int]:
    """The cycles that the array spends on the NTTs, the matrix product and the inverses, from its program."""
    source, _ = expand(config.instance, variant)
    trips = int(re.search(r"#define BEAT_TRIPS (\d+)", source)[1])
    return [trips * len(re.findall(beat, source)) for beat in BEATS.values()]


def main() -> None:
    parser = options_parser(__doc__)
    parser.add_argument("--widest-mapped", type=int, default=128, help="Wider arrays are only simulated.")
    options, config = parser.parse_args(), load_config("dilithium")
    print(f"| Elements | Area from | Cycles | {' | '.join(BEATS)} | LUT | FF | DSP | BRAM_18K | Clock (ns) |")
    print("|---|---|" + "--:|" * 9)
    for width in config.design.switches["dpu_elements"].values:
        variant = config.variant(
            "keygen", values={"architecture": "dpu", "keccak_rounds": 1, "dpu_elements": width}
        )
        stage = "netlist" if width <= options.widest_mapped else "cosim"
        (last,) = build_simulated([(config, variant)], stage, 1)
        figures = [last.cycles, *phases(config, variant)]
        figures += [count for name, count in last.resources if name != "uram"]
        cells = [str(width), "`netlist`" if stage == "netlist" else "`hls`"]
        cells += [*(f"{figure:,.0f}" for figure in figures), f"{last.achieved_clock_ns:.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(PUBLISHED)


if __name__ == "__main__":
    main()
