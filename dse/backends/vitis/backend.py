"""The `vitis` backend: Vitis HLS for `hls` and `cosim`, and Vivado for `netlist` and `route`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dse.backends.contract import Job
from dse.backends.vitis import blackboxes, cosimulation, script
from dse.backends.vitis.discovery import Tool, require_vitis, require_vivado
from dse.backends.vitis.failures import Failure
from dse.backends.vitis.pragmas import unportable_pragmas
from dse.backends.vitis.read_outputs import read_output
from dse.backends.vitis.rewrites import rewritten_kernel
from dse.backends.vitis.runs import READER_VERSION, Outcome, Run, Workspace, perform
from dse.backends.vitis.settings import VitisSettings
from dse.backends.vitis.trip_counts import NotMeasured, with_trip_counts
from dse.backends.vivado import script as vivado
from dse.backends.vivado.flow import run_vivado
from dse.kernel import Case, Kernel
from dse.measurements import CYCLE_FIELDS, ModuleReport, StageResult
from dse.reports import ReportError, logs
from dse.reports.stages import carrying_cycles, synthesis_result
from dse.stages import stages_through
from dse.system.cache import content_key
from dse.verify.bench import bench_source, vector_text
from dse.verify.toolchain import is_cxx
from dse.wrapper import CannotWrap, clock_port, wrapper_name, wrapper_verilog
from dse.wrapper.area import with_wrapper

_SOLUTION = f"{script.PROJECT}/{script.SOLUTION}"
_RTL = f"{_SOLUTION}/syn/verilog"
_KEEP = ("src/**/*", f"{_SOLUTION}/*/report/**/*")


def _blame(failure: Failure, output: str) -> Failure:
    """Only a wrong answer or a deadlock makes a variant wrong. A bench that did not run shows nothing."""
    ids = {error.id for error in logs.errors(logs.messages(output))}
    if logs.DEADLOCK in ids or "DEADLOCK DETECTED" in output:
        return Failure("the RTL deadlocked in co-simulation", status="wrong")
    mismatch = re.search(r"BENCH-FAIL: (case .*)", output)
    if mismatch and ids & {"COSIM 212-361", "COSIM 212-362"}:
        return Failure(f"the RTL gave a wrong answer: {mismatch[1].strip()}", status="wrong")
    if mismatch:
        return Failure(
            f"the C gave a wrong answer under Vitis's compiler: {mismatch[1].strip()}", status="wrong"
        )
    if any(name and name.startswith(("SIM ", "COSIM ", "XSIM ")) for name in ids):
        return Failure(failure.cause, transient=True)
    return failure


def _named_after_source(
    modules: Sequence[ModuleReport], sources: Mapping[str, str]
) -> tuple[ModuleReport, ...]:
    """Vitis numbers the copies of a function, and ends some names in `_s`."""
    functions = {name for text in sources.values() for name in re.findall(r"\b([A-Za-z_]\w*)\s*\(", text)}

    def function(module: ModuleReport) -> str | None:
        name = module.function or ""
        while name not in functions and (shorter := re.sub(r"(_s|_?\d)$", "", name)) != name:
            name = shorter
        return name if name in functions else module.function

    return tuple(module.model_copy(update={"function": function(module)}) for module in modules)


def _warned(result: StageResult, *warnings: str) -> StageResult:
    return result.model_copy(update={"warnings": tuple(dict.fromkeys((*result.warnings, *warnings)))})


def _of_commands(synthesis: StageResult, job: Job) -> StageResult:
    """Vitis estimates one call of any command, which says nothing of a round. Co-simulation counts those."""
    resources = with_wrapper(synthesis.resources, job.kernel, job.part)
    return synthesis.model_copy(update={"resources": resources, **dict.fromkeys(CYCLE_FIELDS)})


def _annotated(kernel: Kernel) -> tuple[dict[str, str], list[str]]:
    """The sources for Vitis, and any warning. Without trip counts the latency may still be known."""
    kernel, warnings = rewritten_kernel(kernel)
    try:
        return with_trip_counts(kernel), warnings
    except NotMeasured as error:
        return dict(kernel.sources), [*warnings, f"trip counts could not be measured: {error}"]


@dataclass(frozen=True)
class _Build:
    """One job's runs of Vitis HLS."""

    job: Job
    tool: Tool
    reuse: bool

    def _files(self, steps: Sequence[script.Step], vectors: str, cases: Sequence[Case]) -> dict[str, str]:
        kernel = self.job.kernel
        return {
            script.SCRIPT: script.hls_script(
                self.job, self.tool.settings, steps, component=self.tool.has_components
            ),
            script.bench_file(kernel): bench_source(kernel),
            vectors: vector_text(kernel, cases),
            **{f"src/{name}": text for name, text in kernel.sources.items()},
        }

    def synthesize(self) -> Outcome:
        kernel = self.job.kernel
        cases = kernel.gate or kernel.workload

        def read(workspace: Workspace) -> Outcome:
            whole = workspace.report(f"{_SOLUTION}/syn/report/csynth.xml")
            if whole.top is None or whole.kind != "csynth_xml":
                raise ReportError("its csynth.xml is not a synthesis report")
            modules = workspace.extras(f"{_SOLUTION}/syn/report/*_csynth.rpt")
            rtl = {path.name: path.read_bytes() for path in workspace.fresh(f"{_RTL}/*") if path.is_file()}
            if not any(name.endswith(".v") for name in rtl):
                raise ReportError("it wrote no Verilog")
            for blackbox in kernel.blackboxes:
                rtl.setdefault(f"{blackbox.function}.v", blackbox.verilog.encode())
            result = synthesis_result(
                whole.top, [whole, *modules], logs.read_log(workspace.output), self.tool.version
            )
            named = _named_after_source(result.modules, kernel.sources)
            return Outcome(result=result.model_copy(update={"modules": named}), rtl=rtl)

        files = self._files(("csim", "csynth") if cases else ("csynth",), script.CSIM_VECTORS, cases)
        run = Run(self.tool, "hls", kernel.top, files, script.SCRIPT, "hls_timeout_s", _KEEP)
        outcome = perform(run, read, _blame, reuse=self.reuse)
        for top in (module.name for module in outcome.result.modules[:1]):
            if reason := read_output(kernel, outcome.rtl.get(f"{top}.v", b"").decode(errors="replace"), top):
                refusal = StageResult(
                    stage="hls", tool_version=self.tool.version, status="failed", reason=reason
                )
                return Outcome(result=refusal)
        return outcome

    def cosimulate(self, calls: cosimulation.Plan) -> StageResult:
        """Synthesis is repeated, since a project is too bulky to cache."""

        def read(workspace: Workspace) -> Outcome:
            summary = workspace.report(f"{_SOLUTION}/sim/report/*_cosim.rpt")
            if summary.status != "pass":
                raise ReportError("its co-simulation report does not say Pass")
            per_call = workspace.extras(f"{_SOLUTION}/sim/report/verilog/result.transaction.rpt")
            transactions = next(iter(per_call), None)
            return Outcome(result=cosimulation.judge(calls, summary, transactions, self.tool.version))

        files = self._files(("csynth", "cosim"), script.COSIM_VECTORS, calls.cases)
        run = Run(self.tool, "cosim", self.job.kernel.top, files, script.SCRIPT, "cosim_timeout_s", _KEEP)
        return perform(run, read, _blame, reading=calls, reuse=self.reuse).result


def _with_simulation(synthesis: StageResult, simulation: StageResult) -> StageResult:
    """The simulation's outcome and any cycles that it has, with the rest from synthesis."""
    uncounted = CYCLE_FIELDS if simulation.status == "ok" and simulation.cycles is None else ()
    figures = {
        name: getattr(synthesis, name) for name in ("resources", "modules", "achieved_clock_ns", *uncounted)
    }
    return simulation.model_copy(update=figures | {"warnings": synthesis.warnings + simulation.warnings})


@dataclass(frozen=True)
class VitisBackend:
    """It finds the tools when it is used, so that each worker finds its own machine's."""

    settings: VitisSettings = field(default_factory=VitisSettings)
    reuse: bool = True
    """False runs the tools even where the cache has their result."""

    @property
    def name(self) -> str:
        return "vitis"

    def version(self) -> str:
        settings = self.settings
        choices = content_key(READER_VERSION, settings.clock_uncertainty_percent, settings.cosim_vectors)
        return f"{require_vitis(settings).version}+{choices[:8]}"

    def _budget(self, job: Job) -> int:
        return self.settings.cosim_budget if job.cosim_budget is None else job.cosim_budget

    def _simulate(self, build: _Build, synthesis: StageResult) -> StageResult | str:
        """The `cosim` result, or why there is none."""
        budget, cycles = self._budget(build.job), synthesis.cycles or synthesis.cycles_min
        calls = cosimulation.plan(build.job.kernel, self.settings.cosim_vectors, budget, cycles)
        if budget == 0:
            return "its budget is 0"
        if cycles and cycles > budget:
            return f"a call takes about {cycles:,.0f} cycles, over the budget of {budget:,}"
        return (
            _with_simulation(synthesis, build.cosimulate(calls)) if calls.cases else "there are no test cases"
        )

    def build(self, job: Job) -> list[StageResult]:
        return list(self.results(job))

    def synthesize(self, job: Job) -> Outcome:
        """Synthesis alone, with the files of its RTL."""
        tool = require_vitis(self.settings)
        kernel = blackboxes.laid_out(job.kernel, _annotated(job.kernel)[0])
        return _Build(replace(job, kernel=kernel), tool, self.reuse).synthesize()

    def results(self, job: Job) -> Iterator[StageResult]:
        """What `build` gives, as each stage ends."""
        tool, stages = require_vitis(self.settings), stages_through(job.stage)
        if "netlist" in stages:
            require_vivado(self.settings, job.stage)
        sources, warnings = _annotated(job.kernel)
        if tool.release == (2020, 2):
            warnings += unportable_pragmas(sources)
        build = _Build(replace(job, kernel=blackboxes.laid_out(job.kernel, sources)), tool, self.reuse)
        synthesized = build.synthesize()
        synthesis, files = _warned(synthesized.result, *warnings), dict(synthesized.rtl)
        # Vitis renames a top whose name Verilog reserves.
        top = next((module.name for module in synthesis.modules), job.kernel.top)
        if job.kernel.service and synthesis.status == "ok":
            try:
                wrapper = wrapper_verilog(
                    job.kernel, files.get(f"{top}.v", b"").decode(errors="replace"), top
                )
                synthesis, top = _of_commands(synthesis, job), wrapper_name(job.kernel)
                files[f"{top}.v"] = wrapper.encode()
            except CannotWrap as error:
                synthesis = StageResult(
                    stage="hls", tool_version=tool.version, status="failed", reason=str(error)
                )
        for last in self._before_vivado(build, synthesis):
            yield last
        for stage in stages[2:]:
            if last.status != "ok":
                return
            result = run_vivado(
                files,
                top,
                job.part,
                job.clock_ns,
                stage,
                self.settings,
                reuse=self.reuse,
                clock=clock_port(job.kernel),
            )
            last = carrying_cycles(result, last)
            yield last

    def _before_vivado(self, build: _Build, synthesis: StageResult) -> Iterator[StageResult]:
        """Where synthesis leaves the latency unknown, the `hls` result takes co-simulation's."""
        asked, unknown = build.job.stage != "hls", synthesis.status == "ok" and synthesis.cycles is None
        if not unknown:
            yield synthesis
            if synthesis.status != "ok" or not asked:
                return
        simulation = self._simulate(build, synthesis)
        if isinstance(simulation, str):
            if unknown:
                yield _warned(
                    synthesis, f"the latency is unknown, and co-simulation was skipped: {simulation}"
                )
            return
        if unknown:
            stands_in = simulation.status == "ok" or not asked
            yield simulation.model_copy(update={"stage": "hls"}) if stands_in else synthesis
        if asked:
            yield simulation

    def export_files(self, job: Job) -> dict[str, str | bytes]:
        """The scripts suit every release. Sources that gain trip counts replace those in `src/`."""
        given = job.kernel
        kernel = blackboxes.laid_out(given, _annotated(given)[0])
        job = replace(job, kernel=kernel)
        calls = cosimulation.plan(kernel, self.settings.cosim_vectors, self._budget(job), None)
        steps: tuple[script.Step, ...] = ("csim", "csynth", "cosim") if calls.cases else ("csynth",)
        files: dict[str, str | bytes] = {
            script.SCRIPT: script.hls_script(job, self.settings, steps, component=False),
            script.COSIM_VECTORS: vector_text(kernel, (*calls.gate, *calls.workload)),
            vivado.SCRIPT: vivado.vivado_script(kernel.top, job.part, job.clock_ns, "route", _RTL),
            **{
                f"src/{name}": text
                for name, text in kernel.sources.items()
                if text != given.sources.get(name)
            },
        }
        if is_cxx(kernel):
            files[script.bench_file(kernel)] = bench_source(kernel)
        return files
