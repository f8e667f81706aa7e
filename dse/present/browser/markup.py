"""The HTML templates and the scripts in `assets`."""

from __future__ import annotations

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ASSETS = Path(__file__).with_name("assets")
_PARTS = (
    *("text", "tables", "limits", "fronts", "answer", "scene", "axes", "labels", "traces", "plot"),
    *("controls", "list", "diff", "timeline", "details", "panel", "browser"),
)
_HOSTS = {"page": ("address", "overview", "page"), "widget": ("widget",)}
_TEMPLATES = Environment(
    loader=FileSystemLoader(_ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, /, **values: object) -> str:
    """Every value is escaped."""
    return _TEMPLATES.get_template(f"{template}.j2").render(values)


def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def script(host: str) -> str:
    """The browser's parts, and those that join it to its host: the `page` or the `widget`."""
    return "\n".join(asset(f"scripts/{name}.js") for name in (*_PARTS, *_HOSTS[host]))


def plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())
