"""Weighs moving some functions of an operation from software into hardware."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from dse.backends.contract import Job
from dse.build.choice import Choice
from dse.build.request import Request
from dse.build.run import local_setup
from dse.config import Config
from dse.deliver.offload.estimate import Bus, Figures, estimate
from dse.deliver.offload.functions import check_names, shared_names
from dse.deliver.offload.hardware import circuits, function_hardware, kept_apart
from dse.deliver.offload.substitution import check_substitution
from dse.deliver.offload.times import measure_times, profiler_files, read_times
from dse.deliver.offload.traffic import trace_traffic
from dse.errors import DseError, InputError
from dse.kernel import Kernel
from dse.results import metrics
from dse.results.analysis.profile import make_profile
from dse.results.builds import Build
from dse.stages import Stage
from dse.system import cache_size
from dse.system.generated_folder import check_folder, write_folder
from dse.verify import run_gate

Notify = Callable[[str], None]

_FORMAT = 1
_OUTCOMES = {"failed": "failed", "wrong": "is wrong"}
_OF_THE_BUILD = (
    *("variant", "preset", "backend", "tool_version", "stage", "part", "status", "reason", "warnings"),
    *("rtl_verified", "settings", "target_clock_ns", "achieved_clock_ns", "clock_ns", "timing_met"),
)


@dataclass(frozen=True)
class _Software:
    kernel: Kernel
    identity: dict[str, str]
    presets: list[str]


def _software(config: Config, operation: str, choice: Choice, notify: Notify) -> _Software:
    variant = choice.resolve(config, operation, notify).variant
    kernel = config.kernel(variant)
    if not (verdict := run_gate(kernel)).ok:
        raise DseError(f"the software, {variant.id}, does not pass the gate: {verdict.reason}")
    presets = [
        name
        for name in config.instance.presets(operation)
        if config.variant(operation, name).id == variant.id
    ]
    identity = {"param_set": config.param_set, "operation": variant.operation, "variant": variant.id}
    return _Software(kernel, identity, presets)


def _names(given: Sequence[str], software: Kernel, hardware: Kernel, where: str = "--function") -> list[str]:
    names = list(dict.fromkeys(name for each in given for name in each.replace(",", " ").split()))
    if not names:
        raise InputError(
            "name what to offload with --function. "
            f"Choose from: {', '.join(shared_names(software, hardware))}."
        )
    check_names(names, software, hardware, where)
    return names


def _built(request: Request, job: Job) -> Build:
    build = replace(request, job=job)()
    if (last := build.results[-1]).status != "ok":
        raise DseError(f"the hardware {_OUTCOMES[last.status]} at {last.stage}: {last.reason}")
    return build


def _with_own_circuits(request: Request, names: Sequence[str]) -> tuple[Job, list[str]]:
    """A function that is inlined has no figures, so it is built apart. Those functions are named too."""
    job = request.job

    def inlined(kernel: Kernel) -> list[str]:
        hls = _built(request, replace(job, kernel=kernel, stage="hls")).results[0]
        return [name for name in names if not circuits(hls, name)]

    if not (apart := inlined(job.kernel)):
        return job, []
    kernel = kept_apart(job.kernel, apart)
    if still := inlined(kernel):
        raise InputError(
            f"'{still[0]}' has no circuit of its own even under INLINE off, as happens inside a pipelined "
            "loop. Name the function that holds the loop."
        )
    return replace(job, kernel=kernel), apart


def write_profiler(
    config: Config,
    operation: str,
    functions: Sequence[str],
    software: Choice,
    folder: Path,
    *,
    force: bool,
    notify: Notify,
) -> None:
    check_folder(folder, "profiler.json", force)
    chosen = _software(config, operation, software, notify)
    names = _names(functions, chosen.kernel, chosen.kernel)
    files = {
        name: text.encode() for name, text in profiler_files(chosen.kernel, names, chosen.identity).items()
    }
    described = {"format": _FORMAT, "pqc_dse": version("pqc-dse"), **chosen.identity, "functions": names}
    write_folder(folder, files, "profiler.json", described, force)


def offload(
    config: Config,
    operation: str,
    functions: Sequence[str],
    software: Choice,
    hardware: Choice,
    *,
    bus: Bus,
    times_file: Path | None,
    stage: Stage,
    notify: Notify,
) -> Figures:
    chosen = _software(config, operation, software, notify)
    candidate = hardware.resolve(config, operation, notify)
    setup = local_setup(config, stage)
    request = setup.request(candidate, stage)
    job = request.job

    times = read_times(times_file, chosen.identity, chosen.presets) if times_file else None
    if times:
        names = _names(list(times.function_us), chosen.kernel, job.kernel, str(times_file))
        # A function's time depends on which others it was measured with.
        if names != list(times.function_us) or (
            functions and set(_names(functions, chosen.kernel, job.kernel)) != set(names)
        ):
            raise InputError(
                f"{times_file} must list just the functions to offload, one a line. Leave out --function."
            )
    else:
        names = _names(functions, chosen.kernel, job.kernel)
    if not (verdict := run_gate(job.kernel)).ok:
        raise DseError(f"the hardware, {candidate.variant.id}, does not pass the gate: {verdict.reason}")
    check_substitution(chosen.kernel, job.kernel, names)
    traffic = trace_traffic(chosen.kernel, names)
    for name in (name for name in names if times and times.function_us[name] and not traffic[name].calls):
        raise InputError(
            f"{times_file}: the software never calls '{name}' outside the other functions, so its time is "
            "counted twice or is of another program. Leave it out."
        )

    job, apart = _with_own_circuits(request, [name for name in names if traffic[name].calls])
    build = _built(request, job)
    cache_size.enforce_cap()
    row = metrics.rows(build, setup.context)[-1]
    if row["status"] == "infeasible":
        notify(f"the whole hardware variant is over a limit ({row['reason']}). The functions alone may fit.")
    profile = make_profile(build.results, job.kernel.sources)
    if profile is None:
        raise DseError("the backend reported no functions, so their hardware times are unknown.")
    built = {name: function_hardware(build.results, profile, name, traffic[name]) for name in names}

    times = times or measure_times(chosen.kernel, names)
    return {
        "format": _FORMAT,
        "design": config.design.name,
        "param_set": config.param_set,
        "operation": candidate.variant.operation,
        "software": {
            "variant": chosen.identity["variant"],
            "preset": ";".join(chosen.presets) or None,
            "times_file": times_file and str(times_file),
            **{key: getattr(times, key) for key in ("processor", "samples", "spread", "distortion")},
        },
        "hardware": {key: row[key] for key in _OF_THE_BUILD}
        | {"area_stage": profile.area_stage, "inline_off": apart},
        **estimate(times, traffic, built, row["clock_ns"], bus),
    }
