"""What the page makes of a report, whatever the matcher put into it."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from kb import starter
from kb.answers.folded_log import FoldedPart
from kb.answers.log_map import log_map_of, with_failures
from kb.report.grouping import by_importance
from kb.report.markdown import as_markdown
from kb.report.schema import FailureReport, Line, Report, SetupReport, UnreadFile
from kb.report.shortening import shortened


def failure(first, last=None, **fields):
    stated = {"verdict": "none", "headline": f"error {first}", "excerpt": f"error {first}", "repeats": 1}
    flags = {"is_consequence": False, "needs_more_log": False}
    return FailureReport(
        lines=(first, last or first), fingerprint=f"f{first}", matches=[], **stated | flags | fields
    )


def report(*failures, **fields):
    setup = SetupReport("", "", "", [], [])
    return Report("none", "Summary", [], list(failures), 0, 0, False, False, setup, **fields)


def page_of(answer, rf):
    context = {"report": answer, "failures": by_importance(answer), "in_log": set()}
    return BeautifulSoup(render_to_string("match/answer.html", context, rf.get("/")), "html.parser")


def test_causes_stand_open_and_the_rest_is_folded_below(rf):
    survived = failure(1, set_aside="its step passed", step="Fetch <b>", file="ci/1_build.txt")
    page = page_of(report(failure(9), survived, failure(20, is_consequence=True), failure(12)), rf)
    assert [each.text for each in page.select(".findings > .failure h3")] == ["error 9", "error 12"]
    assert ["Likely cause" in each.text for each in page.select(".failure")] == [True, False, False, False]
    following, aside = page.select(".findings > details:not([open])")
    assert "error 20" in following.text
    assert all(part in aside.text for part in ("Its step passed.", "Fetch <b>", "ci/1_build.txt, line 1"))


def test_of_very_many_failures_the_likeliest_and_the_known_stand_open(rf):
    failures = [failure(line, verdict="known" if line == 80 else "none") for line in range(1, 101)]
    page = page_of(report(*failures), rf)
    assert [each.text for each in page.select(".findings > .failure h3")] == [
        f"error {line}" for line in (*range(1, 12), 80)
    ]
    assert "88 more failures" in page.select_one(".findings > details").text


@given(st.integers(0, 80), st.integers(0, 80), st.sampled_from(["", "E/Runtime( 38): "]))
def test_a_shortened_traceback_keeps_its_first_and_its_innermost_exception(before, after, prefix):
    frame = "\tat org.example.Step.run(Step.java:4)"
    first, inner = "IllegalStateException: cannot start", "Caused by: IOException: no teapot"
    excerpt = "\n".join(prefix + line for line in [first, *[frame] * before, inner, *[frame] * after, "Done"])
    lines = shortened(failure(1, excerpt=excerpt, headline=first), 10).splitlines()
    assert {prefix + first, prefix + inner} <= set(lines)
    assert len(lines) <= 13


def test_an_exception_that_the_excerpt_lost_is_put_back():
    cut_short = failure(1, excerpt='Traceback:\n  File "a.py", line 1', headline="KeyError: 'teapot'")
    assert shortened(cut_short, 10).endswith("KeyError: 'teapot'")


def test_a_failure_of_a_file_that_is_not_shown_brings_its_own_lines(rf):
    page = page_of(report(failure(3, 4, file="pod.log", excerpt="error 3\n  at <main>")), rf)
    assert page.select_one(".failure pre").text == "error 3\n  at <main>"


def test_consequences_stand_open_where_nothing_else_does(rf):
    page = page_of(report(failure(3, is_consequence=True)), rf)
    assert [each.text for each in page.select(".findings > .failure h3")] == ["error 3"]


def test_what_was_not_read_is_named_on_the_page_and_in_the_copy(rf):
    answer = report(unread=[UnreadFile("a.7z", "It is encrypted.")], notices=["Some bytes were not UTF-8."])
    for text in (page_of(answer, rf).select_one(".findings").text, as_markdown(answer)):
        assert all(part in text for part in ("a.7z", "It is encrypted.", "not UTF-8"))


def test_a_match_says_why_and_never_claims_certainty(db, client, rf):
    starter.load()
    (known, *_) = client.get("/?example=known").context["report"].matches
    explained = replace(known, probability=0.9996, explanation="Both name aws_route_table.")
    page = page_of(report(replace(failure(1), verdict="known", matches=[explained])), rf)
    assert page.select_one(".explanation").text == "Both name aws_route_table. (99% likely)"


def test_a_bug_that_explains_two_failures_is_described_once(db, client, rf):
    starter.load()
    (known, *_) = client.get("/?example=known").context["report"].matches
    page = page_of(report(*(replace(failure(n), verdict="known", matches=[known]) for n in (1, 9))), rf)
    assert len(page.select(".match")) == 1
    assert page.select(".failure")[1].select_one(".hint").text == f"As above: {known.bug.title}"


def test_the_map_keeps_each_file_apart_and_in_order():
    answer = report(failure(900, file="b"), failure(51, 100, file="a"), failure(1, file="b"))
    b, a = log_map_of(answer, {"a": 100, "b": 1000})
    assert [mark.failure.lines[0] for mark in b.marks] == [1, 900]
    assert [(a.name, mark.start, mark.width) for mark in a.marks] == [("a", 50, 50)]


def test_one_failure_in_a_short_paste_needs_no_map():
    assert log_map_of(report(failure(2)), {"": 5}) == []


@given(st.lists(st.integers(1, 10**7), min_size=3, max_size=3).map(sorted))
def test_every_mark_can_be_seen_and_lies_on_the_map(numbers):
    first, last, length = numbers
    (mark,) = log_map_of(report(failure(first, last)), {"": length + 60})[0].marks
    assert mark.width >= 1
    assert 0 <= mark.start <= mark.start + mark.width <= 100 + 1e-9


@pytest.mark.parametrize("starts", [(3, 5), (4, 6), ()])
def test_neighbouring_failures_each_get_their_own_part_of_the_log(starts):
    lines = [Line(number, "text") for number in range(3, 7)]
    parts = list(with_failures([FoldedPart("open", 4, lines, "none")], map(failure, starts)))
    assert [line for part, _ in parts for line in part.lines] == lines
    assert [(part.lines[0].number, each.lines[0]) for part, each in parts if each] == [(n, n) for n in starts]
