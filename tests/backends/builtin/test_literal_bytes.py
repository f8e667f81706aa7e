"""A literal holds the bytes of its file, as it does for gcc, whatever the file's encoding."""

import re

import pytest

from dse.cli import main

TOP = b"int top(void) { static const char s[] = TEXT; return 256 * sizeof s + (unsigned char)s[0]; }\n"


@pytest.mark.parametrize("in_header", [False, True])
@pytest.mark.parametrize(
    ("definition", "size", "first"),
    [
        (b'#define TEXT "\xe9a\xfc"\r\n', 4, 0xE9),
        (b'/* caf\xe9 */\n#define TEXT "\xc3\xa9a"\n', 4, 0xC3),
        (b"\xef\xbb\xbf/* caf\xe9 */\n#define TEXT {'\xe9'}\n", 1, 0xE9),
    ],
)
def test_bytes_that_are_not_utf8_stay(tmp_path, definition, size, first, in_header):
    (tmp_path / "text.h").write_bytes(definition)
    (tmp_path / "top.c").write_bytes((b'#include "text.h"\n' if in_header else definition) + TOP)
    with pytest.raises(SystemExit, match="0"):
        main(["hls", str(tmp_path / "top.c"), "--top", "top", "--out", str(tmp_path / "out")])
    verilog = (tmp_path / "out/rtl/top.v").read_text()
    assert int(re.search(r"assign ap_return = 32'd(\d+);", verilog)[1]) == 256 * size + first
