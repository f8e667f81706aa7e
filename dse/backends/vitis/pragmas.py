"""The pragma spellings of Vitis HLS 2020.2, which drops a whole pragma for one key that it does not know."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dse.csource.pragmas import WrittenPragma, find_pragmas


@dataclass(frozen=True)
class _Form:
    keys: str = ""
    words: str = ""
    required: str = ""


_ARRAY = _Form("variable factor dim", "cyclic block complete", "variable")
_FORMS = {
    "allocation": _Form("instances limit", "function operation", "instances limit"),
    "array_partition": _ARRAY,
    "array_reshape": _ARRAY,
    "bind_op": _Form("variable op impl latency", required="variable op"),
    "bind_storage": _Form("variable type impl latency", required="variable type"),
    "dataflow": _Form(words="disable_start_propagation"),
    "dependence": _Form("variable distance", "inter intra raw war waw true false array pointer"),
    "inline": _Form(words="off recursive"),
    "interface": _Form(
        "port bundle depth offset latency storage_type register_mode name max_widen_bitwidth "
        "max_read_burst_length max_write_burst_length num_read_outstanding num_write_outstanding",
        "ap_memory bram ap_fifo ap_none ap_vld ap_ovld ap_ack ap_hs ap_stable axis s_axilite m_axi "
        "ap_ctrl_hs ap_ctrl_chain ap_ctrl_none register",
        "port",
    ),
    "loop_flatten": _Form(words="off"),
    "loop_merge": _Form(words="force"),
    "loop_tripcount": _Form("min max avg", required="max"),
    "pipeline": _Form("ii style", "off rewind"),
    "unroll": _Form("factor", "skip_exit_check"),
}


def _objection(form: _Form, pragma: WrittenPragma) -> str | None:
    options, values = list(pragma.options), pragma.values
    words = [key or text for key, value, text in options if value is None]
    unknown = [f"{key}=" for key in values if key not in form.keys.split()]
    unknown += [word for word in words if word not in form.words.split()]
    needed = form.required.split() + (["factor"] if {"cyclic", "block"} & set(words) else [])
    if unknown:
        return f"it does not know '{unknown[0]}'"
    if missing := [key for key in needed if key not in values]:
        return f"it needs '{missing[0]}='"
    if pragma.name == "ALLOCATION" and options[0].value is not None:
        return "'function' or 'operation' must come first"
    return "the multiplication is 'op=mul'" if values.get("op", "").lower() == "mult" else None


def unportable_pragmas(sources: Mapping[str, str], *, strict: bool = False) -> Iterator[str]:
    """A line for each pragma that 2020.2 would drop. With `strict`, also for a kind not listed here."""
    for file, text in sources.items():
        for pragma in find_pragmas(text):
            if form := _FORMS.get(pragma.name.lower()):
                objection = _objection(form, pragma)
            else:
                objection = "its spelling there is not known" if strict else None
            if objection:
                line = text.count("\n", 0, pragma.start) + 1
                yield f"Vitis HLS 2020.2 drops the {pragma.name} pragma at {file}:{line}: {objection}"
