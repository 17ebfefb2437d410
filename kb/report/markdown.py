"""A report as Markdown, for a ticket or a chat."""

import re
from collections.abc import Iterable, Iterator
from textwrap import indent
from urllib.parse import quote

from kb.logs.printable import without_controls
from kb.report import wording
from kb.report.grouping import by_importance
from kb.report.schema import BugSummary, FailureReport, MatchReport, Report
from kb.report.shortening import shortened

# An underscore inside a word is no markup, and identifiers read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
_EXCERPT_LINES = 10


def as_markdown(report: Report) -> str:
    return joined([f"**{report.summary}**", *findings(report)])


def joined(blocks: Iterable[str]) -> str:
    return without_controls("\n\n".join(filter(None, blocks))) + "\n"


def findings(report: Report) -> Iterator[str]:
    told: set[int] = set()  # The known bugs that have been described, so that each is described once.
    yield escaped(wording.judged_for(report))
    yield from map(escaped, wording.caveats(report))
    failures = by_importance(report)
    for failure in failures.standing:
        yield f"### {wording.label(failure)}: {escaped(wording.place(failure))}"
        yield fenced(shortened(failure, _EXCERPT_LINES))
        yield escaped(wording.hint(failure))
        for match in failure.leading:
            yield from _match(match, told)
    yield "\n".join(_in_brief(failure) for failure in (*failures.consequences, *failures.set_aside))
    if report.is_lookup:
        yield "\n".join(f"- {_bug_link(match.bug)}" for match in report.matches)
    elif not report.failures:
        for match in report.leading:
            yield from _match(match, told)


def _in_brief(failure: FailureReport) -> str:
    bugs = "".join(f" ({_bug_link(match.bug)})" for match in failure.leading[:1])
    return f"- {wording.label(failure)}, {escaped(f'{wording.place(failure)}: {failure.headline}')}{bugs}"


def _match(match: MatchReport, told: set[int]) -> Iterator[str]:
    yield f"**{match.confidence.capitalize()}:** {_bug_link(match.bug)}"
    if wording.was_described(match, told):
        return
    items = [f"- {name}: {escaped(value)}" for name, value in wording.facts(match)]
    items += [f"- {kind}: {link(name, url)}" for kind, name, url in wording.references(match.bug)]
    yield "\n".join(items)
    if match.confidence == "known":
        for name, text in wording.remedies(match.bug):
            # It is quoted, so that a code block left open in it ends where the quotation does.
            yield indent(f"**{name}**\n\n{text}", "> ", lambda line: True)


def _bug_link(bug: BugSummary) -> str:
    return link(f"{bug.external_id}: {bug.title}", wording.address(bug))


def link(text: str, url: str) -> str:
    return f"[{escaped(text)}]({quote(url, safe='%/:?#=&@+,;')})" if url else escaped(text)


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
