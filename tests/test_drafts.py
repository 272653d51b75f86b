"""The YAML that `import dbt` and `suggest` write."""

from decimal import Decimal

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from sqlassay.drafts import Draft, DraftCheck, draft_paths
from sqlassay.faults import Faults, SourceFile
from sqlassay.read.yaml_tree import parse_yaml

AWKWARD = [
    *["NO", "no", "y", "On", "null", "~", "", "True", "010", "1e3", "0x1F", "1_000", "12:30", "2026-01-01", ".5", ".inf"],
    *["a\nb", "a\n", " a\n b", "a\n\n  b \n#c", "a\r\nb", "a\tb", " a", "a ", "a: b", "a #b", "a:", "a, b", "[a]", "{a}"],
    *["Joe's", '"A"', "'", "dir\\bin", "*a", "&a", "!a", "- a", "? a", "<<", "=", "é", "😀", "\x1b", "\x85", "\u2028", "\ufeff"],
]  # fmt: skip
texts = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.text("a1 :#'\n-")


@given(texts, st.lists(texts, min_size=1, max_size=40))
@example("x", AWKWARD)
def test_text_reads_back_as_it_was(text, listed):
    checks = [
        DraftCheck("not_null", {"columns": listed}, comment=text),
        DraftCheck("accepted_values", {"column": text, "values": listed}),
        DraftCheck("expression", {"sql": text, "description": listed[0]}),
    ]
    written, starts = Draft({"table": text}, checks, [text], [text]).render()
    wanted = {"table": text, "checks": [{"not_null": listed}, *({check.kind: check.options} for check in checks[1:])]}
    faults = Faults()
    document = parse_yaml(SourceFile("t.yml", written), faults)
    assert not faults.in_file_order()
    assert document.data == yaml.safe_load(written) == wanted
    assert [item.line for item in document.fields["checks"].items] == starts


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_on_a_line_of_its_own(text):
    written, _ = Draft({"table": "t"}, [DraftCheck("expression", {"sql": text})]).render()
    assert parse_yaml(SourceFile("t.yml", written), Faults()).data["checks"] == [{"expression": {"sql": text}}]


def test_numbers_stay_numbers():
    check = DraftCheck("accepted_values", {"column": "a", "values": [1, Decimal("1E+3"), Decimal("-0.50"), "1"]})
    assert "values: [1, 1000, -0.50, '1']" in Draft({"table": "t"}, [check]).render()[0]


def test_file_names_are_safe_and_apart():
    names = ["Orders", "orders", "../up", "a/b", "con", "..", "e\u0301" * 300]
    stems = ["Orders", "orders_2", "_up", "a_b", "_con", "_", "é" * 100]
    assert draft_paths(names) == [f"checks/{stem}.yml" for stem in stems]
