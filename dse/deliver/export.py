"""Writes one variant as a folder that needs no pqc-dse: its C, test bench, Verilog and Vitis script."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from dse.backends import select
from dse.backends.contract import Backend, Job
from dse.backends.kinds import LICENCE_FREE
from dse.backends.vitis.script import CSIM_VECTORS, bench_file
from dse.build.candidate import Candidate
from dse.build.choice import Choice
from dse.config import Config
from dse.deliver.clearance import (
    Built,
    check_not_recorded_wrong,
    recorded_builds,
    refusal,
    sweeps_to_heed,
    synthesize_and_simulate,
)
from dse.deliver.handover.datasheet import DATASHEET, Measured, datasheet
from dse.deliver.handover.product import Product
from dse.deliver.wrapping import Wrapped, Wrapping, wrap
from dse.designs import Variant
from dse.errors import DseError
from dse.kernel import Kernel
from dse.present.numbers import readable
from dse.reading.text import read_text
from dse.results import variant_ids
from dse.results.hashes import code_hash
from dse.results.metrics import borrows_delays, resource_headers
from dse.results.past_sweeps import PastSweep
from dse.system.generated_folder import check_folder, write_folder
from dse.system.templating import template
from dse.verify import FullCheck, run_gate, verify_variant
from dse.verify.bench import bench_source, vector_text

MANIFEST = "variant.json"
README = "REBUILD.md"
"""Not README.md, which a folder that is exported into may well have."""
ASSUMPTIONS = "assumptions.md"
"""In a design's folder: what its operations take on trust of their secret inputs."""
_FORMAT = 1
_VERILOG_FOLDERS = ("rtl", "vitis_rtl", "axis", "axi")
_FEWER_CASES = re.compile(r"only (\d+) of \d+ cases")
_OVER_BUDGET = "a call takes more cycles than the config's cosim_budget"


def _files(config: Config, job: Job, has_rtl: bool) -> dict[str, bytes]:
    kernel = job.kernel
    files: dict[str, str | bytes] = {
        **{f"src/{name}": text for name, text in kernel.sources.items()},
        bench_file(kernel): bench_source(kernel),
        CSIM_VECTORS: vector_text(kernel, kernel.gate),
    }
    files |= select.export_files(job, config.vitis, with_verilog=has_rtl)
    return {
        name: content.encode() if isinstance(content, str) else content for name, content in files.items()
    }


def _has_changed(sweep: PastSweep, config: Config, variant: Variant, kernel: Kernel) -> bool:
    """Whether that sweep measured the variant, but never with this C."""
    measured = {each.code_hash for each in recorded_builds(sweep, config, variant)} - {""}
    return bool(measured) and code_hash(kernel) not in measured


def _later_stages(
    sweeps: Iterable[PastSweep], config: Config, candidate: Candidate, kernel: Kernel, backend: Backend
) -> list[Measured]:
    """What sweeps measured of the very Verilog that is exported: this C, part, clock and tool."""
    wanted = code_hash(kernel), config.part.name, candidate.clock_ns, backend.name, backend.version()
    found = {
        result.stage: Measured(backend.name, result)
        for sweep in sweeps
        for each in recorded_builds(sweep, config, candidate.variant)
        if (each.code_hash, each.part.name, each.target_clock_ns, each.backend, each.backend_version)
        == wanted
        for result in each.results
        if result.status == "ok" and not each.stale
    }
    return [found[stage] for stage in ("netlist", "route") if stage in found]


def _simulation(built: Built) -> dict[str, object]:
    if built.simulation is None:
        return {"simulated": False, "reason": _OVER_BUDGET}
    return {"simulated": True, "tool": built.simulation.tool_version, "remarks": built.remarks}


def _known_answers(own: Built, kernel: Kernel) -> int:
    """On how many the built-in backend simulated its Verilog."""
    fewer = _FEWER_CASES.search("\n".join(own.remarks))
    return int(fewer[1]) if fewer else len(kernel.gate)


def _simulations(kernel: Kernel, own: Built | None, wrapped: Wrapped | None) -> dict[str, dict[str, object]]:
    """For each folder of Verilog, what was simulated or why it was not."""
    found = {"rtl": _simulation(own)} if own else {}
    if wrapped:
        found[wrapped.core_folder] = _simulation(wrapped.core)
        cases, how = wrapped.wrapper.simulated
        remark = f"around its core, on {cases} case{'s' * (cases != 1)}"
        found[wrapped.wrapper.folder] = (
            {"simulated": True, "tool": how, "remarks": [remark]}
            if cases
            else {"simulated": False, "reason": how}
        )
    if own and own.simulation:
        found["rtl"]["known_answers"] = _known_answers(own, kernel)
    return found


def _checks(check: FullCheck, kernel: Kernel, own: Built | None) -> dict[str, object]:
    return {
        "full_check": {"cases": len(check.cases), "of": check.source, "sanitizers": list(check.sanitizers)},
        "assurances": list(own.synthesis.assurances) if own else [],
        "declared_public": list(kernel.public),
        "wipe_verified": bool(own and own.simulation and own.simulation.wipe_verified),
    }


def _assumptions(config: Config) -> str:
    paths = (folder / ASSUMPTIONS for folder in config.design.folders[:-1])
    return next((read_text(path).strip() for path in paths if path.is_file()), "")


def _description(config: Config, candidate: Candidate) -> dict[str, object]:
    variant = candidate.variant
    return {
        "format": _FORMAT,
        "pqc_dse": version("pqc-dse"),
        "design": config.design.name,
        "param_set": config.param_set,
        "operation": variant.operation,
        "variant": variant.id,
        "switches": dict(variant.applied),
        "settings": config.instance.all_settings,
        "part": config.part.name,
        "target_clock_ns": candidate.clock_ns,
    }


def _readme(
    config: Config,
    variant: Variant,
    kernel: Kernel,
    own: Built | None,
    description: Mapping[str, object],
    product: Product | None,
) -> bytes:
    arguments = config.design.operations[variant.operation].arguments
    text = template(Path(__file__).with_name("export_readme.md.j2")).render(
        description,
        kernel=kernel,
        product=product,
        scheduled=own and own.synthesis,
        secret_inputs=[each.name for each in arguments if each.secret and each.direction != "out"],
        assumptions=_assumptions(config),
        resources=resource_headers(config.part.name),
        is_amd=config.part.is_amd,
        readable=readable,
        borrows_delays=borrows_delays(LICENCE_FREE, "hls", config.part.name),
        compiler="c++" if bench_file(kernel).endswith(".cpp") else "cc",
        sources=[f"src/{name}" for name in kernel.sources],
        bench=bench_file(kernel),
        vectors=CSIM_VECTORS,
    )
    return text.encode()


def _own_verilog(config: Config, variant: Variant, job: Job, notify: Callable[[str], None]) -> Built | None:
    """The built-in compiler's, if it can take this C."""
    built = "; ".join(job.kernel.vitis_only) or synthesize_and_simulate(
        select.licence_free_backend(config.vitis), job, variant
    )
    if isinstance(built, str):
        if not job.part.is_amd:
            raise DseError(f"only the built-in compiler builds for {job.part.name}, and it cannot: {built}")
        notify(f"rtl/ is left out, and run.tcl makes the RTL instead: {built}")
        return None
    return built


def _other_verilog(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """What `*.v` takes in besides the export's files."""
    found = (path for name in _VERILOG_FOLDERS for path in sorted((folder / name).glob("*.v")))
    return [path for path in found if path.relative_to(folder).as_posix() not in files]


def export_variant(
    config: Config,
    operation: str,
    choice: Choice,
    folder: Path,
    *,
    force: bool,
    notify: Callable[[str], None],
    wrapping: Wrapping | None = None,
) -> tuple[Candidate, list[str]]:
    """The variant, and the files written. Of a variant that fails a check, nothing is."""
    wraps = wrapping and wrapping.applies_to(config, operation)
    check_folder(folder, MANIFEST, force)
    named, usual = sweeps_to_heed(config, choice.folder)
    candidate = choice.resolve(config, operation, notify)
    variant, kernel = candidate.variant, config.kernel(candidate.variant)
    backend = select.select_backend(config.backend, config.vitis) if wraps else None
    check_not_recorded_wrong([*named, *usual], config, variant, kernel)
    for sweep in named:
        if _has_changed(sweep, config, variant, kernel):
            notify(
                f"today's templates no longer render the C that {sweep.path} measured for "
                f"{variant.id}, so its figures do not apply to this export."
            )
    verdict = run_gate(kernel)
    check = verify_variant(config.instance, variant) if verdict.ok else None
    if check is None or not check.verdict.ok:
        raise refusal(variant, f"its C fails the full check: {(check.verdict if check else verdict).reason}")

    job = Job(kernel, config.part, candidate.clock_ns, "cosim", config.cosim_budget, check.cases)
    own = _own_verilog(config, variant, job, notify)
    wrapped = wrap(config, variant, job, backend, wrapping.board, notify) if wrapping and backend else None
    simulations = _simulations(kernel, own, wrapped)
    for name, each in simulations.items():
        if not each["simulated"]:
            notify(f"{name}/ was not simulated, since {each['reason']}.")

    files = _files(config, job, own is not None) | (wrapped.files if wrapped else {})
    description = _description(config, candidate) | (wrapped.description if wrapped else {})
    # C++ with blackboxes has been rearranged for Vitis.
    exported = replace(kernel, sources={name: files[f"src/{name}"].decode() for name in kernel.sources})
    description |= _checks(check, exported, own) | {"verilog": simulations}
    product = wrapped.wrapper.product if wrapped else None
    if wrapped and backend and product:
        measured = [Measured(backend.name, wrapped.core.synthesis)]
        measured += _later_stages([*named, *usual], config, candidate, kernel, backend)
        files[DATASHEET] = datasheet(
            product, job.part, measured, wrapped.wrapper.timings, description
        ).encode()
    files[README] = _readme(config, variant, kernel, own, description, product)
    variant_ids.remember(config.design.name, variant.id, variant.changed)
    write_folder(folder, files, MANIFEST, description, force)
    for path in _other_verilog(folder, files):
        notify(
            f"{path} is no part of this export, and was kept since it is yours or was edited. "
            f"Move it away, or whatever builds {path.parent.name}/*.v takes it in."
        )
    return candidate, [*files, MANIFEST]
