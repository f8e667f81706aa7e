"""The Python driver, which is one fixed file, and the descriptions that it reads."""

from __future__ import annotations

import json

from dse.deliver.board.hosted import driver_text
from dse.deliver.handover.product import DIGEST_BYTES, IDENTIFIERS, MESSAGE, SUPPORT, VARYING, Product
from dse.registers import REGISTERS
from dse.service import Level, Status
from dse.wrapper import signature, stream_bytes

_FORMAT = 1


def _json(**content: object) -> str:
    return json.dumps({"format": _FORMAT, **content}, indent=2) + "\n"


def _layout(product: Product, level: Level) -> dict[str, object]:
    commands = {
        name: {
            "code": each.code,
            "takes": level.request(each) | dict.fromkeys([MESSAGE] * each.streams),
            "draws": product.draws(level, each),
            "gives": level.response(each),
            "may_give_less": VARYING in each.gives,
            "needs": each.needs,
            "fills": each.fills,
        }
        for name, each in product.service.commands.items()
    }
    fields = {name for sizes in level.sizes.values() for name in sizes}
    sizes = {name: level.size(name) for name in ("pk", "sk", "ct", "ss", "sig") if name in fields}
    return {"param_set": level.param_set, "sizes": sizes, "pieces": level.pieces, "commands": commands}


def python_driver_files(product: Product) -> dict[str, str]:
    service = product.service
    has_context = "ctx" in service.measured_level.sizes.get("sign", ())
    description = _json(
        family=service.family,
        id=signature(product.kernel),
        beat_bytes=stream_bytes(product.kernel),
        registers={each.name: each.offset for each in REGISTERS},
        fields={field.name: [field.lowest, field.bits] for each in REGISTERS for field in each.fields},
        statuses={each.value: each.name for each in Status},
        prehashes={
            name: {"identifier": IDENTIFIERS[name].hex(), "bytes": size}
            for name, size in DIGEST_BYTES.items()
            if has_context
        },
        usual_level=service.measured_level.number,
        levels={each.number: _layout(product, each) for each in service.levels},
    )
    cases = [
        {
            "name": each.name,
            "code": each.code,
            "level": each.level,
            "request": each.packet.hex(),
            "status": Status(each.status).name,
            "response": None if each.response is None else each.response.hex(),
        }
        for each in product.known_answers
    ]
    return {
        "driver.py": driver_text(SUPPORT / "driver.py"),
        "core.json": description,
        "known_answers.json": _json(cases=cases),
    }
