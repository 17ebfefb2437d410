"""Filters for showing a report."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from kb.models.verification import QaState
from kb.report import wording
from kb.report.grouping import foremost
from kb.report.schema import FailureReport, Line
from kb.report.shortening import shortened
from kb.templatetags.search import highlighted

register = template.Library()
register.filter("failure_place", wording.place)
register.filter("failure_label", wording.label)
register.filter("failure_hint", wording.hint)
register.filter("failure_anchor", wording.anchor)
register.filter("foremost", foremost)
register.filter("shortened", shortened)
register.filter("likelihood", wording.likelihood)
register.filter("bug_status", wording.status)

_TONES = {
    "known": "good",
    "similar": "warn",
    "none": "bad",
    "affected": "bad",
    "fixed": "good",
    "not_affected": "good",
}


@register.filter
def tone(verdict: str) -> str:
    """Returns the CSS class that colours a match's or a version's verdict."""
    return _TONES.get(verdict, "neutral")


@register.filter
def failure_tone(failure: FailureReport) -> str:
    is_minor = failure.set_aside or (failure.is_consequence and failure.verdict != "known")
    return "neutral" if is_minor else tone(failure.verdict)


@register.filter
def with_was_described(failures: Iterable[FailureReport]) -> list[tuple[FailureReport, bool]]:
    """Pairs each failure with whether all its known bugs have been described for an earlier one."""
    told: set[int] = set()
    return [
        (failure, {wording.was_described(match, told) for match in failure.leading} == {True})
        for failure in failures
    ]


@register.filter
def qa_label(state: str) -> str:
    return str(QaState(state).label)


@register.filter
def log_lines(lines: Iterable[Line]) -> SafeString:
    """Renders the rows of a `.log` block, with what matched highlighted."""
    row = '<div data-line="{}"><span>{}</span></div>'
    return format_html_join("", row, ((line.number, highlighted(line.text, line.spans)) for line in lines))
