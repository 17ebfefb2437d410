import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.versions import parse
from kb.versions.branch_tracks import tracks_of
from kb.versions.evidence import Evidence
from kb.versions.ranges import parse_ranges, with_ranges_whole
from kb.versions.rules.any_version import judge


def evidence(**versions):
    return Evidence(**{field: frozenset(texts.split(" ; ")) for field, texts in versions.items()})


def affected(text):
    probes = ["5.3.9", "5.4.0", "5.9.2", "6.0.0", "6.0.1", "6.1.0"]
    return " ".join(each for each in probes if judge(evidence(affects=text), each).label == "affected")


@pytest.mark.parametrize(
    ("spellings", "versions"),
    [
        (
            [
                ">=5.4,<6.0.1",
                ">= 5.4.0, < 6.0.1",
                ">=5.4 <6.0.1",
                "<6.0.1, >=5.4",
                "[5.4,6.0.1)",
                "≥5.4 and <6.0.1",
            ],
            "5.4.0 5.9.2 6.0.0",
        ),
        (["vers:npm/>=5.4.0|<6.0.1", "5.4 before 6.0.1", ">=5.4 ; <6.0.1"], "5.4.0 5.9.2 6.0.0"),
        (
            [
                "5.4 - 6.0",
                "5.4 to 6.0.1",
                "5.4..6.0",
                "from 5.4 through 6.0.1",
                "[5.4,6.0.1]",
                "between 5.4 and 6.0",
            ],
            "5.4.0 5.9.2 6.0.0 6.0.1",
        ),
        ([">=5.4", "5.4+", "5.4 and later", "since 5.4", "[5.4,)"], "5.4.0 5.9.2 6.0.0 6.0.1 6.1.0"),
        (["<6.0", "<6", "before 6.0.0", "(,6.0)", "<=5.x", "<=5"], "5.3.9 5.4.0 5.9.2"),
        ([">5.4.0,<6.0.0", "(5.4.0,6.0.0)"], "5.9.2"),
        ([">=5.4,<5.5 || >=6.0,<6.0.1", "[5.4,5.5),[6.0,6.0.1)"], "5.4.0 6.0.0"),
        (["!5.4", "not 5.4", "<banana", "<>"], ""),
    ],
)
def test_spellings(spellings, versions):
    assert {text: affected(text) for text in spellings} == dict.fromkeys(spellings, versions)


RANGE = {"affects": ">=5.4,<6.0.1"}


@pytest.mark.parametrize(
    ("record", "asked", "label", "fixed_in"),
    [
        (RANGE, "5.4.1", "affected", "6.0.1"),
        (RANGE, "5.9", "affected", "6.0.1"),
        (RANGE, "6.0.1", "not affected", None),
        (RANGE, "7.2.0", "not affected", None),
        (RANGE, "5.3.0", "not affected", None),
        (RANGE, "6.0", "unknown", "6.0.1"),
        (RANGE, "5.5.1-vendor2", "probably affected", "6.0.1"),
        (RANGE | {"fixed_in": "6.0.1"}, "6.0.2", "fixed", "6.0.1"),
        (RANGE | {"fixed_in": "5.4.9"}, "5.4.9", "fixed", "5.4.9"),
        (RANGE | {"fixed_in": "5.4.9"}, "5.5.0", "affected", "6.0.1"),
        (RANGE | {"errata": "6.0.3"}, "6.0.1", "probably affected", "6.0.3"),
        (RANGE | {"failed": "6.0.2"}, "6.0.3", "affected", None),
        (RANGE | {"not_affected": "5.6"}, "5.6.1", "not affected", None),
        ({"affects": "<=6.0.4"}, "6.0.5", "affected", None),
        ({"affects": ">=5.4"}, "5.3.0", "probably not affected", None),
        ({"affects": ">=5.4", "fixed_in": "6.0.0"}, "6.1.0", "probably fixed", "6.0.0"),
        ({"affects": "5.4.0", "fixed_in": ">=5.4.3"}, "5.4.4", "fixed", "5.4.3"),
        ({"affects": "5.4.0", "not_affected": "<5.0"}, "4.2.0", "not affected", None),
        ({"affects": "<2.36-9+deb12u7"}, "2.36-9+deb12u4", "affected", "2.36-9+deb12u7"),
        ({"affects": "<2.36-9+deb12u7"}, "2.36-9+deb12u10", "not affected", None),
        ({"affects": "<2.36-9+deb12u7"}, "2.40-1+deb13u1", "unknown", None),
    ],
)
def test_verdict(record, asked, label, fixed_in):
    verdict = judge(evidence(**record), asked)
    assert (verdict.label, verdict.fixed_in) == (label, fixed_in), verdict.reason


def test_the_picture_shows_a_range():
    drawn = {
        name: [f"{each.label} {start}".strip() for start, each in parts]
        for name, parts in tracks_of(evidence(**RANGE))
    }
    assert drawn == {
        "Before 5.4": ["not affected"],
        "5.4": ["affected"],
        "After 5.4": ["affected"],
        "6.0": ["affected before 6.0.1", "not affected from 6.0.1"],
        "After 6.0": ["not affected"],
    }


def test_a_list_that_was_split_at_every_comma_is_mended():
    items = ["5.1", ">=5.4", "<6.0.1", "[7.0", "7.2)", "<2", ">=8", "8.1"]
    assert with_ranges_whole(items) == ["5.1", ">=5.4,<6.0.1", "[7.0,7.2)", "<2", ">=8", "8.1"]


@given(st.lists(st.text("0125..<>=[](),| x-+", max_size=16) | st.text(), max_size=3))
def test_any_text_gives_ranges_that_hold_something_or_none(texts):
    assert all(each.start_key <= each.end_key for each in parse_ranges(texts, ""))


@pytest.mark.parametrize(
    ("written", "inside", "outside"),
    [
        ("^1.2.3", "1.2.3 1.9.9", "1.2.2 2.0.0"),
        ("^0.2.3", "0.2.3 0.2.9", "0.2.2 0.3.0"),
        ("~1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0"),
        ("~> 1.2", "1.2.0 1.9.9", "1.1.9 2.0.0"),
        ("~=1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0"),
        ("^1.2.0 || ^3.0.0", "1.5.0 3.1.0", "2.0.0 4.0.0"),
        (">=1.0.0,!=1.5.0,<2.0.0", "1.4.9 1.5.1", "1.5.0 2.0.0"),
    ],
)
def test_the_shorthands_of_package_managers(written, inside, outside):
    ranges = parse_ranges([written], "")
    held = [text for text in f"{inside} {outside}".split() if any(each.holds(parse(text)) for each in ranges)]
    assert held == inside.split()
    evidence = Evidence(affects=frozenset([written]))
    assert {judge(evidence, text).label for text in held} == {"affected"}
    assert "affected" not in {judge(evidence, text).label for text in outside.split()}
