"""What other pages show of CI runs."""

from datetime import date
from typing import Any, NamedTuple

from django import template

from kb.answers.folded_log import FoldedPart
from kb.models import Bug
from kb.report.schema import Report
from kb.runs import periods, regressions
from kb.runs.saved_answers import SavedAnswer
from kb.runs.sharing import Draft
from kb.runs.sightings import HitFrequency, statistics_of
from kb.search.matches import Answer
from kb.verification.confidence import percent

register = template.Library()

_HEIGHT = 100
_IN_QUEUE = 10


class Bar(NamedTuple):
    """One day of the chart.

    `reports_from` and `hits_from` are the distances of its two parts from the top.
    """

    day: date
    frequency: HitFrequency
    reports_from: float
    hits_from: float


@register.filter
def share(value: float | None) -> str:
    return "n/a" if value is None else percent(value)


@register.inclusion_tag("runs/_chart.html")
def sightings_chart(by_day: dict[date, HitFrequency]) -> dict[str, Any]:
    most = max(each.hits + each.reports for each in by_day.values())

    def top(count: int) -> float:
        return round(_HEIGHT * (1 - count / (most or 1)), 2)

    bars = [Bar(day, each, top(each.hits + each.reports), top(each.hits)) for day, each in by_day.items()]
    return {"bars": bars, "most": most, "first": min(by_day), "last": max(by_day)}


@register.inclusion_tag("runs/_bug_section.html", takes_context=True)
def bug_sightings(context: template.RequestContext, bug: Bug) -> dict[str, Any]:
    statistics = statistics_of(bug, context.request.user, periods.MONTH)
    return {"bug": bug, "statistics": statistics, "perms": context["perms"], "user": context.request.user}


@register.simple_tag(takes_context=True)
def open_regressions(
    context: template.RequestContext, bug: Bug | None = None
) -> list[regressions.RegressionSummary]:
    raised = regressions.open_regressions_for(context.request.user)
    return regressions.summaries(raised.filter(bug=bug) if bug else raised[:_IN_QUEUE], context.request.user)


@register.simple_tag
def to_share(
    answer: Answer, report: Report, paste: str, log: list[tuple[FoldedPart, object]]
) -> dict[str, str]:
    """Returns the hidden fields of the Share button: the paste or, for a log too long to keep, its answer."""
    names = {"product", "version", "platform"} - set(report.setup.read if paste else ())
    setup = {name: getattr(report.setup, name) for name in names}
    shown = (line for part, _ in log if part.state == "open" for line in part.lines)
    return Draft(paste, **setup, answer=None if paste else SavedAnswer.of(answer, shown)).fields


@register.filter
def pairs(by_name: dict[str, HitFrequency]) -> list[tuple[str, HitFrequency]]:
    """Returns a dictionary's items. In a template, `.items` would find a platform that is named "items"."""
    return list(by_name.items())
