"""The doubles' long steps: `main(STEP, KEY, VALUE...)`. They know nothing of the product."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

import layouts

ROOT = Path(os.environ["DOUBLE_ROOT"])
VERSION = os.environ["DOUBLE_VERSION"]
LISTS = ("source", "bench", "blackbox")

# A call's "cycles" are the basic blocks that it runs, so they depend on its data as the RTL's would.
BLOCK_COUNTER = """
#include <stdint.h>
static uint64_t blocks;
void __sanitizer_cov_trace_pc(void) { blocks++; }
uint64_t bench_last_cycles(void) { uint64_t counted = blocks; blocks = 0; return counted; }
"""
ERRORS = {
    "unsynthesizable": "ERROR: [HLS 214-194] Undefined function malloc\nERROR: [HLS 214-135] Syn check fail!",
    "licence": "ERROR: [Vivado 12-13638] Failed runs(s) : 'synth_1'\n"
    "ERROR: [Common 17-345] A valid license was not found for feature 'Synthesis'",
    "part": "ERROR: [HLS 200-1023] Part 'it' is not installed.",
    "disk": 'error writing "file7": No space left on device',
    "child_killed": "clang: error: unable to execute command: Killed\nERROR: [HLS 207-812] Compiling failed",
    "unexplained": "ERROR: [HLS 200-1715] Encountered problem during source synthesis",
    "race": "ERROR: [Common 17-354] Could not open 'C' for writing.",
    "too_large": "ERROR: [Place 30-640] Place Check : This design requires more Slice LUTs",
    "simulator": "ERROR: [COSIM 212-4] *** C/RTL co-simulation finished: FAIL ***",
    "deadlock": "ERROR: [COSIM 212-361] C TB post check failed, nonzero return value '1'.\n"
    "ERROR: [HLS 200-742] Deadlock detected in co-simulation\n"
    "ERROR: [COSIM 212-4] *** C/RTL co-simulation finished: FAIL ***",
}


def fail(message):
    print(message)
    sys.exit(1)


def exit_tool(status):
    print(f"DOUBLE-EXIT {status}")
    sys.exit()


def hang():
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True, stdout=subprocess.DEVNULL)
    (ROOT / "pids.partial").write_text(f"{os.getppid()} {os.getpid()} {daemon.pid}")
    (ROOT / "pids.partial").rename(ROOT / "pids")
    time.sleep(600)


def take_fault(step):
    path = ROOT / f"fault-{step}"
    if not path.exists():
        return None
    planned = json.loads(path.read_text())
    if planned["times"] == 1:
        path.unlink()
    elif planned["times"]:
        path.write_text(json.dumps(planned | {"times": planned["times"] - 1}))
    return planned["fault"]


def before(fault):
    if fault in ERRORS:
        fail(ERRORS[fault])
    if fault == "port_taken":
        write(Path("hls_work/hls/.autopilot"), {"xcd.log": "bind: Address already in use\n"})
        exit_tool(1)
    if fault == "exit_0":
        exit_tool(0)
    if fault in ("SIGKILL", "SIGSEGV"):
        os.kill(os.getppid(), signal.Signals[fault])
        sys.exit()
    if fault == "hog":
        hoard = b"x" * 200_000_000
        time.sleep(len(hoard))
    if fault == "hang":
        hang()


def after(fault, state):
    reports = Path(state.get("solution", ".")).rglob("*")
    if fault == "stale":
        for path in reports:
            os.utime(path, (1e9, 1e9))
    if fault == "truncated":
        for path in filter(lambda path: path.suffix in (".xml", ".rpt"), reports):
            os.truncate(path, path.stat().st_size // 2)
    if fault == "error_line":
        print("ERROR: [RTGEN 206-102] Illegal connection is found on FIFO pin 'a'")
    if fault == "exit_3":
        exit_tool(3)
    if fault == "slow_exit_1":
        exit_tool(1)
    if fault == "duplicated":
        print(
            "WARNING: [HLS 214-366] Duplicating function 'mix' as different signatures were detected (a.c:3)"
        )
        print("WARNING: [HLS 214-300] Ignoring ALLOCATION pragma, because the function is cloned (a.c:9)")
    if fault == "dropped_pragma":
        print("WARNING: [HLS 207-5514] ALLOCATION pragma conflicts with inline, and will be ignored (a.c:3)")


def blackbox_models(state):
    """Paths in a description are relative to where the tool runs, and every signal must be in the RTL."""
    for path in state["blackbox"]:
        description = json.loads(Path(path).read_text())
        rtl = "".join(Path(name).read_text() for name in description["rtl_files"])
        signals = [description["rtl_top_module_name"], *description["rtl_common_signal"].values()]
        signals += [name for each in description["c_parameters"] for name in each["rtl_ports"].values()]
        if missing := set(signals) - set(re.findall(r"\w+", rtl)):
            fail(f"ERROR: [HLS 200-654] Cannot find blackbox RTL port '{min(missing)}'")
        yield from (str(Path(each["c_file"]).resolve()) for each in description["c_files"])


def build_bench(state, folder, counting=False):
    """As in Vitis, it takes each file's language from its name, and copies the data."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = [*state["source"], *blackbox_models(state)]
    units = [(path, ["-fsanitize-coverage=trace-pc"] * counting) for path in sources]
    for path in state["bench"]:
        if path.endswith((".c", ".cpp")):
            units.append((path, ["-DBENCH_CYCLES"] * counting))
        else:
            shutil.copy(path, folder)
    if counting:
        (folder / "counter.c").write_text(BLOCK_COUNTER)
        units.append(("counter.c", []))
    # Most tests build the same few programs, so each is compiled once.
    inputs = [(Path(path).suffix, (folder / path).read_text(), flags) for path, flags in units]
    built = Path(os.environ["DOUBLE_BUILDS"], f"{zlib.crc32(repr(inputs).encode()):08x}")
    if built.exists():
        shutil.copy(built, folder / "bench")
        return
    objects = [f"{number}.o" for number in range(len(units))]
    commands = [
        ["cc", "-w", *flags, "-c", path, "-o", made]
        for (path, flags), made in zip(units, objects, strict=True)
    ]
    linker = "c++" if any(path.endswith(".cpp") for path, _ in units) else "cc"
    for command in [*commands, [linker, *objects, "-o", "bench"]]:
        if subprocess.run(command, cwd=folder, check=False).returncode:
            fail("ERROR: [SIM 211-100] 'csim_design' failed: compilation error(s).")
    built.parent.mkdir(parents=True, exist_ok=True)
    Path(shutil.copy(folder / "bench", f"{built}.{os.getpid()}")).replace(built)


def run_bench(state, folder):
    run = subprocess.run(
        ["./bench", *state.get("-argv", "").split()], cwd=folder, capture_output=True, text=True
    )
    print(run.stdout)
    return run


def csim(state, fault):
    folder = Path(state["solution"], "csim/build")
    build_bench(state, folder)
    if run_bench(state, folder).returncode:
        fail("ERROR: [SIM 211-100] 'csim_design' failed: nonzero return value.")
    print("INFO: [SIM 211-1] CSim done with 0 errors.")


def loops_of(code, state):
    """Each loop's (name, trips as min, avg and max, pipelined, unroll factor). Unknown trips are None."""
    pattern = r"\b(?:for \((.*?;.*?;.*?)\)|while \(.*?\)(?!\)*;)|do)\s*\{\s*((?:#pragma.*\s*)*)"
    for number, (header, pragmas) in enumerate(re.findall(pattern, code)):
        counted = re.search(r"LOOP_TRIPCOUNT min=(\d+) max=(\d+) avg=(\d+)", pragmas)
        constant = re.fullmatch(r"[\w ]+= [^a-zA-Z;]+; \w+ [<>!=]+ \(?(\d*)[-+*/<>() \duU]*;.*", header)
        trips = (None,) * 3
        if counted:
            trips = tuple(int(counted[group]) for group in (1, 3, 2))
        elif constant:
            trips = (int(constant[1] or 1),) * 3
        factor = re.search(r"UNROLL factor=(\d+)", pragmas)
        pipelined = "PIPELINE" in pragmas or state.get("pipeline_loops") != "0"
        yield f"VITIS_LOOP_{number}", trips, pipelined, int(factor[1]) if factor else 1


def csynth(state, fault):
    print("INFO: [HLS 200-10] Analyzing design file")
    expanded = subprocess.run(
        ["cc", "-E", *state["source"]], capture_output=True, text=True, check=True
    ).stdout
    pieces = re.split(r'(?m)^# \d+ ".*"([ \d]*)\n', expanded)
    code = "".join(text for flags, text in zip(pieces[1::2], pieces[2::2], strict=True) if "3" not in flags)
    if not re.search(rf"\b{state['top']}\s*\(", code):
        fail(f"ERROR: [HLS 214-157] Top function not found: there is no function named '{state['top']}'")
    if VERSION == "2020.2" and re.search(r"ARRAY_PARTITION.*type=", code):
        print("WARNING: [HLS 207-5301] unexpected pragma parameter 'type'")
    loops = list(loops_of(code, state))
    known = fault != "unknown_latency" and all(trips[0] is not None for _, trips, _, _ in loops)
    design = {
        "latency": [
            2 + sum(-(-trips[end] // factor) * (1 if piped else 3) for _, trips, piped, factor in loops)
            if known
            else None
            for end in range(3)
        ],
        "lut": 100 + len(code.split()) + sum(40 * piped + 90 * factor for _, _, piped, factor in loops),
        "estimate": float(state["period"]) * (1.2 if fault in ("slow", "slow_exit_1") else 0.7),
        "ii": 2 if fault == "missed_ii" else 1,
    }
    if fault == "oversized":
        design["lut"] += 300_000
    if fault == "missed_ii":
        print(
            f"WARNING: [HLS 200-885] The II Violation in module '{state['top']}' (loop 'VITIS_LOOP_0'): "
            "Unable to schedule 'load' operation due to limited memory ports"
        )
    rom = {} if fault == "lost_rom" else {f"verilog/{state['top']}_rom.dat": "2A\n"}
    files = layouts.synthesis(VERSION, state, design, loops) | rom
    files[f"verilog/{state['top']}.v"] = (
        f"// luts {design['lut'] // 3}\nmodule {state['top']}(input ap_clk);\nreg [7:0] rom[0:0];\n"
        f'initial $readmemh("./{state["top"]}_rom.dat", rom);\nendmodule\n'
    )
    if (ROOT / "top.v").exists():  # A test's own RTL, for what needs real ports.
        files[f"verilog/{state['top']}.v"] = (ROOT / "top.v").read_text()
    write(Path(state["solution"], "syn"), files | {"../.autopilot/db/bulk.bc": "bulk"})
    print("INFO: [HLS 200-111] Finished Command csynth_design")


def cosim(state, fault):
    folder = Path(state["solution"], "sim")
    build_bench(state, folder / "wrapc", counting=True)
    if fault == "wrong_answer":
        vectors = folder / "wrapc" / state["-argv"]
        vectors.write_text(
            re.sub(r"(?m)^(out \w+ \d+ )(.)", lambda m: m[1] + "10"[m[2] == "1"], vectors.read_text())
        )
    run = run_bench(state, folder / "wrapc")
    latencies = [int(cycles) for cycles in re.findall(r"BENCH cycles (\d+)", run.stdout)]
    files = layouts.cosimulation(state["top"], None if run.returncode or fault == "says_fail" else latencies)
    write(
        folder,
        {name: text for name, text in files.items() if fault != "summary_only" or "verilog" not in name},
    )
    if run.returncode:
        fail(
            "ERROR: [COSIM 212-361] C TB post check failed, nonzero return value '1'.\n" + ERRORS["simulator"]
        )
    print("INFO: [COSIM 212-1000] *** C/RTL co-simulation finished: PASS ***")


def verilog(state):
    return "".join(Path(path).read_text() for path in state["source"])


def synth_design(state, fault):
    if state.get("-mode") != "out_of_context":
        fail("ERROR: [Place 30-415] IO Placement failed due to overutilization.")
    if not re.search(rf"module {state['top']}\b", verilog(state)):
        fail(f"ERROR: [Synth 8-439] module '{state['top']}' not found")
    for name in re.findall(r'\$readmem[hb]\("(.*?)"', verilog(state)):
        if not Path(name).is_file():
            message = f"[Synth 8-4445] could not open $readmem data file '{name}'"
            if state.get("promoted") == "Synth 8-4445" and fault != "only_warns":
                fail(f"ERROR: {message}")
            print(f"CRITICAL WARNING: {message}")


def report_utilization(state, fault):
    stated = re.search(r"// luts (\d+)", verilog(state))
    luts = (int(stated[1]) if stated else len(verilog(state)) // 50) - 5 * (state["design"] == "Routed")
    Path(state["-file"]).write_text(layouts.utilization(VERSION, state, luts))


def report_timing_summary(state, fault):
    period = float(
        re.search(
            r"create_clock .*-period ([\d.]+) \[get_ports (?:ap_clk|aclk)\]",
            Path(state["constraints"]).read_text(),
        )[1]
    )
    others = {"hold": {"hold": -0.05}, "pulse_width": {"pulse_width": -0.4}}.get(fault, {})
    share = 1.25 if fault in ("slow", "slow_exit_1") else 0.9 if state["design"] == "Routed" else 0.6
    Path(state["-file"]).write_text(
        layouts.timing(
            VERSION, state, period, None if fault == "no_paths" else period * (1 - share), **others
        )
    )


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def main(step, *words):
    pairs = list(zip(words[::2], words[1::2], strict=True))
    state = dict(pairs) | {name: [value for key, value in pairs if key == name] for name in LISTS}
    with (ROOT / "calls").open("a") as calls:
        calls.write(json.dumps({"step": step, "folder": str(Path.cwd()), **state}) + "\n")
    fault = take_fault(step)
    before(fault)
    work = {
        f.__name__: f for f in (csim, csynth, cosim, synth_design, report_utilization, report_timing_summary)
    }
    if step in work:
        work[step](state, fault)
    after(fault, state)
