"""Opens a C text as the import does, for the tests of single transformations."""

from contextlib import contextmanager

from dse.csource.editing.document import Document
from dse.csource.editing.editor import editing
from dse.csource.errors import Location
from dse.csource.reader.preprocess import Search
from dse.importing.analysis.order import Refusal
from dse.importing.analysis.program import Program
from dse.importing.transformations.dependence import dependence_pragmas
from dse.importing.transformations.fission import split
from dse.importing.transformations.fixed_count import fixed_count
from dse.importing.transformations.fusion import fused, fusible
from dse.importing.transformations.interchange import interchanged
from dse.importing.transformations.parity_banks import banked
from dse.importing.transformations.text import PIPELINED, block, body, header
from dse.importing.transformations.window import windowed

FILE = "test.c"


def _fusion(program, loop):
    loops = fusible(program, loop)
    return loops[-1], fused(program, loops, PIPELINED)


def _banked(program, layers):
    if not layers.children:
        raise Refusal("it is no loop over layers")
    return layers, banked(program, layers.children[0])


def _dependence(program, loop):
    head, inside = header(program.editor, loop), body(program.editor, loop)
    return loop, block(f"{loop.name}: {head}", PIPELINED, dependence_pragmas(program, loop), inside)


FORMS = {
    "fixed_count": lambda program, loop: (loop, fixed_count(program, loop)),
    "parity_banks": _banked,
    "window": lambda program, loop: (loop, windowed(program, loop)),
    "interchange": lambda program, loop: (loop, interchanged(program, loop, PIPELINED)),
    "fission": lambda program, loop: (loop, split(program, loop, PIPELINED)),
    "fusion": _fusion,
    "dependence": _dependence,
}
"""Each gives the last loop that it replaces, and the new text."""


@contextmanager
def opened(text, tops):
    """Its loops must have labels and braces."""
    origins = tuple(Location(FILE, number) for number in range(1, text.count("\n") + 2))
    with editing({FILE: Document(text, origins)}, tops, Search()) as editor:
        yield Program(editor, {top: top for top in tops})


def transformed(program, form, loop):
    """The text of the loop's function afterwards. It raises `Refusal` where the form is not legal."""
    editor = program.editor
    last, text = FORMS[form](program, loop)
    with editor.draft():
        editor.replace(editor.span(loop.label).through(editor.span(last.label)), text)
        return editor.source(program.functions[loop.function])
