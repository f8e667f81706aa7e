"""What a variant must pass before it is exported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dse.backends.contract import Backend, Job, StageResult
from dse.config import Config
from dse.designs import Variant
from dse.errors import DseError
from dse.kernel import Kernel
from dse.search import staleness
from dse.search.setup import code_hash, source_hash
from dse.store.builds import Build
from dse.store.record import has_record, read_record


def refusal(variant: Variant, why: str) -> DseError:
    return DseError(f"{variant.id} is not exported, and nothing was written: {why}")


def recorded_builds(folder: Path, config: Config, variant: Variant) -> list[Build]:
    """None where the folder has no record, or that of another design."""
    if not has_record(folder):
        return []
    with read_record(folder) as record:
        context, builds = record.context(), record.builds()
    if context is None or (context.design, context.param_set) != (config.design.name, config.param_set):
        return []
    return [each for each in builds if (each.operation, each.variant) == (variant.operation, variant.id)]


def _recorded_faults(folder: Path, config: Config, variant: Variant, kernel: Kernel) -> Iterator[str]:
    """Of this very C. A verdict that a sweep has since set aside for new cases or tools no longer holds."""
    for build in recorded_builds(folder, config, variant):
        if build.code_hash in ("", code_hash(kernel)) and build.stale not in (
            staleness.SOURCES,
            staleness.TOOL,
        ):
            yield from (
                f"at {each.stage} on the {build.backend} backend: {each.reason}"
                for each in build.results
                if each.status == "wrong"
            )
    if not has_record(folder) and (folder / "results.csv").is_file():
        from dse.analysis.table import load  # pandas is slow to import.

        table = load(folder)
        own = (table["variant"] == variant.id) & (table["source_hash"] == source_hash(kernel))
        for row in table[own & (table["status"] == "wrong")].to_dict("records"):
            yield f"at {row['stage']} on the {row['backend']} backend: {row['reason']}"


def check_not_recorded_wrong(
    folders: Iterable[Path], config: Config, variant: Variant, kernel: Kernel
) -> None:
    for folder in folders:
        for fault in _recorded_faults(folder, config, variant, kernel):
            raise refusal(
                variant,
                f"the sweep in {folder} found it wrong {fault.rstrip('.')}. "
                "Choose another variant, or remove the cause and repeat the sweep.",
            )


@dataclass(frozen=True)
class Built:
    """A backend's Verilog that did not fail."""

    synthesis: StageResult
    simulation: StageResult | None
    """None where the cycle budget left it out."""

    @property
    def remarks(self) -> list[str]:
        """What the simulation had to leave out."""
        warnings = self.simulation.warnings if self.simulation else ()
        return [each for each in warnings if each not in self.synthesis.warnings]


def synthesize_and_simulate(backend: Backend, job: Job, variant: Variant) -> Built | str:
    """Or why the backend cannot synthesize this C. Whatever is wrong, or fails otherwise, is refused."""
    results = backend.build(replace(job, stage="cosim"))
    last = results[-1]
    if last.status == "failed" and last.stage == "hls" and not last.transient:
        return last.reason or "no reason was given"
    if last.status != "ok":
        verdict = "is wrong" if last.status == "wrong" else "failed"
        raise refusal(variant, f"it {verdict} at {last.stage} on the {backend.name} backend: {last.reason}")
    return Built(results[0], last if last.rtl_verified else None)
