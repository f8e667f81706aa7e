"""The steps of an import, in their order."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from dse.config import load_config
from dse.csource.editing.document import Document
from dse.csource.errors import CompileError
from dse.designs.manifest import MANIFEST
from dse.errors import InputError
from dse.importing.analysis.program import Program
from dse.importing.answers.nist import nist_answers
from dse.importing.answers.original import Answered
from dse.importing.answers.plain import plain_answers
from dse.importing.findings import Findings, findings
from dse.importing.folder import ANSWERS, design_files
from dse.importing.offers import Offer
from dse.importing.preparing import FILE, opened, prepared
from dse.importing.profile import Profile, Unbuildable, profile
from dse.importing.reading.interface import Operation, with_tops
from dse.importing.reading.joining import free_name, joined
from dse.importing.reading.nist_api import find_api
from dse.importing.reading.plain_tops import plain_operations
from dse.importing.reading.preprocessing import preprocessed
from dse.importing.reading.sources import Sources, find_sources
from dse.importing.request import Request
from dse.importing.switching import add_switches
from dse.reading.spelling import match_operation
from dse.system.files import scratch
from dse.system.generated_folder import check_unedited, write_folder
from dse.verify.oracles.base import WORKLOAD_SAMPLES
from dse.verify.oracles.recorded import answers_file

RECORD = "import.json"
_FORMAT = 1
_LONG_WORKLOAD, _SHORT_WORKLOAD = 100_000_000, 3
"""A workload of more cycles is cut to so many cases."""
_REMEDY = "Import into another folder with --out, and copy your changes there."


def _wanted(request: Request, operations: Sequence[Operation]) -> list[Operation]:
    named = {
        match_operation(each, [one.name for one in operations], "--operation") for each in request.operations
    }
    return [each for each in operations if each.name in named or not named]


def _answered(request: Request, sources: Sources) -> tuple[Answered, Path | None]:
    """With the header that declares the operations, if one does."""
    if request.tops:
        operations = _wanted(request, plain_operations(sources, request.tops, request.sizes, request.ranges))
        return plain_answers(sources, operations, _joined(sources, operations, None).text), None
    if (api := find_api(sources)) is None:
        raise InputError(
            "no api.h beside these files has NIST's functions and sizes. "
            "Name each function to import with --top."
        )
    if request.sizes or request.ranges:
        raise InputError(
            f"--size and --range are for a --top. Leave them out, since {api.header} gives the sizes."
        )
    return nist_answers(sources, api, [each.name for each in _wanted(request, api.operations())]), api.header


def _joined(sources: Sources, operations: Sequence[Operation], header: Path | None) -> Document:
    paths, added = with_tops(sources.units, operations, header)
    lines = joined(preprocessed(sources, paths, added), [each.entry for each in operations])
    return Document(
        "".join(f"{line.text}\n" for line in lines), (*(line.where for line in lines), lines[-1].where)
    )


class _Import:
    def __init__(self, request: Request, tell: Callable[[str], None]) -> None:
        self._request, self._tell = request, tell
        self._sources = find_sources(request.sources, request.include_folders, request.defines, request.tops)
        self._name = re.sub(r"[^\w.-]+", "-", request.out.resolve().name).strip("-.").lower() or "imported"
        tell("Taking the answers from your code")
        self._answered, self._header = _answered(request, self._sources)
        self._refused = dict(self._answered.refused)
        self._documents: dict[tuple[str, ...], Document] = {}

    @property
    def _operations(self) -> list[Operation]:
        """Those that are left."""
        operations = [each for each in self._answered.operations if each.name not in self._refused]
        if self._refused and (not operations or self._request.operations or self._request.tops):
            raise InputError(
                "\n".join(f"{name} cannot be imported: {reason}" for name, reason in self._refused.items())
            )
        return operations

    def _document(self, operations: Sequence[Operation]) -> Document:
        key = tuple(each.name for each in operations)
        if key not in self._documents:
            self._documents[key] = prepared(_joined(self._sources, operations, self._header), operations)
        return self._documents[key]

    def _whole(self) -> Document:
        """An operation whose C cannot be rewritten is left out."""
        try:
            return self._document(self._operations)
        except CompileError:
            for each in self._operations:
                try:
                    self._document([each])
                except CompileError as error:
                    self._refused[each.name] = str(error)
        return self._document(self._operations)

    def _files(self, text: str, offers: Sequence[Offer], constant_time: Sequence[str]) -> dict[str, bytes]:
        operations = self._operations
        named = ", ".join("/".join(each.resolve().parts[-2:]) for each in self._request.sources)
        files = design_files(self._name, f"Imported from {named}.", text, operations, offers, constant_time)
        cases = {each.name: self._answered.cases[each.name] for each in operations}
        return {name: each.encode() for name, each in files.items()} | {
            ANSWERS: answers_file(cases, self._answered.source)
        }

    def _profiles(self) -> dict[str, Profile]:
        document, profiles = self._whole(), {}
        with scratch(
            self._files(document.text, (), [each.name for each in self._operations if each.secrets])
        ) as folder:
            config = load_config(folder)
            for name in [each.name for each in self._operations]:
                self._tell(f"Profiling {name}")
                try:
                    profiles[name] = profile(config, name, document)
                except Unbuildable as error:
                    self._refused[name] = str(error)
        # Loops get their labels anew without the operations that have failed.
        return profiles if len(profiles) == len(config.operations) else self._profiles()

    def run(self) -> Findings:
        profiles = self._profiles()
        for name, each in profiles.items():
            recorded = self._answered.cases[name]
            if each.cycles * (recorded.workload or WORKLOAD_SAMPLES) > _LONG_WORKLOAD:
                recorded.workload = _SHORT_WORKLOAD
        self._tell("Choosing the switches")
        operations = self._operations
        with opened(self._whole(), operations) as editor:
            program = Program(editor, {each.name: each.entry for each in operations})
            offers = add_switches(program, profiles)
            found = findings(program, offers, profiles, operations)
            text = editor.result()[FILE].text
        steady = [each.name for each in operations if each.secrets and not profiles[each.name].leak]
        files = self._files(text, list(offers.switches.values()), steady)
        for path in self._sources.licences():
            files[free_name(path.name, files.keys())] = path.read_bytes()
        found = replace(
            found,
            answers=self._answered.source,
            refused=self._refused,
            left_out=[each.name for each in self._sources.left_out],
        )
        described = {"format": _FORMAT, **asdict(found)}
        write_folder(self._request.out, files, RECORD, described, force=False, remedy=_REMEDY)
        return found


def import_design(request: Request, tell: Callable[[str], None]) -> Findings:
    """Writes the design's folder. `tell` hears of each step."""
    check_unedited(request.out, RECORD, [MANIFEST], _REMEDY)
    try:
        return _Import(request, tell).run()
    except CompileError as error:
        raise InputError(str(error)) from None
