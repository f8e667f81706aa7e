"""Writes one variant as a folder that needs no pqc-dse: its C, test bench, Verilog and Vitis script."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

from dse.actions.choice import Choice
from dse.backends import select
from dse.backends.contract import Job
from dse.backends.vitis.script import CSIM_VECTORS, bench_file
from dse.config import Config
from dse.errors import DseError, InputError, MachineFault
from dse.search.candidate import Candidate
from dse.store import variant_ids
from dse.store.files import replace_file
from dse.verify import Verdict, run_gate
from dse.verify.bench import bench_source, vector_text

MANIFEST = "variant.json"
_FORMAT = 1


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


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


def _manifest(config: Config, candidate: Candidate, files: Mapping[str, bytes]) -> bytes:
    variant = candidate.variant
    described = {
        "format": _FORMAT,
        "pqc_dse": version("pqc-dse"),
        "design": config.design.name,
        "param_set": config.param_set,
        "operation": variant.operation,
        "variant": variant.id,
        "switches": dict(variant.applied),
        "part": config.part.name,
        "target_clock_ns": candidate.clock_ns,
        "sha256": {name: _digest(content) for name, content in sorted(files.items())},
    }
    return json.dumps(described, indent=2).encode() + b"\n"


def _untouched(folder: Path) -> set[Path]:
    """The files of an earlier export that are still as it wrote them."""
    untouched = set()
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        for name, digest in json.loads((folder / MANIFEST).read_bytes())["sha256"].items():
            path = folder / name
            inside = path.resolve().is_relative_to(folder.resolve())
            if inside and path.is_file() and _digest(path.read_bytes()) == digest:
                untouched.add(path)
        untouched.add(folder / MANIFEST)
    return untouched


def _write(folder: Path, files: Mapping[str, bytes], force: bool) -> None:
    wanted = {folder / name: content for name, content in files.items()}
    untouched = _untouched(folder)
    for path, content in wanted.items():
        if not force and path.is_file() and path not in untouched and path.read_bytes() != content:
            raise InputError(
                f"{path} would be overwritten, and it is not as an export left it. "
                "Choose another folder with --out, or add --force."
            )
    # Another variant's modules would be compiled along with rtl/*.v.
    for path in untouched - wanted.keys():
        path.unlink()
    for path, content in wanted.items():
        replace_file(path, content)


def export_variant(
    config: Config,
    operation: str,
    choice: Choice,
    folder: Path,
    *,
    force: bool,
    notify: Callable[[str], None],
) -> tuple[Candidate, list[str]]:
    """The variant, and the files written. Of a wrong one, the C and the bench are written for debugging."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(
            f"{folder} cannot be a folder, since a file is in the way. Choose another with --out."
        )
    candidate = choice.resolve(config, operation, notify)
    job = Job(config.kernel(candidate.variant), config.part, candidate.clock_ns, "cosim", config.cosim_budget)
    verdict = run_gate(job.kernel)
    files = _files(config, job, verdict, notify)
    _write(folder, files | {MANIFEST: _manifest(config, candidate, files)}, force)
    variant_ids.remember(config.design.name, candidate.variant.id, candidate.variant.changed)
    if not verdict.ok:
        raise DseError(
            f"{candidate.variant.id} does not pass the gate: {verdict.reason}. "
            f"Only its C and test bench were written to {folder}."
        )
    return candidate, [*files, MANIFEST]
