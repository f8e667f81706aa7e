"""The C compiler's answers for a program, by default from a build that stops at any undefined behaviour."""

from __future__ import annotations

from dataclasses import replace

from dse.system.compilers import c_compiler
from dse.system.process import run_tool
from tests.hls.fuzz.generator import TOP

# Alignment is left out, since the programs point at members of packed structs.
_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize=alignment", "-fno-sanitize-recover=all")
_STRICT = ("-Werror=return-type", "-Werror=implicit-function-declaration", "-Werror=sequence-point")
_PRINTER = """
int printf(const char *, ...);
static void show(const void *data, size_t size) {
    for (size_t at = 0; at < size; at++) printf("%02x", ((const unsigned char *)data)[at]);
    printf(" ");
}
"""


class InvalidProgram(Exception):
    """It does not compile, has undefined behaviour or does not end: the fault is not the HLS compiler's."""


def _main(program, cases):
    """Prints a line per case: each argument after the call, and then the value returned."""
    lines = ["int main(void) {"]
    for a in program.arguments:
        rows = ", ".join('"' + "".join(f"\\x{byte:02x}" for byte in c.inputs[a.name]) + '"' for c in cases)
        lines.append(f"static const char *const given_{a.name}[] = {{{rows}}};")
        lines.append(f"{a.ctype} {a.name}[{a.length or 1}];")
    lines.append(f"for (int call = 0; call < {len(cases)}; call++) {{")
    lines += [f"memcpy({a.name}, given_{a.name}[call], sizeof {a.name});" for a in program.arguments]
    call = f"{TOP}({', '.join(a.name if a.length else f'*{a.name}' for a in program.arguments)})"
    lines.append(f"{program.return_type.replace('void', 'int')} result = ")
    lines.append(f"({call}, 0);" if program.return_type == "void" else f"{call};")
    lines += [f"show({a.name}, sizeof {a.name});" for a in program.arguments]
    lines += ["show(&result, sizeof result);", 'printf("\\n");', "}", "return 0;", "}"]
    return "\n".join(lines)


def _first_error(output):
    return next((line for line in output.splitlines() if "error" in line.lower()), output[:200])


def answered_cases(program, folder, options=_SANITIZERS):
    cases = program.unanswered_cases()
    (folder / "oracle.c").write_text(program.source + _PRINTER + _main(program, cases))
    command = [c_compiler(), "-std=c11", "-O0", "-pipe", *options, *_STRICT, "oracle.c", "-o", "oracle"]
    built = run_tool(command, folder, timeout_s=120)
    if built.status != 0:
        raise InvalidProgram(_first_error(built.output))
    ran = run_tool(["./oracle"], folder, timeout_s=5, environment={"ASAN_OPTIONS": "detect_leaks=0"})
    if ran.status != 0 or ran.timed_out:
        raise InvalidProgram("it does not end" if ran.timed_out else _first_error(ran.output))
    answered = []
    for case, line in zip(cases, ran.output.splitlines(), strict=True):
        *values, result = map(bytes.fromhex, line.split())
        outputs = {a.name: v for a, v in zip(program.arguments, values, strict=True) if a.direction != "in"}
        returned = int.from_bytes(result, "little", signed=not program.return_type.startswith("u"))
        answered.append(
            replace(case, expected=outputs, returns=None if program.return_type == "void" else returned)
        )
    return answered
