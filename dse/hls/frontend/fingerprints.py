"""All of a program that the modules of one function can depend on."""

from __future__ import annotations

from collections.abc import Hashable

from dse.csource.ctypes import is_const
from dse.hls.frontend.program import Program


class Fingerprints:
    """Equal fingerprints, in any two programs, promise equal modules for equal arguments and targets."""

    def __init__(self, program: Program, top: str) -> None:
        self._program, self._top = program, top
        # Any function can shape a global's memory: by a pragma, or by passing it to one that has a pragma.
        self._shaped_anywhere = {
            name for name, node in program.globals.items() if program.is_shaped_by_pragmas(node)
        }
        self._known: dict[str, Hashable] = {}

    def of(self, function: str) -> Hashable:
        if function not in self._known:
            self._known[function] = self._fingerprint(function)
        return self._known[function]

    def _fingerprint(self, function: str) -> Hashable:
        program, linked, names, pending = self._program, self._program.linked, {function}, [function]
        while pending:
            name = pending.pop()
            reached = {self._top} if name in self._shaped_anywhere else set()
            reached |= linked.definitions.keys() & linked.mentions[name]
            pending += reached - names
            names |= reached
        definitions = frozenset(
            (
                name,
                piece,
                name in program.allocated,
                name in program.globals and is_const(program.globals[name].ctype),
                program.blackboxes.get(name),
                tuple(program.unlabelled_loops.get(piece, ())),
            )
            for name in names
            for piece in [linked.definitions[name].where.file]
        )
        owned = tuple(each.name for each in program.owned)
        return definitions, owned, self._top if names & self._shaped_anywhere else None
