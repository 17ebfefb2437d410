"""Words the results of a search in words, for the terminal and for agents."""

from kb.report import wording
from kb.report.schema import MatchReport, Report

_NEAREST = 3


def facts_of(match: MatchReport) -> str:
    """Returns a result's line of facts, such as "Closed; fixed in 3.5.2; has a workaround"."""
    preview = match.preview
    facts = (
        wording.status(match.bug),
        f"fixed in {', '.join(preview.fixed_in)}" if preview and preview.fixed_in else "",
        "has a workaround" if preview and preview.has_workaround else "",
    )
    return "; ".join(filter(None, facts))


def snippet_of(match: MatchReport) -> str:
    return match.preview.snippet if match.preview else ""


def nearest(report: Report) -> list[MatchReport]:
    """Returns the bugs that share words with a report's only failure, if no bug is even similar to it."""
    is_open = report.unexplained and report.verdict == "none" and report.has_one_cause
    return report.weak[:_NEAREST] if is_open else []
