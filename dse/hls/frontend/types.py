"""The types that declarations and expressions have."""

from __future__ import annotations

from abc import abstractmethod

from pycparser import c_ast

from dse.hls.errors import CompileError
from dse.hls.frontend.attributes import ALIGNED, PACK, PACKED
from dse.hls.frontend.ctypes import (
    BOOL,
    CHAR,
    INT,
    LONG,
    UNSIGNED,
    UNSIGNED_LONG,
    VOID,
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    alignment_of,
    common_type,
    leaves,
    promoted,
    qualified,
    struct_of,
)
from dse.hls.frontend.literals import enumerator_type, read_number, string_bytes
from dse.hls.frontend.names import Names, TypeName
from dse.hls.frontend.parse import Ast, location
from dse.hls.frontend.places import Object, PointerVariable
from dse.hls.frontend.program import NO_FUNCTION_POINTERS, Program
from dse.hls.frontend.summaries import STEPS, summary_of
from dse.hls.ir.regions import Module

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_WRAPPERS = (c_ast.TypeDecl, c_ast.Typename, c_ast.Decl, c_ast.Typedef)
_NO_FLOATS = "floating point is not supported. Use integers."
_NO_STORED_POINTERS = "pointers cannot be stored in arrays or structs, or be pointed at. Use indices."


def _decayed(ctype: CType) -> CType:
    return PointerType(ctype.element) if isinstance(ctype, ArrayType) else ctype


class Types(Names):
    def __init__(self, program: Program, module: Module) -> None:
        super().__init__(program, module)
        self._types: dict[Ast, CType] = {}

    @abstractmethod
    def constant(self, expression: Ast, what: str) -> int: ...

    def literal(self, node: Ast) -> tuple[int, IntType]:
        if "float" in node.type or "double" in node.type:
            raise self.error(_NO_FLOATS)
        if node.type == "string":
            raise self.error("a string can only initialize an array. Declare it as a constant table.")
        if node.value[0] in "LuU":
            raise self.error("wide characters are not supported. Write the number.")
        number = read_number(node.value)
        if number is None:
            raise self.error(f"{node.value} does not fit in 64 bits")
        return number

    def string(self, node: Ast) -> bytes:
        if not node.value.startswith('"'):
            raise self.error("wide strings are not supported. List the numbers.")
        return string_bytes(node.value) + b"\0"

    def resolve(self, node: Ast) -> CType:
        if node not in self._types:
            ctype = self._resolve(node)
            # An array's size may differ between inlined copies, and the others also declare names.
            is_plain = isinstance(node, _WRAPPERS) and node.type in self._types
            if not (is_plain or (isinstance(node, c_ast.IdentifierType) and isinstance(ctype, IntType))):
                return ctype
            self._types[node] = ctype
        return self._types[node]

    def _resolve(self, node: Ast) -> CType:
        if isinstance(node, _WRAPPERS):
            ctype = self.resolve(node.type)
            if isinstance(node, c_ast.TypeDecl) and node.quals:
                return qualified(ctype, "const" in node.quals, "volatile" in node.quals)
            return ctype
        if isinstance(node, c_ast.IdentifierType):
            return self._named_type(node.names)
        if isinstance(node, c_ast.PtrDecl):
            return PointerType(self._data_type(node.type))
        if isinstance(node, c_ast.ArrayDecl):
            length = self.constant(node.dim, "an array's size") if node.dim else None
            if length is not None and length < 1:
                raise self.error(f"an array's size must be at least 1, not {length}")
            return ArrayType(self._data_type(node.type), length)
        if isinstance(node, c_ast.Struct):
            return self._struct(node)
        if isinstance(node, c_ast.Enum):
            return self._enumeration(node)
        if isinstance(node, c_ast.FuncDecl):
            raise self.error(NO_FUNCTION_POINTERS)
        raise self.error("unions are not supported. Use a struct, or shifts and masks.")

    def _data_type(self, node: Ast) -> CType:
        ctype = self.resolve(node)
        if isinstance(ctype, PointerType):
            raise self.error(_NO_STORED_POINTERS)
        return ctype

    def _named_type(self, names: list[str]) -> CType:
        if "float" in names or "double" in names:
            raise self.error(_NO_FLOATS)
        if names in (["void"], ["_Bool"]):
            return VOID if names == ["void"] else BOOL
        if "__int128" in names:
            raise self.error("integers wider than 64 bits are not supported")
        if set(names) <= {"signed", "unsigned", "char", "short", "int", "long"}:
            width = 8 if "char" in names else 16 if "short" in names else 64 if "long" in names else 32
            return IntType(width, "unsigned" not in names)
        return self._type_called(names[0])

    def _type_called(self, name: str) -> CType:
        binding = self.lookup(name)
        if not isinstance(binding, TypeName):
            raise self.error(f"'{name}' is not a type")
        return binding.ctype

    def _struct(self, node: Ast) -> CType:
        if not node.decls:
            return self._type_called(f"struct {node.name}")
        members = [member for member in node.decls if isinstance(member, c_ast.Decl)]
        if any(member.bitsize or not member.name for member in members):
            raise self.error("bit-fields and unnamed members are not supported. Use whole integers.")
        if any(isinstance(member.type, c_ast.PtrDecl) for member in members):
            raise self.error(_NO_STORED_POINTERS)  # Before its target is resolved, which may be this struct.
        ctype = self._laid_out(members)
        if any(0 in leaf.dims for leaf in leaves(ctype)):
            raise self.error("an array in a struct needs a size")
        if node.name:
            self.scopes[-1][f"struct {node.name}"] = TypeName(ctype)
        return ctype

    def _laid_out(self, declared: list[Ast]) -> StructType:
        """As in gcc, `packed` gives way to a member's own alignment, and that to `#pragma pack`."""
        members = [member for member in declared if member.name not in (PACK, PACKED, ALIGNED)]
        fields = [(member.name, self._data_type(member.type)) for member in members]

        def asked(name: str) -> list[int]:
            return [self._alignment(each.type.dim) for each in declared if each.name == name]

        alignments = []
        for member, (_, ctype) in zip(members, fields, strict=True):
            own = [self._alignment(each.alignment) for each in member.align or ()]
            alignments.append(min([max([1 if asked(PACKED) else alignment_of(ctype), *own]), *asked(PACK)]))
        return struct_of(fields, alignments, max(asked(ALIGNED), default=1))

    def _alignment(self, node: Ast) -> int:
        if isinstance(node, c_ast.Typename):
            return alignment_of(self.resolve(node))
        return self.constant(node, "an alignment")

    def _enumeration(self, node: Ast) -> CType:
        """As in gcc and clang, it is unsigned unless a member is negative."""
        if not node.values:
            return self._type_called(f"enum {node.name}")
        value = least = most = 0
        for member in node.values.enumerators:
            value = self.constant(member.value, "an enumeration's value") if member.value else value
            self.scopes[-1][member.name] = value
            least, most = min(least, value), max(most, value)
            value += 1
        narrow, wide = (INT, LONG) if least < 0 else (UNSIGNED, UNSIGNED_LONG)
        ctype = narrow if narrow.facts.lo <= least and most <= narrow.facts.hi else wide
        for member in node.values.enumerators if ctype is wide else ():
            if isinstance(each := self.scopes[-1][member.name], int) and enumerator_type(each) not in (
                INT,
                wide,
            ):
                raise self.error(f"'{member.name}' is too large for an enumeration. Make it a macro.")
        if node.name:
            self.scopes[-1][f"enum {node.name}"] = TypeName(ctype)
        return ctype

    def parameter_type(self, parameter: Ast) -> CType:
        if isinstance(parameter.type, c_ast.ArrayDecl):
            if (size := summary_of(parameter.type.dim)).has_effects or size.calls:
                raise CompileError(
                    location(parameter), "a parameter's size cannot hold a call or an assignment"
                )
            return PointerType(self._data_type(parameter.type.type))
        return _decayed(self.resolve(parameter))

    def type_of(self, node: Ast) -> CType:
        """Without evaluating it."""
        if isinstance(node, c_ast.Typename):
            return self.resolve(node)
        if isinstance(node, c_ast.Constant):
            return ArrayType(CHAR, len(self.string(node))) if node.type == "string" else self.literal(node)[1]
        if isinstance(node, c_ast.ID):
            binding = self.lookup(node.name)
            if isinstance(binding, PointerVariable):
                return PointerType(binding.target_type)
            if isinstance(binding, int):
                return enumerator_type(binding)
            return binding.place.ctype if isinstance(binding, Object) else INT
        if isinstance(node, c_ast.ArrayRef):
            return self._pointed_type(node.name)
        if isinstance(node, c_ast.StructRef):
            whole = self._pointed_type(node.name) if node.type == "->" else self.type_of(node.name)
            fields = dict(whole.fields) if isinstance(whole, StructType) else {}
            if node.field.name not in fields:
                raise self.no_member(node.field.name)
            return fields[node.field.name]
        if isinstance(node, c_ast.Cast):
            return self.resolve(node.to_type)
        if isinstance(node, c_ast.Assignment):
            return self.type_of(node.lvalue)
        if isinstance(node, c_ast.ExprList):
            return _decayed(self.type_of(node.exprs[-1]))
        if isinstance(node, c_ast.FuncCall):
            function = self.program.functions.get(node.name.name)
            return self.resolve(function.decl.type.type) if function else VOID
        if isinstance(node, c_ast.UnaryOp):
            return self._unary_type(node)
        if isinstance(node, c_ast.TernaryOp):
            return self._combined_type(node.iftrue, node.iffalse, "?")
        if isinstance(node, c_ast.BinaryOp):
            is_test = node.op in (*COMPARISONS, "&&", "||")
            return INT if is_test else self._combined_type(node.left, node.right, node.op)
        raise self.error(f"this kind of expression ({type(node).__name__}) is not supported")

    def _pointed_type(self, node: Ast) -> CType:
        ctype = _decayed(self.type_of(node))
        if not isinstance(ctype, PointerType):
            raise self.error("only an array or a pointer can be indexed or dereferenced")
        return ctype.target

    def _unary_type(self, node: Ast) -> CType:
        if node.op in ("sizeof", "_Alignof", "!"):
            return INT if node.op == "!" else UNSIGNED_LONG
        if node.op == "*":
            return self._pointed_type(node.expr)
        inner = self.type_of(node.expr)
        if node.op == "&":
            return PointerType(inner)
        return promoted(inner) if isinstance(inner, IntType) and node.op not in STEPS else inner

    def _combined_type(self, left: Ast, right: Ast, op: str) -> CType:
        a, b = _decayed(self.type_of(left)), _decayed(self.type_of(right))
        if isinstance(a, IntType) and isinstance(b, IntType):
            return promoted(a) if op in ("<<", ">>") else common_type(a, b)
        if op == "-" and isinstance(b, PointerType):
            return LONG
        return b if isinstance(a, IntType) else a
