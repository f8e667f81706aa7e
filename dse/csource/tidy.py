"""Indents rendered C by its braces, since includes and macros scatter a template's own indentation."""

from __future__ import annotations

import re

from dse.csource.lexer import masked

_INDENT = 4
_CASE_LABEL = re.compile(r"(case\b.*|default\s*):")


def _indented(text: str) -> list[str]:
    lines = []
    braces = parentheses = shift = 0
    in_statement = in_directive = in_comment = False
    for line, code in zip(text.split("\n"), masked(text).split("\n"), strict=True):
        content, code = line.strip(), code.strip()
        own_indent = len(line) - len(line.lstrip())
        if in_directive or code.startswith("#"):
            lines.append(line.rstrip() if in_directive else content)
            in_directive = code.endswith("\\")
            continue
        closes = code.startswith("}")
        if content and not in_comment and (not in_statement or closes or code == "{"):
            shift = _INDENT * (braces - (closes or bool(_CASE_LABEL.match(code)))) - own_indent
        # A continuation moves with the line that began it.
        indent = max(own_indent + shift, _INDENT * braces if in_statement and not closes else 0)
        lines.append(" " * indent + content if content else "")
        if "/*" in line or "*/" in line:
            in_comment = line.rfind("/*") > line.rfind("*/")
        if code:
            braces = max(0, braces + code.count("{") - code.count("}"))
            parentheses += code.count("(") - code.count(")")
            in_statement = parentheses > 0 or not code.endswith((";", "{", "}", ":", "},"))
    return lines


def tidy(text: str) -> str:
    text = "\n".join(_indented(text.expandtabs(_INDENT)))
    text = re.sub(r"\n{3,}", "\n\n", text)
    text = re.sub(r"\{\n\n", "{\n", text)
    return re.sub(r"\n\n( *\})", r"\n\1", text).strip("\n") + "\n"
