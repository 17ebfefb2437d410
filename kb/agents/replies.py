"""What each tool says. It is the API's answer, less all that an agent need not act on."""

from collections.abc import Iterator

from kb.agents.briefs import Part, Quote, brief
from kb.answers.version_advice import VersionAdvice
from kb.records import Record
from kb.report import wording
from kb.report.grouping import by_importance, foremost
from kb.report.previews import Preview
from kb.report.schema import BugSummary, FailureReport, MatchReport, Report
from kb.report.shortening import cut
from kb.report.word_results import nearest

# In characters.
_FIRST_FAILURE, _FURTHER_FAILURE = 1900, 800
_RESULT, _BUG, _VERDICT = 450, 8000, 1500
_HEADLINE = 200

_FAILURES = 8
_LOOK_ALIKES = 2
_SYMPTOMS = 3
_LAST_COMMENTS = 2


def of_report(report: Report) -> str:
    if report.is_lookup:
        return of_results(report)
    standing, consequences, set_aside = by_importance(report)
    shown, further = foremost(standing, _FAILURES)
    parts: list[Part] = [f"{report.summary}.", wording.judged_for(report), *wording.caveats(report)]
    told: set[int] = set()
    for failure in shown:
        parts += _failure(failure, told)
    if not report.failures:
        parts += [part for match in report.leading[:1] for part in _match(match, told)]
    near = "\n".join(f"{each.bug.external_id}: {cut(each.bug.title, _HEADLINE)}" for each in nearest(report))
    parts.append(Quote("Bugs that only share some words", near))
    left_out = {
        "further failures": further,
        "consequences": consequences,
        "errors that the job survived": set_aside,
    }
    if counts := ", ".join(f"{name} ({len(each):,})" for name, each in left_out.items() if each):
        parts.append(f"Not shown: {counts}.")
    return brief(parts, _FIRST_FAILURE + _FURTHER_FAILURE * len(shown[1:]))


def _failure(failure: FailureReport, told: set[int]) -> Iterator[Part]:
    yield f"## {wording.label(failure)}: {wording.place(failure)}"
    yield Quote("Log", cut(failure.headline, _HEADLINE))
    yield wording.hint(failure)
    if failure.verdict == "known":
        yield from _match(failure.leading[0], told)
        if others := ", ".join(match.bug.external_id for match in failure.leading[1:]):
            yield f"It also matches: {others}."
    else:
        for match in failure.leading[:_LOOK_ALIKES]:
            yield from _match(match, told)


def _match(match: MatchReport, told: set[int]) -> Iterator[Part]:
    if match.confidence != "known":
        yield from _heading(match.bug, "It may be another bug than the similar bug")
        yield Quote("Why", match.explanation)
        yield Quote("Differs", "; ".join(map(wording.contrast, match.differences)))
        return
    yield from _heading(match.bug)
    if wording.was_described(match, told):
        return
    if verdict := match.version_verdict:
        yield "Possible regression." * match.possible_regression
        yield f"Version {verdict.version}: {verdict.label}. {verdict.reason} {match.advice}"
    yield Quote("Platform", match.platform_note)
    yield from _record(match.bug)


def _heading(bug: BugSummary, name: str = "Bug") -> Iterator[Part]:
    warning = " (restricted: keep it out of anything public)" * bug.restricted
    yield f"{name} {bug.external_id}{warning} {wording.address(bug)}"
    yield Quote("Title", bug.title)


def _record(bug: BugSummary) -> Iterator[Part]:
    yield Quote("", _standing(bug))
    yield from (Quote(name, text) for name, text in wording.remedies(bug))
    yield Quote("", "\n".join(f"{kind}: {url or name}" for kind, name, url in wording.references(bug)))


def _standing(bug: BugSummary, preview: Preview | None = None) -> str:
    """Returns a line with a bug's product, status and versions, from its details or a search's preview."""
    versions = bug.details or preview
    fixed = ", ".join(versions.fixed_in) if versions else ""
    seen = ", ".join(bug.details.affects) if bug.details else ""
    facts = [bug.product, wording.status(bug), fixed and f"fixed in {fixed}", seen and f"seen in {seen}"]
    return "; ".join(filter(None, facts))


def of_results(report: Report) -> str:
    if not report.matches:
        return "No bug found. Try other words, or give the error itself to match_error."
    parts: list[Part] = [*report.notices, "These fit best. Read one with get_bug before you rely on it."]
    for match in report.matches:
        parts += [*_heading(match.bug), Quote("", _standing(match.bug, match.preview))]
        if match.preview:
            parts.append(Quote(match.preview.place.capitalize(), " ".join(match.preview.snippet.split())))
    return brief(parts, _RESULT * (len(report.matches) + 1))


def of_bug(bug: BugSummary, record: Record, originals: list[str]) -> str:
    symptoms = [each.text for each in record.symptoms if not each.suggested]
    parts: list[Part] = [
        *_heading(bug),
        Quote("Duplicate of", ", ".join(originals)),
        Quote("Platforms", ", ".join(record.platforms)),
        *_record(bug),
        Quote("Cause", record.cause),
        *(Quote("Symptom", text) for text in symptoms[:_SYMPTOMS]),
        Quote("Report", record.body),
        *(Quote(f"Comment {each.key}", each.body) for each in record.comments[-_LAST_COMMENTS:]),
    ]
    return brief(parts, _BUG)


def of_version(bug: BugSummary, version: str, checked: VersionAdvice) -> str:
    verdict = checked.verdict
    parts: list[Part] = [
        f"Version {version}: {verdict.label}. {verdict.reason} {checked.advice}" if verdict else "",
        Quote("Platform", checked.platform_note),
        *_heading(bug),
        Quote("", _standing(bug)),
    ]
    return brief(parts, _VERDICT)
