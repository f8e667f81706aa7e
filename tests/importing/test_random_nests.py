from dse.importing.transformations import fission, fusion, interchange
from tests.importing.random_nests import compare


def test_every_legal_form_computes_what_its_nest_did():
    wrong, legal, refused = compare(range(70))
    assert not wrong, wrong[0]
    for form in ("fixed_count", "parity_banks", "window", "interchange", "fission", "fusion"):
        assert legal[form] >= 2 and refused[form] >= 2, form


def test_the_nests_would_show_a_missing_check(monkeypatch):
    for module in (fission, fusion, interchange):
        monkeypatch.setattr(module, "check_order", lambda *_: None)
    wrong = "".join(compare(range(20))[0])
    assert all(f"_{form}_" in wrong for form in ("fission", "fusion", "interchange"))
