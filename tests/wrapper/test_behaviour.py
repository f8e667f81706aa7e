import re
from dataclasses import replace

import pytest

from tests.support.doubles.kernels import job
from tests.wrapper.behaviour import *  # noqa: F403
from tests.wrapper.behaviour import Core
from tests.wrapper.toy import response, toy


def as_vitis_names_them(rtl):
    """Port 0 reads and port 1 writes, and a reserved name gets _r."""
    top = rtl.modules[rtl.top]
    text = re.sub(
        r"(?<![.\w])((?:data|key)_(?:address|ce|we|d|q))([01])\b", lambda m: m[1] + "10"[int(m[2])], top.text
    )
    text = re.sub(r"(?<![.\w])length\b", "length_r", text)
    assert "data_q0" in text and "length_r" in text
    return replace(rtl, modules=rtl.modules | {rtl.top: replace(top, text=text)})


@pytest.fixture(scope="module", params=[2, 8])
def core(request, tmp_path_factory):
    edits = {"edit": as_vitis_names_them} if request.param == 2 else {}
    folder = tmp_path_factory.mktemp("host")
    made = Core(job(toy(request.param)), folder, 100_000, cuts=2, wipes_itself=False, **edits)
    made.mu = lambda sk, message: response("mu_to_sign", message, sk)
    return made
