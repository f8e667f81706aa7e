"""The one page that describes an exported core. Each figure on it was measured for this very C."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from markupsafe import escape

from dse.deliver.handover.product import MESSAGE, SUPPORT, Product
from dse.deliver.handover.timing import LONG_MESSAGE_BYTES, Timings
from dse.measurements import StageResult
from dse.parts import Part
from dse.present.numbers import readable, rounded_text
from dse.registers import REGISTERS
from dse.results.metrics import borrows_delays, resource_headers
from dse.service import Command, Status
from dse.system.templating import template
from dse.wrapper import Port, signature, wrapper_name, wrapper_ports

DATASHEET = "datasheet.html"
_BUSES = {
    "s_axil": "AXI4-Lite slave, for the registers",
    "s_axis": "AXI4-Stream slave, for requests",
    "m_axis": "AXI4-Stream master, for responses",
}


class Measured(NamedTuple):
    backend: str
    result: StageResult


def _ports(ports: Iterable[Port]) -> list[tuple[str, str, str]]:
    """A row for each bus or lone port: its name, its signals or its direction, and what it is."""
    rows = []
    for name, group in groupby(ports, lambda port: "_".join(port.name.split("_")[:2])):
        members = list(group)
        if name in _BUSES:
            signals = (
                each.name.removeprefix(f"{name}_") + f"[{each.width - 1}:0]" * (each.width > 1)
                for each in members
            )
            rows.append((f"{name}_*", " ".join(signals), _BUSES[name] + "."))
        else:
            rows += [(each.name, each.direction, each.description) for each in members]
    return rows


def datasheet(
    product: Product,
    part: Part,
    measured: Iterable[Measured],
    timings: Timings | None,
    description: Mapping[str, object],
) -> str:
    """`description` is that of variant.json. The first of `measured` is the export's own."""
    levels = product.service.levels

    def fields(command: Command, is_request: bool) -> str:
        sizes = [each.request(command) if is_request else each.response(command) for each in levels]
        named = (f"{name} {'/'.join(dict.fromkeys(str(each[name]) for each in sizes))}" for name in sizes[0])
        return ", ".join([*named, *[MESSAGE] * (is_request and command.streams)])

    page = template(SUPPORT / "datasheet.html.j2", lstrip_blocks=True, text=escape)
    return page.render(
        description,
        product=product,
        service=product.service,
        kernel=product.kernel,
        module=wrapper_name(product.kernel),
        id=signature(product.kernel),
        ports=_ports(wrapper_ports(product.kernel)),
        registers=REGISTERS,
        statuses=list(Status),
        fields=fields,
        timings=timings,
        long_message_bytes=LONG_MESSAGE_BYTES,
        measured=[(*each, borrows_delays(each.backend, each.result.stage, part.name)) for each in measured],
        resources=resource_headers(part.name),
        device=part,
        readable=readable,
        rounded=rounded_text,
    )
