from dse.csource.pragmas import find_pragmas, without_pragmas

TEXT = """// #pragma HLS INLINE
const char *s = "#pragma HLS INLINE";
  #  pragma hls array_partition variable = cyclic type=Block \\
        factor=N * 2 /* Why. */
#pragma GCC unroll 2
#pragma HLS INLINE off // Kept apart.
"""


def test_a_pragma_is_read_in_any_spelling_and_only_from_code():
    split, inline = find_pragmas(TEXT)
    assert (split.name, split.values) == (
        "ARRAY_PARTITION",
        {"variable": "cyclic", "type": "Block", "factor": "N * 2"},
    )
    assert split.words & {"cyclic", "block"} == {"block"}
    assert TEXT[inline.start : inline.end] == "#pragma HLS INLINE off"


def test_a_blanked_pragma_moves_nothing():
    assert without_pragmas(TEXT, "INLINE") == TEXT.replace("#pragma HLS INLINE off", " " * 22)
