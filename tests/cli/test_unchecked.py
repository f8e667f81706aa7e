"""`verify` never passes a design whose claims it could not check."""

import json
import subprocess
import sys

import pytest

MANIFEST = """format: 1
operations:
  f:
    constant_time: {constant_time}
    arguments: {{r: {{length: 4, direction: out}}, s: {{length: 4, secret: true}}}}
"""
TEMPLATE = """#include <stdint.h>
{{ signature }} { for (int i = 0; i < 4; i++) r[i] = 0; if (s[0]) goto end; r[0] = 1; end: return 0; }
"""


@pytest.mark.parametrize(
    ("constant_time", "status", "exit_status"), [(True, "failed", 1), (False, "skipped", 0)]
)
def test_c_that_the_compiler_refuses(tmp_path, constant_time, status, exit_status):
    (tmp_path / "design.yaml").write_text(MANIFEST.format(constant_time=constant_time))
    (tmp_path / "main.c.j2").write_text(TEMPLATE)
    command = [sys.executable, "-m", "dse", "verify", tmp_path, "--backend", "builtin", "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == exit_status
    schedule = json.loads(result.stdout)[-1]
    assert schedule["status"] == status and "goto is not supported" in schedule["detail"]
