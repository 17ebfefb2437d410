from kb.versions.branch_tracks import tracks_of
from kb.versions.evidence import Evidence


def drawn(**versions):
    evidence = Evidence(**{field: frozenset(texts.split()) for field, texts in versions.items()})
    return {
        name: [f"{verdict.label} {start}".strip() for start, verdict in stretches]
        for name, stretches in tracks_of(evidence)
    }


def test_branch_by_branch():
    assert drawn(affects="4.9", targets="4.11.0", errata="4.11.1") == {
        "4.9": ["affected"],
        "4.10": ["probably affected"],
        "4.11": ["probably affected before 4.11.1", "fixed from 4.11.1"],
        "After 4.11": ["unknown"],
    }


def test_a_regression_in_the_middle_of_a_branch():
    assert drawn(affects="2.7.1 2.7.2", fixed_in="2.7.4 3.0.0") == {
        "2.7": ["unknown before 2.7.1", "affected from 2.7.1", "fixed from 2.7.4"],
        "After 2.7": ["probably affected"],
        "3.0": ["probably affected before 3.0.0", "fixed from 3.0.0"],
        "After 3.0": ["probably fixed"],
    }


def test_a_stream_has_a_track_of_its_own():
    seen, verified = "4.11.0-0.nightly-2022-04-24-085400", "4.11.0-0.nightly-2022-05-25-193227"
    assert drawn(affects=seen, passed=verified)["4.11 nightly"] == [
        f"affected on {seen}",
        "probably affected after it",
        f"fixed from {verified}",
    ]


def test_nothing_to_draw():
    assert drawn(fixed_in="trunk") == {}
