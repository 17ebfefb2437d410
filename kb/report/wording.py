"""The phrases that the page, the terminal and the Markdown copy share."""

from collections.abc import Iterator

from kb.report.schema import BugSummary, Contrast, FailureReport, MatchReport, Report

_UNREAD_NAMED = 10


def judged_for(report: Report) -> str:
    """Returns a sentence that names the version which the verdicts are for, or "" if there are none."""
    setup = report.setup
    if not setup.version or report.verdict != "known":
        return ""
    system = " ".join(filter(None, [setup.product, setup.version, setup.platform and f"on {setup.platform}"]))
    return f"Judged for {system}{' (the version is from the log)' * ('version' in setup.read)}."


def caveats(report: Report) -> Iterator[str]:
    """Yields a sentence for each thing that the answer may have missed, such as an unread file."""
    for file in report.unread[:_UNREAD_NAMED]:
        yield f"Not read: {file.name}. {file.reason}"
    if others := report.unread[_UNREAD_NAMED:]:
        yield f"Other files not read: {len(others):,}."
    if report.omitted_failures:
        yield f"Further failures not looked up: {report.omitted_failures:,}."
    yield from report.notices


def place(failure: FailureReport) -> str:
    """Returns where a failure is, such as "build.log, lines 3 to 9"."""
    first, last = failure.lines
    lines = f"line {first:,}" if first == last else f"lines {first:,} to {last:,}"
    repeats = f"{failure.repeats:,} times in all" if failure.repeats > 1 else ""
    file, test = (
        _and_others(failure.file, failure.other_files),
        _and_others(failure.test, failure.other_tests),
    )
    return ", ".join(filter(None, [file, test] if failure.test else [file, lines, repeats]))


def _and_others(name: str | None, others: list[str]) -> str:
    return f"{name} and {len(others):,} more" if others else name or ""


def anchor(failure: FailureReport) -> str:
    """Returns the HTML id of a failure within a page."""
    return f"failure-{failure.lines[0]}-{failure.fingerprint[-12:]}"


def likelihood(probability: float) -> str:
    """Returns a phrase such as "80% likely". It stays within 1% and 99%, since the model is never certain."""
    return f"{min(max(probability, 0.01), 0.99):.0%} likely"


def label(failure: FailureReport) -> str:
    if failure.verdict != "none":
        return failure.verdict.capitalize() + ", set aside" * bool(failure.set_aside)
    if failure.set_aside:
        return "Set aside"
    return "Consequence" if failure.is_consequence else "Not known"


def hint(failure: FailureReport) -> str:
    if failure.set_aside:
        return f"{failure.set_aside[0].upper()}{failure.set_aside[1:].removesuffix('.')}."
    if failure.verdict == "known":
        return ""
    if failure.shared_by_several:
        return (
            "Several unrelated bugs quote this error. Paste more of the log, so that they can be told apart."
        )
    if failure.needs_more_log:
        return "This says too little to tell which bug it is. Paste more of the log."
    if failure.is_consequence:
        return "This only reports that something before it failed."
    return "Nothing in the base matches this failure." if failure.verdict == "none" else ""


def contrast(difference: Contrast) -> str:
    if difference.pasted and difference.recorded:
        return f"yours has {difference.pasted} where the bug has {difference.recorded}"
    return (
        f"only yours has {difference.pasted}"
        if difference.pasted
        else f"only the bug has {difference.recorded}"
    )


def status(bug: BugSummary) -> str:
    is_repeated = bug.status.casefold() == bug.resolution.casefold()  # Jira closes as Done, Done.
    return bug.status if is_repeated else f"{bug.status} {bug.resolution}".strip()


def facts(match: MatchReport) -> Iterator[tuple[str, str]]:
    """Yields what is on record about a match, as pairs of a label and plain text. Empty ones are left out."""
    details = match.bug.details
    # A look-alike may well be another bug than the person's, so nothing is said of their version.
    verdict = match.version_verdict if match.confidence == "known" else None
    stated = {
        "Why": match.explanation,
        "Differs": "; ".join(map(contrast, match.differences)),
        "Restricted": "share it only with people who may read restricted bugs" * match.bug.restricted,
        "Your version": f"{verdict.label} ({verdict.version}). {verdict.reason}" if verdict else "",
        "Possible regression" if match.possible_regression else "Advice": match.advice,
        "Platform": match.platform_note,
        "Status": status(match.bug),
        "Seen in": ", ".join(details.affects) if details else "",
        "Fixed in": ", ".join(details.fixed_in) if details else "",
    }
    return ((name, value) for name, value in stated.items() if value)


def remedies(bug: BugSummary) -> Iterator[tuple[str, str]]:
    """Yields the workaround, the resolution and what comments suggest, as pairs of a label and Markdown."""
    if bug.details and bug.details.workaround:
        yield "Workaround", bug.details.workaround
    if bug.details and bug.details.solution:
        yield "Resolution", bug.details.solution
    if bug.details and (remedy := bug.details.suggested_remedy):
        yield _marked("From the discussion", remedy.restricted), remedy.text
    if bug.details and bug.details.suggested_fixed_in:
        yield "Said to be fixed in", f"{', '.join(bug.details.suggested_fixed_in)} (not confirmed)"


def references(bug: BugSummary) -> Iterator[tuple[str, str, str]]:
    """Yields the fixes and errata, each as a kind, a name and an address."""
    if bug.details:
        for fix in bug.details.fixes:
            yield _marked("Upstream fix" if fix.upstream else "Fix", fix.restricted), fix.name, fix.url
        for erratum in bug.details.errata:
            yield _marked("Erratum", erratum.restricted), erratum.name, erratum.url


def _marked(name: str, is_restricted: bool) -> str:
    """Adds "(restricted)" to the label of a restricted part, so that nobody passes it on unawares."""
    return f"{name} (restricted)" if is_restricted else name


def address(bug: BugSummary) -> str:
    """Returns the address of the bug's page here or, if the site's address is unknown, in its tracker."""
    return bug.page if "://" in bug.page else bug.url


def was_described(match: MatchReport, told: set[int]) -> bool:
    """Returns whether this known bug's id is in `told`, and adds it, so that a bug is described only once."""
    if match.confidence != "known" or match.possible_regression:
        return False
    was_told = match.bug.id in told
    told.add(match.bug.id)
    return was_told
