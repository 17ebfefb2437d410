"""A report as a terminal shows it. Lines are left unbroken, so that addresses stay whole in a job's log."""

from collections.abc import Iterator

from kb.logs.printable import without_controls
from kb.report import wording
from kb.report.grouping import by_importance
from kb.report.schema import FailureReport, MatchReport, Report
from kb.report.word_results import facts_of, nearest, snippet_of

# A library for these few codes would take a quarter of the command's start.
BOLD, DIM = "1", "2"
_COLOURS = {"known": "1;32", "similar": "1;33", "none": "1;31"}
_IN_BRIEF, _BRIEF_LENGTH = 5, 120
_LABEL_WIDTH = len("Possible regression") + 1


def styled(text: str, style: str = "") -> str:
    """Returns the text in an ANSI style, without the control characters that could command a terminal."""
    text = without_controls(text)
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


def findings(report: Report) -> Iterator[str]:
    told: set[int] = set()  # The known bugs that have been described, so that each is described once.
    yield from (styled(" ".join(each.split()), _COLOURS["similar"]) for each in wording.caveats(report))
    failures = by_importance(report)
    for failure in failures.standing:
        yield f"\n{styled(wording.label(failure), _COLOURS[failure.verdict])}  {_place(failure)}"
        yield styled(f"  | {failure.headline}", DIM)
        if hint := wording.hint(failure):
            yield f"  {hint}"
        for match in failure.leading:
            yield from _match(match, told)
    if near := nearest(report):
        yield "  These only share some words with it:"
        yield from (styled(f"  - {_name(match)}", DIM) for match in near)
    yield from _in_brief("Consequences", failures.consequences)
    yield from _in_brief("Set aside", failures.set_aside)
    if report.is_lookup:
        for match in report.matches:
            yield styled(f"  - {_name(match)}")
            yield from (styled(f"    {line}", DIM) for line in (facts_of(match), snippet_of(match)) if line)
    elif not report.failures:
        for match in report.leading:
            yield from _match(match, told)


def _place(failure: FailureReport) -> str:
    return styled(" ".join(wording.place(failure).split()))


def _in_brief(heading: str, failures: list[FailureReport]) -> Iterator[str]:
    """Yields a line for each known failure and for the first few others, under a heading."""
    shown = [each for place, each in enumerate(failures) if place < _IN_BRIEF or each.verdict == "known"]
    if failures:
        yield styled(f"\n{heading}", BOLD)
    for failure in shown:
        bug = "".join(f" {_name(match)}." for match in failure.leading[:1] if match.confidence == "known")
        yield styled(
            f"  | {failure.headline[:_BRIEF_LENGTH]} ({_place(failure)}). {failure.set_aside}{bug}".rstrip(),
            DIM,
        )
    if len(failures) > len(shown):
        yield styled(f"  and {len(failures) - len(shown):,} more", DIM)


def _name(match: MatchReport) -> str:
    return " ".join(f"Bug {match.bug.external_id}: {match.bug.title}".split())


def _match(match: MatchReport, told: set[int]) -> Iterator[str]:
    yield styled(f"  {_name(match)}", BOLD)
    if wording.was_described(match, told):
        return
    bug = match.bug
    rows = [*wording.facts(match), *((kind, url or name) for kind, name, url in wording.references(bug))]
    if match.confidence == "known":
        rows += wording.remedies(bug)
    for name, value in (*rows, ("More", wording.address(bug))):
        # The bar keeps a line of someone's text from being read as a command to the CI runner.
        for number, line in enumerate(value.splitlines()):
            yield styled(f"    {'|' if number else name:{_LABEL_WIDTH}} ", DIM) + styled(line)
