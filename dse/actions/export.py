"""Writes one variant as a folder that needs no pqc-dse: its C, test bench, Verilog and Vitis script."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from dse.actions.choice import Choice
from dse.actions.folders import check_can_be_folder, write_folder
from dse.actions.wrapping import Wrapping, wrap
from dse.analysis.metrics import RESOURCE_HEADERS, borrows_delays
from dse.analysis.numbers import readable
from dse.backends import select
from dse.backends.contract import Job, StageResult
from dse.backends.vitis.script import CSIM_VECTORS, bench_file
from dse.config import Config
from dse.errors import DseError, MachineFault
from dse.kernel import Kernel
from dse.search.candidate import Candidate
from dse.search.setup import code_hash
from dse.store import variant_ids
from dse.store.record import RECORD_NAME, read_record
from dse.templating import template
from dse.verify import Verdict, run_gate
from dse.verify.bench import bench_source, vector_text

MANIFEST = "variant.json"
README = "REBUILD.md"
"""Not README.md, which a folder that is exported into may well have."""
_FORMAT = 1


def _checked(config: Config, job: Job) -> tuple[Verdict, StageResult | None]:
    """The gate, then the schedule, which checks DEPENDENCE pragmas and constant time."""
    verdict = run_gate(job.kernel)
    if not verdict.ok or job.kernel.vitis_only:
        return verdict, None
    (scheduled,) = select.make_backend("builtin", config.vitis).build(replace(job, stage="hls"))
    return Verdict("wrong", scheduled.reason) if scheduled.status == "wrong" else verdict, scheduled


def _files(config: Config, job: Job, verdict: Verdict, notify: Callable[[str], None]) -> dict[str, bytes]:
    kernel = job.kernel
    files: dict[str, str | bytes] = {
        **{f"src/{name}": text for name, text in kernel.sources.items()},
        bench_file(kernel): bench_source(kernel),
        CSIM_VECTORS: vector_text(kernel, kernel.gate),
    }
    if verdict.ok:
        files |= select.make_backend("vitis", config.vitis).export_files(job)
        try:
            builtin = select.make_backend("builtin", config.vitis)
            select.check_buildable(builtin, kernel)
            files |= builtin.export_files(job)
        except MachineFault:
            raise
        except DseError as error:
            notify(f"rtl/ is left out, and run.tcl makes the RTL instead: {error}")
    return {
        name: content.encode() if isinstance(content, str) else content for name, content in files.items()
    }


def _has_changed(folder: Path, candidate: Candidate, job: Job) -> bool:
    """Whether that sweep measured the variant, but never with this C."""
    if not (folder / RECORD_NAME).is_file():
        return False
    with read_record(folder) as record:
        builds = record.builds()
    wanted = candidate.variant.operation, candidate.variant.id
    measured = {each.code_hash for each in builds if (each.operation, each.variant) == wanted} - {""}
    return bool(measured) and code_hash(job.kernel) not in measured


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
    kernel: Kernel, scheduled: StageResult | None, description: Mapping[str, object], files: Iterable[str]
) -> bytes:
    text = template(Path(__file__).with_name("export_readme.md.j2")).render(
        description,
        kernel=kernel,
        scheduled=scheduled if scheduled and scheduled.status == "ok" else None,
        resources=RESOURCE_HEADERS,
        readable=readable,
        borrows_delays=borrows_delays,
        compiler="c++" if bench_file(kernel).endswith(".cpp") else "cc",
        sources=[f"src/{name}" for name in kernel.sources],
        bench=bench_file(kernel),
        vectors=CSIM_VECTORS,
        has_rtl=any(name.startswith("rtl/") for name in files),
    )
    return text.encode()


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
    """The variant, and the files written. Of a wrong one, the C and the bench are written for debugging."""
    check_can_be_folder(folder)
    candidate = choice.resolve(config, operation, notify)
    job = Job(config.kernel(candidate.variant), config.part, candidate.clock_ns, "cosim", config.cosim_budget)
    if choice.folder and _has_changed(choice.folder, candidate, job):
        notify(
            f"today's templates no longer render the C that {choice.folder} measured for "
            f"{candidate.variant.id}, so its figures do not apply to this export."
        )
    verdict, scheduled = _checked(config, job)
    files = _files(config, job, verdict, notify)
    description = _description(config, candidate)
    if wrapping and verdict.ok:
        wrapped = wrap(config, candidate.variant.operation, job, wrapping, notify)
        files, description = files | wrapped.files, description | wrapped.description
    if verdict.ok:
        files[README] = _readme(job.kernel, scheduled, description, files)
    write_folder(folder, files, MANIFEST, description, force)
    variant_ids.remember(config.design.name, candidate.variant.id, candidate.variant.changed)
    if not verdict.ok:
        raise DseError(
            f"{candidate.variant.id} does not pass the gate: {verdict.reason}. "
            f"Only its C and test bench were written to {folder}."
        )
    return candidate, [*files, MANIFEST]
