"""Installs the package as a user would, away from the checkout and in a path with spaces, and uses it.

docs: the manual's quick examples, from the wheel.
released: the first release's examples that need no long sweep, and its copies of the designs, from the wheel.
week: the whole tutorial and the notebooks, from the wheel. It needs pdflatex and iverilog.
pythons: the wheel and `pip install git+file://` of the last commit, on each Python and not as root. A Python
that is not on PATH comes from conda-forge, through micromamba.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import pty
import pwd
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.released.archive import unpack
from tests.support.examples import Shell, blocks, follow
from tests.support.paths import ROOT

_TUTORIAL = ROOT / "docs/tutorial.md"
_PYTHONS = ("3.11", "3.12", "3.13")
_QUICK = {
    "tutorial.md": (
        *("A working folder", "A first front", "Switches, and the C that they change"),
        *("Break a constant", "A design from nothing"),
    ),
    "commands.md": ("init", "front", "profile", "export", "diff", "lint"),
    "api.md": ("Python API",),
    "config.md": ("From Python",),
    "writing-a-design.md": ("The smallest design",),
    "units.md": ("Writing a program",),
}
_RELEASED = {
    "tutorial.md": (
        *("A working folder", "A first front", "Switches, and the C that they change", "Break a constant"),
        "A design from nothing",
    ),
    "commands.md": ("init", "front", "run", "profile", "offload", "export", "diff", "lint"),
    "api.md": ("Python API",),
    "config.md": ("From Python",),
    "writing-a-design.md": ("The smallest design",),
}
_GATE_THE_COPIES = """
from dse.config import load_config
from dse.verify import run_gate

for design in ("ntru", "saber", "ml_kem", "ml_dsa", "ntt", "ntru_mul"):
    config = load_config(f"configs/my_{design}.yaml")
    verdict = run_gate(config.kernel(config.variant(config.operations[0], "paper")))
    assert verdict.ok, (design, verdict)
"""
_IN_AN_EMPTY_FOLDER = (
    "pqc-dse --version",
    "pqc-dse sweep ntru --operation enc --trials 2 --confirm none",
    "ls results/ntruhrss701/enc-builtin-hls-front.pdf",
    "pqc-dse export ntru --operation enc --variant paper --board zcu104 --out board",
    "ls board/run.tcl board/rtl/crypto_kem_enc.v board/board/overlay/driver.py",
    "pqc-dse report results",
    "pqc-dse init .",
    "pqc-dse sweep configs/ntru.yaml --operation enc --trials 2 --confirm none",
    # Far more than a pipe holds, so the reader leaves first.
    "{ pqc-dse diff ntru --operation dec --variant best || true; } | head -1",
)
_MAPPED = ("pqc-dse init . --design toy", "pqc-dse run configs/toy.yaml --operation multiply --stage netlist")


def _in_new_folder(shell: Shell, name: str) -> Shell:
    shell.type(f"mkdir {shlex.quote(name)}")
    return replace(shell, folder=shell.folder / name)


def _build_wheel(scratch: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*pip, "--wheel-dir", scratch / "dist", ROOT], check=True)
    return next(scratch.glob("dist/*.whl"))


def _install(shell: Shell, python: str, requirement: str) -> Shell:
    """Gives a shell in which the new environment is active."""
    shell.type(f"{shlex.quote(python)} -m venv 'my env'")
    programs = shell.folder / "my env/bin"
    shell = replace(
        shell, environment={**shell.environment, "PATH": f"{programs}:{shell.environment['PATH']}"}
    )
    shell.type(f"python -m pip install --quiet --disable-pip-version-check {shlex.quote(requirement)}")
    assert shell.type("python -c 'import dse; print(dse.__file__)'").startswith(str(programs.parent))
    return shell


def _first_steps(shell: Shell, lines: tuple[str, ...] = _IN_AN_EMPTY_FOLDER) -> None:
    shell = _in_new_folder(shell, "an empty folder")
    for line in lines:
        shell.type(line)
    print(f"ok: {len(lines)} commands in {shell.folder}", flush=True)


def _examples(shell: Shell, manual: Path, pages: dict[str, tuple[str, ...]]) -> None:
    for name, headings in pages.items():
        own = _in_new_folder(shell, f"after {name}")
        if name != _TUTORIAL.name:
            own.type("pqc-dse init .")
        follow(manual / "docs" / name, headings, own)


def _on_a_terminal(shell: Shell, words: list[str], **variables: str) -> str:
    ours, theirs = pty.openpty()
    environment = {name: value for name, value in shell.environment.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm-256color", **variables}
    printed = b""
    with subprocess.Popen(
        words, cwd=shell.folder, env=environment, stdout=theirs, stderr=theirs, **shell.account
    ) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while chunk := os.read(ours, 1 << 16):
                printed += chunk
    os.close(ours)
    assert process.returncode == 0, printed.decode()
    return printed.decode()


def _check_no_color(shell: Shell) -> None:
    colour = re.compile(r"\x1b\[(?:\d+;)*[349][0-8](?:;\d+)*m")
    for line in (
        "diff ntru --operation enc --variant paper",
        "sweep ntru --operation enc --trials 2 --confirm none",
    ):
        words = ["pqc-dse", *line.split()]
        assert colour.search(_on_a_terminal(shell, words)), f"{line} has no colour to turn off"
        assert not colour.search(_on_a_terminal(shell, words, NO_COLOR="1")), f"{line} ignores NO_COLOR"
    print("ok: NO_COLOR", flush=True)


def docs(shell: Shell, wheel: Path) -> None:
    shell = _install(shell, sys.executable, str(wheel))
    _first_steps(shell)
    _examples(shell, ROOT, _QUICK)


def released(shell: Shell, wheel: Path) -> None:
    shell, manual = _install(shell, sys.executable, str(wheel)), unpack("manual", shell.folder)
    for page in manual.rglob("*.md"):  # The commands and their exit statuses stay, but not what they print.
        page.write_text(
            re.sub(r"(?ms)^```text\n.*?^```", lambda old: "\n" * old[0].count("\n"), page.read_text())
        )
    _examples(shell, manual, _RELEASED)
    replace(shell, folder=unpack("work", shell.folder)).type("python -", _GATE_THE_COPIES)
    print("ok: the copied designs", flush=True)


def week(shell: Shell, wheel: Path) -> None:
    if missing := [name for name in ("pdflatex", "iverilog") if not shutil.which(name)]:
        sys.exit(
            f"The week needs {' and '.join(missing)}. Debian has texlive-latex-recommended and iverilog."
        )
    shell = _install(shell, sys.executable, f"{wheel}[notebooks]")
    follow(_TUTORIAL, {block.heading for block in blocks(_TUTORIAL)} - {"Install"}, shell)
    shell.type("jupyter execute notebooks/*.ipynb")
    for number in (1, 3):
        shell.type(f"sed s,/reference,/ml-kem-768, notebooks/{number}-*.ipynb > notebooks/own{number}.ipynb")
    shell.type("jupyter execute notebooks/own*.ipynb")
    print("ok: the notebooks, on the reference results and on the week's own", flush=True)


def _without_root(shell: Shell) -> Shell:
    """With a home, and so a cache, of its own."""
    home = shell.folder / "a home"
    home.mkdir()
    hidden = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PQC_DSE_CACHE")
    environment = {name: value for name, value in shell.environment.items() if name not in hidden}
    shell = Shell(home, environment | {"HOME": str(home)})
    subprocess.run(["git", "clone", "--quiet", ROOT, home / "a clone"], check=True)
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        home.parent.chmod(0o755)
        subprocess.run(["chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", home], check=True)
        shell.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    assert shell.type("id -u").strip() != "0"
    return shell


def _python(shell: Shell, version: str) -> str:
    name, prefix = f"python{version}", shell.folder.parent / f"python-{version}"
    if shell.type(f"{name} -c 'import ensurepip' 2>/dev/null && echo usable || true").strip():
        return name
    if not shutil.which("micromamba"):
        sys.exit(f"Put {name}, with its module venv, or else micromamba on PATH.")
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge"]
    subprocess.run([*create, f"python={version}"], check=True)
    return str(prefix / "bin/python")


def pythons(shell: Shell, wheel: Path) -> None:
    home = _without_root(shell)
    sources = {"wheel": str(wheel), "git": f"git+{(home.folder / 'a clone').as_uri()}"}
    for version in _PYTHONS:
        python = _python(home, version)
        for name, requirement in sources.items():
            own = _install(_in_new_folder(home, f"{version} from {name}"), python, requirement)
            # Each environment must build for itself, and not find another's builds.
            own.environment = {**own.environment, "XDG_CACHE_HOME": str(own.folder / "its cache")}
            _first_steps(own, (*_IN_AN_EMPTY_FOLDER, *_MAPPED) if name == "wheel" else _IN_AN_EMPTY_FOLDER)
            _check_no_color(replace(own, folder=own.folder / "an empty folder"))
            if (version, name) == (_PYTHONS[-1], "wheel"):
                _examples(own, ROOT, _QUICK)
            shutil.rmtree(own.folder)


def main() -> None:
    checks = {each.__name__: each for each in (docs, released, week, pythons)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--keep", action="store_true", help="leave the folder, to look at what was made")
    arguments = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="pqc-dse-")).resolve()
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "FORCE_COLOR")
    }
    try:
        checks[arguments.check](Shell(scratch, environment), _build_wheel(scratch))
    finally:
        if arguments.keep:
            print(f"The files are in {scratch}")
        else:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
