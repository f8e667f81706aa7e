"""C without NIST's API, through the command."""

import pytest
import yaml

import dse
from dse.config import load_config
from dse.csource.tidy import tidy
from dse.designs import render
from dse.verify import run_gate
from tests.importing.test_forms import FOLDER, matches_snapshot

FILTER = """#include <stdint.h>
typedef struct { int16_t c[32]; } poly;

static void spread(uint8_t *room, const int16_t *in)
{
    int16_t *words = (int16_t *)room;
    for (int i = 0; i < 32; i++) words[31 - i] = in[i];
}

static void gather(poly *out, uint8_t *room, int n)
{
    for (int i = 0; i < 32; i++) out->c[i] = 0;
    for (int i = 0; i < n; i++) out->c[i] += ((int16_t *)room)[i] / 2;
}

static void Filter(poly *Out, const int16_t *in, uint32_t *count, int n)
{
    uint8_t room[64];
    spread(room, in);
    gather(Out, room, n);
    ++*count;
}

int main(void) { return 0; }
"""
GOOD = ("--top", "Filter", "--size", "in=32", "--range", "n=0:32")


@pytest.fixture
def source(lab):
    (lab.folder / "filter.c").write_text(FILTER.replace("\n", "\r\n"), encoding="utf-8-sig")


def test_a_static_function_becomes_a_design_that_sweeps(lab, source):
    result = lab("import", "filter.c", *GOOD, "--out", "mine", "--explain", "filter.c:13")
    assert result.status == 0, result
    assert (
        "pqc-dse sweep ./mine" in result.out
        and "trips of the loop at filter.c:13 depend on data" in result.out
    )
    manifest = yaml.safe_load((lab.folder / "mine" / "design.yaml").read_text())
    assert manifest["operations"]["filter"]["arguments"] == {
        "out": {"type": "int16_t", "length": 32, "direction": "out"},
        "in": {"type": "int16_t", "length": 32},
        "count": {"type": "uint32_t", "length": 1, "direction": "inout"},
        "n": {"type": "int32_t", "range": [0, 32]},
    }
    config = load_config(lab.folder / "mine")
    retyped = config.variant("filter", values={"filter_room_words": True})
    assert run_gate(config.kernel(retyped)).ok
    matches_snapshot(FOLDER / "retyping.txt", tidy(*render(config.instance, retyped).sources.values()))
    row = dse.run(lab.folder / "mine", variant="suggested", backend="builtin")
    assert row["status"] == "ok" and "reads its output" not in str(row["warnings"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["filter.c"], "Name each function to import with --top"),
        (["absent.c", *GOOD], "there is no file or folder absent.c"),
        (["tiny", *GOOD], "tiny holds no .c file"),
        (["filter.c", "--top", "filter"], "there is no function 'filter'"),
        (["filter.c", *GOOD, "--size", "inn=3"], "unknown argument 'inn'. The nearest is 'in'"),
        (["filter.c", *GOOD, "--range", "in=0:40000"], "0 to 40000 is not a range within int16_t"),
        (["filter.c", *GOOD, "--range", "in=5"], "write ARGUMENT=LOW:HIGH"),
        (["filter.c", *GOOD, "--operation", "enc"], "unknown operation 'enc'"),
        (["filter.c", *GOOD[:2], "--size", "in=99999999999"], "the limit is 1 MB"),
        (["filter.c", *GOOD[:4]], "--range ARGUMENT=LOW:HIGH"),
    ],
)
def test_bad_input_names_its_remedy_and_writes_nothing(lab, source, words, message):
    result = lab("import", *words, "--out", "mine")
    assert result.status == 2 and message in result.err, result
    assert not (lab.folder / "mine").exists()


def test_awkward_files_import_and_a_licence_beside_them_stays_the_users(lab):
    mine = lab.folder / "mine"
    mine.mkdir()
    (mine / "LICENSE").write_text("Mine")
    (mine / "a.c").write_bytes(
        b"\xef\xbb\xbf/* caf\xe9 */\n/* tag */\nstatic const int len = 3;\nint g(int x) { return x * len; }\n"
    )
    (mine / "b.c").write_text(
        "struct buffer { int len; };\nstatic const int len = 5;\n"
        "static int h(int x) { return x + len; } int g(int);\n"
        "int f(unsigned char x) { struct buffer b = {x}; return g(h(b.len)); }\n"
    )
    (lab.folder / "other.c").write_text("int f(unsigned char x) { return x; }")
    for source in ("mine", "other.c"):
        result = lab("import", source, "--top", "f", "--out", "mine")
        assert result.status == 0, result
    assert (mine / "LICENSE").read_text() == "Mine"


def test_state_between_calls_is_named_as_the_cause(lab):
    (lab.folder / "s.c").write_text("static unsigned sum; unsigned f(unsigned char x) { return sum += x; }")
    result = lab("import", "s.c", "--top", "f", "--out", "mine")
    assert result.status == 2 and "keeps state in a global or static variable" in result.err
