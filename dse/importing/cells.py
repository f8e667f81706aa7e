"""Makes an array of one element of a scalar that is passed where an array is expected.

Once the callee is inlined, a tool finds a subscript on something that is no array.
"""

from __future__ import annotations

from dse.csource import syntax
from dse.csource.ctypes import IntType
from dse.csource.editing.editor import Editor
from dse.csource.syntax import descendants
from dse.importing.analysis.pointers import Pointers
from dse.importing.transformations.text import after_declaration, interior, type_name


def make_cells(editor: Editor) -> None:
    pointers = Pointers(editor)
    nodes = {function: list(descendants(function.body)) for function in editor.functions.values()}
    walked = {
        storage.declaration
        for found in nodes.values()
        for node in found
        if isinstance(node, syntax.Subscript) and not isinstance(node.index, syntax.Constant)
        for storage in pointers.of(node.base)
    }
    for function, found in nodes.items():
        statements = (item for node in found if isinstance(node, syntax.Block) for item in node.items)
        for scalar in (each for each in (*function.parameters, *statements) if each in walked):
            if not isinstance(scalar.ctype, IntType) or scalar.is_static or scalar.ctype.volatile:
                continue
            is_parameter, cell = scalar in function.parameters, editor.fresh(f"{scalar.name}_cell")
            place = (
                interior(editor, function.body).before if is_parameter else after_declaration(editor, scalar)
            )
            value = scalar.name if is_parameter or scalar.init else "0"
            editor.insert(place, f"\n{type_name(scalar.ctype)} {cell}[1] = {{{value}}};")
            for node in found:
                is_use = isinstance(node, syntax.Name) and pointers.declaration_of(node) is scalar
                if is_use and editor.span(node).start >= place.start:
                    editor.replace(node, f"{cell}[0]")
