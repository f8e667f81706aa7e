"""The parsed program: its functions, and the pragmas that belong to each thing."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from dse.csource import syntax
from dse.csource.ctypes import CType, PointerType, RefusedType, decayed, holds_pointer, is_const
from dse.csource.errors import CompileError, Location
from dse.csource.reader.linker import Linked
from dse.csource.summaries import LOOPS, summary_of
from dse.csource.syntax import KEPT_NODES, Ast
from dse.hls.blackbox import Blackbox
from dse.hls.frontend.globals import one_sided, threaded
from dse.hls.frontend.library import STOPPERS, is_built_in, missing_body
from dse.hls.frontend.order import LIBRARY_WRITES, check_order, root_of
from dse.hls.frontend.pragmas import Pragma, UnsupportedPragma, read_pragma

_ON_VARIABLES = ("ARRAY_PARTITION", "ARRAY_RESHAPE", "BIND_OP", "BIND_STORAGE")
_ONLY_ON_LOOPS = ("UNROLL", "LOOP_FLATTEN", "LOOP_TRIPCOUNT")
_REPEATABLE = ("ALLOCATION", "DEPENDENCE", "INTERFACE", "PUBLIC")
_PASSED_OVER = (
    *(syntax.Constant, syntax.Unary, syntax.Binary, syntax.Conditional, syntax.Assignment, syntax.Cast),
    *(syntax.Subscript, syntax.Member, syntax.Comma, syntax.Initializer),
)
"""Most of a program, in which a scan finds nothing. Leaving a kind out of this costs only time."""


class Program:
    def __init__(
        self,
        linked: Linked,
        top: str,
        blackboxes: Sequence[Blackbox] = (),
        deepest_lut_ram: int | None = None,
    ) -> None:
        self.linked, self.deepest_lut_ram = linked, deepest_lut_ram
        self.blackboxes = {each.function: each for each in blackboxes}
        self.functions: dict[str, Ast] = {}
        self.globals: dict[str, Ast] = {}
        definitions, self.owned = threaded(linked.definitions, top)
        for name, node in (definitions | {each.name: each for each in self.owned}).items():
            (self.functions if isinstance(node, syntax.Function) else self.globals)[name] = node
        self.warnings = [
            *linked.warnings,
            *(f"{where}: {text}" for where, text in one_sided(linked.definitions)),
        ]
        self.errors: list[CompileError] = []
        """What is wrong even where no run gets."""
        self.obstacles: dict[tuple[Location, str], None] = {}
        """What the reached functions hold that cannot be hardware. It is an error where lowering meets it."""
        self.pragmas: dict[Ast, list[Pragma]] = defaultdict(list)
        """By the function, loop or declaration that they apply to."""
        self.merges: dict[Ast, Location] = {}
        """The LOOP_MERGE pragmas, each of which covers the braces that it stands in."""
        self.labels: dict[Ast, str] = {}
        self.unlabelled_loops: dict[str, list[str]] = defaultdict(list)
        """By piece, the names that they go by."""
        self.passed_to: dict[Ast, list[tuple[Ast, tuple[str, ...]]]] = defaultdict(list)
        """For a declaration, the parameters and pointers that receive it, with the member passed."""
        self.allocated: set[str] = set()
        self._scanned: set[str] = set()
        self._written = dict(LIBRARY_WRITES)
        self._scan_function(top)
        for each in self.owned:
            if holds_pointer(each.ctype) and not (each.is_read_only or isinstance(each.ctype, PointerType)):
                reason = f"'{each.name}' would keep a pointer between calls. Keep an index, or make it const."
                self.errors.append(CompileError(each.where, reason))
            elif any(
                isinstance(node, syntax.Literal) and not is_const(node.declaration.ctype)
                for node in syntax.descendants(each)
            ):
                self.errors.append(
                    CompileError(each.where, "a global's compound literal must be const. Give it a name.")
                )
            elif isinstance(each.ctype, PointerType) and each.init is not None:
                self._note_passing(each.init, each, ChainMap(self.globals))
        for name in self.blackboxes.keys() & self.functions.keys():
            for added in self.functions[name].parameters[len(linked.definitions[name].parameters) :]:
                reason = f"the blackbox '{name}' cannot use '{added.name}'. Make it an argument."
                self.errors.append(CompileError(added.where, reason))

    def pragma(self, owner: Ast, name: str) -> Pragma | None:
        return next((each for each in reversed(self.pragmas.get(owner, ())) if each.name == name), None)

    def loop_name(self, loop: Ast) -> str:
        return self.labels.get(loop) or f"loop_{self.linked.source_map.location(loop.where).line}"

    def is_shaped_by_pragmas(self, declaration: Ast) -> bool:
        """Whether a pragma names it, or anything that it is passed to."""
        seen, pending = {declaration}, [declaration]
        while pending:
            receivers = {receiver for receiver, _ in self.passed_to.get(pending.pop(), ())}
            pending += receivers - seen
            seen |= receivers
        return any(self.pragmas.get(each) for each in seen)

    def can_be_left_out(self, expression: Ast) -> bool:
        """A function that is given no pointer can change nothing, since globals are parameters too."""
        summary = summary_of(expression)
        callees = [self.functions.get(call.name) for call in summary.calls]
        return not summary.has_effects and all(
            each and not any(holds_pointer(decayed(parameter.ctype)) for parameter in each.parameters)
            for each in callees
        )

    def warn(self, where: Location, message: str) -> None:
        self.warnings.append(f"{where}: {message}")

    def _scan_function(self, name: str) -> None:
        function = self.functions[name]
        if name in self._scanned:
            return
        self._scanned.add(name)
        for where, ctype in (
            (function.where, function.result),
            *((each.where, each.ctype) for each in function.parameters),
        ):
            self._note_type(where, ctype)
        scope = ChainMap({parameter.name: parameter for parameter in function.parameters}, self.globals)
        self._scan(function.body, scope, function)
        for parameter in function.parameters:
            if pragma := self.pragma(parameter, "BIND_OP"):
                self.warn(pragma.where, "pragma BIND_OP is not honoured: put it on a local variable")
        self._written[name], errors = check_order(function, self._written)
        self.errors += errors

    def _scan(self, node: Ast, scope: ChainMap[str, Ast], owner: Ast) -> None:
        if isinstance(node, syntax.PragmaLine):
            self._add_pragma(node, scope, owner)
            return
        if isinstance(node, syntax.Name):
            if declaration := scope.get(node.name):
                self._note_type(declaration.where, declaration.ctype)
            return
        if isinstance(node, syntax.Unsupported):
            self.obstacles[node.where, node.reason] = None
        if isinstance(node, syntax.Label) and isinstance(node.stmt, LOOPS):
            self.labels[node.stmt] = node.name
        elif isinstance(node, LOOPS) and node not in self.labels:
            self.unlabelled_loops[node.where.file].append(self.loop_name(node))
        elif isinstance(node, syntax.Call):
            self._scan_call(node, scope)
        elif isinstance(node, syntax.Declaration):
            self._note_type(node.where, node.ctype)
            if isinstance(node.ctype, PointerType) and node.init is not None:
                self._note_passing(node.init, node, scope)
            scope[node.name] = node
        if isinstance(node, (syntax.Block, syntax.BlockValue, syntax.Literal, *LOOPS)):
            scope = scope.new_child()
        for child in _scanned_within(node):
            self._scan(child, scope, node if isinstance(node, LOOPS) else owner)

    def _note_type(self, where: Location, ctype: CType) -> None:
        if isinstance(ctype, RefusedType):
            self.obstacles[where, ctype.reason] = None

    def _note_passing(self, expression: Ast, receiver: Ast, scope: ChainMap[str, Ast]) -> None:
        root = root_of(expression)
        if root and root[0] in scope:
            self.passed_to[scope[root[0]]].append((receiver, root[1]))

    def _scan_call(self, call: Ast, scope: ChainMap[str, Ast]) -> None:
        name = call.name
        if name in self.functions:
            self._scan_function(name)
            for parameter, argument in zip(self.functions[name].parameters, call.arguments, strict=False):
                self._note_passing(argument, parameter, scope)
        elif not is_built_in(name) and name not in STOPPERS:
            self.obstacles[call.where, missing_body(name)] = None

    def _add_pragma(self, node: Ast, scope: ChainMap[str, Ast], owner: Ast) -> None:
        where = node.where
        if node.misplaced:
            if node.text.upper().startswith("HLS"):
                self.warn(where, f"a pragma {node.misplaced} is not honoured")
            return
        try:
            pragma = read_pragma(node.text, where)
        except UnsupportedPragma as reason:
            self.warn(where, str(reason))
            return
        if pragma is None:
            return
        if "variable" in pragma.values and not isinstance(scope.get(pragma.variable[0]), syntax.Declaration):
            if pragma.name == "PUBLIC":
                raise CompileError(
                    where,
                    f"'{pragma.variable[0]}' is not declared before this pragma. Check its spelling.",
                )
            self.warn(
                where, f"pragma {pragma.name} is not honoured: '{pragma.variable[0]}' is not declared here"
            )
        elif pragma.name in _ON_VARIABLES:
            self.pragmas[scope[pragma.variable[0]]].append(pragma)
        elif pragma.name in _ONLY_ON_LOOPS and not isinstance(owner, LOOPS):
            self.warn(where, f"pragma {pragma.name} is not honoured: it belongs inside a loop's braces")
        elif pragma.name == "LOOP_MERGE":
            self.merges[node] = where
        elif pragma.name == "INLINE" and isinstance(owner, LOOPS):
            self.warn(where, "pragma INLINE is not honoured: it belongs at the top of a function's body")
        else:
            earlier = None if pragma.name in _REPEATABLE else self.pragma(owner, pragma.name)
            if earlier and (earlier.words, earlier.values) != (pragma.words, pragma.values):
                self.warn(
                    earlier.where, f"pragma {pragma.name} is not honoured: the one at {where} replaces it"
                )
            self.pragmas[owner].append(pragma)
            if pragma.name == "ALLOCATION":
                self.allocated.add(pragma.values.get("instances", ""))


@lru_cache(KEPT_NODES)
def _scanned_within(node: Ast) -> tuple[Ast, ...]:
    """The outermost nodes below it that a scan may act on."""
    return tuple(
        each
        for child in node
        for each in (_scanned_within.__wrapped__(child) if isinstance(child, _PASSED_OVER) else (child,))
    )
