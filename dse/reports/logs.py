"""The tools' logs: their messages, and what a run's messages amount to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dse.reports import text as t
from dse.reports.hierarchy import as_tag
from dse.reports.model import Report

BANNER = r"^(?:[* ]*Vi(?:tis|vado)(?:\(TM\))? HLS - High-Level Synthesis|[* ]*HLS Build v).*"
MESSAGE_WITH_ID = r"^(?:INFO|WARNING|CRITICAL WARNING|ERROR): \[[A-Za-z_+-]+ [0-9-]+\]"

_MESSAGE = re.compile(
    r"^(INFO|WARNING|CRITICAL WARNING|ERROR):[ \t]*(?:\[([^\]\n]+ [\w-]+)\])?(.*)$", re.MULTILINE
)
_II_VIOLATIONS = frozenset({"HLS 200-880", "HLS 200-885", "SCHED 204-68", "SCHED 204-69"})
# These follow from another error, which says more.
_CONSEQUENCES = frozenset(
    {
        "Common 17-39",
        "Common 17-69",
        "COSIM 212-4",
        "HLS 200-70",
        "HLS 200-478",
        "HLS 200-1715",
        "HLS 214-135",
        "Vivado 12-13638",
    }
)
DEADLOCK = "HLS 200-742"
# Warnings that a request was not honoured, and that do not name a pragma: an UNROLL, an ALLOCATION.
_NOT_HONOURED = frozenset({"HLS 200-936", "XFORM 203-503", "SYN 201-223"})
_FUNCTION_II = re.compile(r"Target II = ([0-9]{1,9}), Final II = ([0-9]{1,9}),.* function '([^']+)'")
_DUPLICATED = "HLS 214-366"
_REFUSAL = re.compile(
    r"ignor|unexpected|unknown|invalid|unable to|cannot|can not|not supported|unsupported|remov", re.I
)


@dataclass(frozen=True)
class Message:
    severity: str
    id: str | None
    text: str

    def __str__(self) -> str:
        return f"[{self.id}] {self.text}" if self.id else self.text


def messages(text: str) -> list[Message]:
    return [Message(match[1], match[2], match[3].strip()) for match in _MESSAGE.finditer(text)]


def errors(found: list[Message]) -> list[Message]:
    return [message for message in found if message.severity == "ERROR"]


def is_telling(error: Message) -> bool:
    """Whether it names a cause of its own."""
    return bool(error.id and error.text) and error.id not in _CONSEQUENCES


def cause(found: list[Message]) -> str | None:
    """The error that says most, in one line; None if there is no error."""
    failures = errors(found)
    if not failures:
        return None
    chief = min(failures, key=lambda error: (error.id != DEADLOCK, not error.text, error.id in _CONSEQUENCES))
    text = str(chief) or "an error without a message"
    return text if len(text) <= 300 else text[:297] + "..."


def is_dropped_pragma(message_id: str | None, text: str) -> bool:
    # A lost trip count changes no hardware, and a deprecated pragma still acts.
    if re.search(r"trip_?count|trip count directive|deprecated", text, re.IGNORECASE):
        return False
    return message_id in _NOT_HONOURED or bool(
        re.search(r"(?i)pragma|directive", text) and _REFUSAL.search(text)
    )


def _ii_reasons(found: list[Message]) -> dict[tuple[str, str], str]:
    """The last obstacle named for a loop is the one that settled its II."""
    pattern = re.compile(r"II Violation in module '([^']+)' \(loop '([^']+)'\): (.*)")
    return {
        (match[1], as_tag(match[2])): match[3] for message in found if (match := pattern.search(message.text))
    }


def _design_warnings(found: list[Message]) -> Iterator[str]:
    """Where the hardware is not what the source asked for."""
    for message in found:
        missed = _FUNCTION_II.search(message.text)
        if missed and int(missed[2]) > int(missed[1]):
            yield f"{missed[3]}: II {missed[2]}, not the {missed[1]} asked for"
        elif message.id == _DUPLICATED:
            yield f"function duplicated: {message.text}"
        elif message.severity == "WARNING" and is_dropped_pragma(message.id, message.text):
            yield f"pragma dropped: {message.text}"


def read_log(text: str) -> Report:
    """A solution's log grows with every run, and each run opens with the tool's banner."""
    runs = [found for run in re.split(BANNER, text, flags=re.MULTILINE) if (found := messages(run))]
    everything = [message for run in runs for message in run]
    last = runs[-1] if runs else []
    syntheses = [run for run in runs if any("Analyzing design file" in message.text for message in run)]
    synthesis = syntheses[-1] if syntheses else last
    warnings = list(_design_warnings(synthesis))
    commands = re.findall(r"(Running:|Finished Command) (\w+_design)", "\n".join(m.text for m in last))
    if commands and commands[-1][0] == "Running:" and not errors(last):
        warnings.append(f"the log ends before {commands[-1][1]} has finished")
    violations = (m.id for m in everything if m.id in _II_VIOLATIONS or "The II Violation" in m.text)
    return Report(
        kind="log",
        tool_version=t.release(t.first(rf"({BANNER}|^\*+ Vivado v.*)", text)),
        status="fail" if errors(last) else "pass",
        message_ids=tuple(dict.fromkeys(error.id for error in errors(everything) if error.id)),
        ii_violation_ids=tuple(dict.fromkeys(filter(None, violations))),
        cause=cause(last),
        warnings=tuple(dict.fromkeys(warnings)),
        ii_reasons=_ii_reasons(synthesis),
    )
