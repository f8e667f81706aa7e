# Needs Python 3.11 or later, make and a C/C++ compiler. Everything is installed into .venv.
# `make help` prints the comments that start with two hashes: "##@ Heading" and "## target: what it does".
PYTHON ?= python3
REFERENCE ?= results/reference
BIN := .venv/bin
BROWSING = --reference "$(REFERENCE)" $(if $(SCREENSHOTS),--screenshots "$(SCREENSHOTS)")

.DEFAULT_GOAL := sweep
.PHONY: help $(shell sed -n 's/^.. \([a-z-]*\): .*/\1/p' Makefile)

##@ Start here
## sweep: Sweep NTRU, as configs/ntru.yaml says. A bare `make` does this.
## test: Run the tests.
## lint: Check the style, the types and the imports.
## install: Only install into .venv, which the others do as needed. PYTHON names the interpreter.
## lab: Open the notebooks in JupyterLab.

sweep: .venv/installed
	$(BIN)/pqc-dse sweep configs/ntru.yaml

test: .venv/installed-test
	$(BIN)/python -m pytest -n 2

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

lab: .venv/installed-notebooks
	$(BIN)/jupyter lab notebooks

##@ Checks of the installed package
## check-docs: Follow the manual's quick examples, from the wheel.
## check-released: Follow the longer examples of the first release, from the wheel.
## check-week: Follow the whole tutorial, from the wheel. Needs pdflatex and iverilog.
## check-pythons: Install and use the package on each Python from 3.11 to 3.13.

check-docs check-released check-week check-pythons: check-%: .venv/installed
	$(BIN)/python -m tests.slow.installed $*

##@ Checks in Chromium, on the sweeps in the folder REFERENCE; pictures go to the folder SCREENSHOTS, if given
## check-notebooks: Execute the notebooks. Takes REFERENCE and SCREENSHOTS.
## check-lab: Click through the browser in JupyterLab. Takes REFERENCE and SCREENSHOTS.
## check-report: Click through the page of `pqc-dse report`, in Firefox too. Takes REFERENCE and SCREENSHOTS.

check-notebooks: .venv/installed-browser-checks
	$(BIN)/python -m tests.slow.notebooks $(BROWSING)

check-lab: .venv/installed-browser-checks
	$(BIN)/python -m tests.slow.jupyter_lab $(BROWSING)

check-report: .venv/installed-browser-checks
	$(BIN)/python -m tests.slow.report_page $(BROWSING)

##@ Slow checks
## random-variants: Lint the designs, and check random variants against the known answers.
## rtl-variants: Simulate the Verilog of the presets and of random variants.
## random-programs: Compare the built-in compiler with the C compiler on random programs.
## random-nests: Compare random loop nests before and after the transformations of the import.
## check-real-c: Compile PQClean unmodified, and simulate it against the native build. Needs cargo.
## random-kills: Kill a sweep at random moments, and resume it.
## fuzz-inputs: Read damaged configs, manifests, presets, templates and vector files.
## fuzz-reports: Read cut and corrupted reports. REPORTS names their folder.
## dilithium-cases: Choose the signing workloads and rare cases again, and compare them with those kept.
## slh-dsa: Check SLH-DSA against an outside library and every published vector, and simulate its switches.
## axis: Simulate Kyber768 encapsulation through AXI-Stream.
## check-core: Export cores of commands, and run their drivers and every published case on their Verilog.
## route: Place and route small designs for the ECP5, and drive a simulated ULX3S.
## area-estimate: Compare the area estimate with the mapped netlist, on random variants.
## fit-area: Fit the area estimate's LUT prices to Yosys.
## clusters: Sweep on local Dask processes, and on doubles of SLURM and LSF.

random-variants rtl-variants random-programs random-nests random-kills fuzz-inputs dilithium-cases axis area-estimate \
slh-dsa fit-area: .venv/installed-test
	$(BIN)/python -m tests.slow.$(subst -,_,$@)

check-real-c: .venv/installed-test
	$(BIN)/python -m tests.slow.real_c

fuzz-reports: .venv/installed-test
	$(BIN)/python -m tests.slow.fuzz_reports $(REPORTS)

check-core: .venv/installed-test
	$(BIN)/python -m pytest -n 2 --dist loadfile tests/slow/acvp_core.py tests/slow/handover.py tests/slow/wrapper.py

route: .venv/installed-test
	$(BIN)/python -m pytest tests/slow/route.py tests/slow/ulx3s.py

clusters: .venv/installed-test
	$(BIN)/python -m pytest -n 2 tests/slow/clusters.py

##@ Benchmarks
## benchmark-sweep: Time a sweep from an empty cache, and its repetition.
## benchmark-netlist: Time the stage netlist of one variant.
## benchmark-variants: Measure the CPU time that one variant costs.
## benchmark-scaling: Measure how a sweep scales. PARTS picks from workers, slots, orchestration and load.
## benchmark-hardware: Set the cores of commands beside the records in RTL, and best beside paper.
## benchmark-routed: Compare the ECP5's estimates with nextpnr. OPTIONS may be --calibrate or --seeds.
## benchmark-samplers: Replay the samplers on benchmarks/tables. OPTIONS=--imported takes imported designs.
## benchmark-import: Import and sweep seven schemes of PQClean. Needs cargo. OPTIONS may name some.
## benchmark-rediscovery: Measure how near a sweep comes to best, small and fast. OPTIONS holds its flags.
## switch-effects: Measure what each value of each switch does to the preset paper.
## related: Build the designs of the related papers.

benchmark-sweep benchmark-netlist: benchmark-%: .venv/installed-test
	$(BIN)/python -m benchmarks.$*

benchmark-variants: .venv/installed
	$(BIN)/python -m benchmarks.variant_cost

benchmark-scaling: .venv/installed-test
	$(BIN)/python -m benchmarks.scaling $(PARTS)

benchmark-hardware: .venv/installed
	$(BIN)/python -m benchmarks.records
	$(BIN)/python -m benchmarks.hardware

benchmark-routed: .venv/installed-test
	$(BIN)/python -m benchmarks.routed $(OPTIONS)

benchmark-samplers: .venv/installed-benchmark
	$(BIN)/python -m benchmarks.samplers $(OPTIONS)

benchmark-import: .venv/installed
	$(BIN)/python -m benchmarks.importing $(OPTIONS)

benchmark-rediscovery: .venv/installed
	$(BIN)/python -m benchmarks.rediscovery $(OPTIONS)

switch-effects: .venv/installed-test
	$(BIN)/python -m benchmarks.switch_effects

related: .venv/installed
	set -e; for paper in benchmarks/related/*.py; do $(BIN)/python -m benchmarks.related.$$(basename $$paper .py); done

##@ Files that are made again and committed
## snapshots: Write the snapshots of the compiler's passes and of the import's transformations.
## golden: Record the digests of the built-in compiler's output, after raising its version.
## notebooks: Execute the notebooks and keep their outputs. Takes REFERENCE and SCREENSHOTS.
## sampler-tables: Build every variant of benchmarks/spaces into benchmarks/tables.

snapshots: .venv/installed-test
	UPDATE_SNAPSHOTS=1 $(BIN)/python -m pytest tests/hls/passes tests/importing

golden: .venv/installed-test
	$(BIN)/python -m tests.backends.builtin.golden

notebooks: .venv/installed-browser-checks
	$(BIN)/python -m tests.slow.notebooks $(BROWSING) --store notebooks

sampler-tables: .venv/installed
	$(BIN)/python -m benchmarks.sampler_tables

help:
	@awk '/^##@ / { printf "%s%s\n", gap, substr($$0, 5); gap = "\n" } \
		/^## / { printf "  %-22s %s\n", substr($$2, 1, length($$2) - 1), substr($$0, length($$2) + 5) }' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "pqc-dse needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12"; exit 2; }
	$(PYTHON) -m venv .venv || { rm -rf .venv/bin; exit 2; }

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ .venv/installed
