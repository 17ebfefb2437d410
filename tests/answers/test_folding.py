from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from kb.answers.clipping import LINE_LENGTH, clipped_line
from kb.answers.folded_log import fold_log
from kb.report.schema import FailureReport


def folded(length, *places):
    failures = [FailureReport("none", place, "", "", "", 1, False, False, []) for place in places]
    return fold_log(
        [f"line {number}" for number in range(1, length + 1)],
        SimpleNamespace(failures=failures, is_lookup=False),
    )


def test_a_failure_is_open_with_its_context_and_the_rest_is_folded():
    assert [(each.state, each.length, each.mark) for each in folded(100, (50, 52))] == [
        ("folded", 47, ""),
        ("open", 2, ""),
        ("open", 3, "none"),
        ("open", 2, ""),
        ("folded", 46, ""),
    ]


@given(st.integers(1, 20_000), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 500)), max_size=100))
def test_every_line_is_accounted_for_and_few_are_sent(length, failures):
    places = [(first := max(int(at * length), 1), min(first + extent, length)) for at, extent in failures]
    position, opened, sent = 1, set(), 0
    for stretch in folded(length, *places):
        if stretch.state != "omitted":
            assert [line.number for line in stretch.lines] == list(range(position, position + stretch.length))
            assert all(line.text == f"line {line.number}" for line in stretch.lines)
        opened |= {line.number for line in stretch.lines if stretch.mark}
        position += stretch.length
        sent += len(stretch.lines)
    assert position == length + 1
    assert opened >= {first for first, _ in places}
    assert sent < 2000


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_a_clipped_line_keeps_its_match(before, after):
    line = clipped_line(1, "a" * before + "MATCH" + "b" * after, ((before, before + 5),))
    assert [line.text[start:end] for start, end in line.spans] == ["MATCH"]
    assert len(line.text) <= LINE_LENGTH + 1
