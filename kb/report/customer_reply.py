"""Words a reply that support can send as it is. It is plain text, which every ticket system takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent, indent

from kb.logs.printable import without_controls
from kb.report.schema import BugDetails
from kb.versions.verdict import Status, Verdict

# This matches only Markdown that no command or path could be taken for. Code comes first, to stay as it is.
_MARKUP = re.compile(
    r"(?m)^[ \t]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?P<code>(?s:.*?))(?:^[ \t]*+(?P=fence)[ \t]*+$|\Z)"
    r"|`[^`\n]++`|^ {4}.*"
    r"|!?\[(?P<label>[^\[\]\n]++)\]\((?P<url>https?://[^()\s]++)\)"
    r"|(?<!\S)\*\*(?P<strong>\w[^*\n]*+)\*\*(?![\w*/])|^#{2,6} (?P<heading>.+)"
)


@dataclass(frozen=True)
class PublicBug:
    """Holds what the public may be told of a bug. `verdict` is for the customer's `version`, if known."""

    title: str
    product: str
    cause: str
    details: BugDetails
    links: list[str]
    is_no_bug: bool = False  # Its tracker closed it as invalid.
    version: str = ""
    verdict: Verdict | None = None


def compose_reply(
    bugs: Sequence[PublicBug], upgrades: Sequence[str], *, has_other_errors: bool = False
) -> str:
    """Returns the text of the reply, or "" if there are no bugs."""
    if not bugs:
        return ""
    if len(bugs) == 1:
        kind = "matches an earlier report" if bugs[0].is_no_bug else "is a known issue"
        where = f" in {bugs[0].product}" if bugs[0].product else ""
        blocks = [f"This {kind}{where}: {_sentence(bugs[0].title)}", *_advice(bugs[0])]
    else:
        blocks = [f"Your log shows {len(bugs)} known issues.", *filter(None, upgrades)]
        for number, bug in enumerate(bugs, 1):
            blocks += [f"Issue {number}: {_sentence(bug.title)}", *_advice(bug)]
    if has_other_errors:
        blocks.append("Your log also shows errors that this does not explain.")
    return without_controls("\n\n".join(blocks)) + "\n"


def joint_upgrade_sentence(release: str, numbers: Sequence[int], *, is_inferred: bool) -> str:
    """Returns a sentence that says which of the reply's numbered issues one release fixes."""
    *first, last = map(str, numbers)
    fixes = "should fix" if is_inferred else "fixes"
    return f"One upgrade, to {release}, {fixes} issues {', '.join(first)} and {last}."


def _advice(bug: PublicBug) -> Iterator[str]:
    details = bug.details
    if bug.cause:
        yield f"What is wrong:\n{_plain(bug.cause)}"
    # A resolution mostly says to upgrade, which is no help on a version that should have the fix.
    has_fix = bug.verdict and bug.verdict.status == Status.FIXED
    steps = [_plain(text) for text in (details.workaround, "" if has_fix else details.solution) if text]
    if steps:
        yield "What to do now:\n" + "\n\n".join(steps)
    elif not details.fixed_in or has_fix:
        yield "What to do now:\nWe know of no workaround."
    if fix := _fix(bug):
        yield f"The fix:\n{fix}"
    if bug.links:
        yield "\n".join(["More information:", *bug.links])


def _fix(bug: PublicBug) -> str:
    details, verdict = bug.details, bug.verdict
    if details.solved_by_configuration:
        return "No upgrade is needed, since this depends on configuration."
    if bug.is_no_bug:
        return "That report was closed as not being a defect, so no release changes this."
    if verdict and verdict.status == Status.FIXED:
        since = f", which was released in {verdict.fixed_in}" if verdict.fixed_in else ""
        return (
            f"Your version, {bug.version}, should already have the fix{since}. "
            "If you see the error on that version, the problem may have come back, and it needs a new report."
        )
    is_affected = verdict and verdict.status == Status.AFFECTED
    yours = f"Your version, {bug.version}, is {verdict.label}. " if verdict and is_affected else ""
    if verdict and verdict.fix_is_ahead:
        return f"{yours}The nearest release with the fix is {_release(verdict.fixed_in, details)}."
    if not details.fixed_in:
        return f"{yours}No release is known to fix it." if yours or details.affects else ""
    releases = ", ".join(_release(version, details) for version in details.fixed_in)
    if is_affected:
        return f"{yours}It is fixed in {releases}, but no release after yours is known to fix it."
    return f"It is fixed in {releases}."


def _release(version: str | None, details: BugDetails) -> str:
    errata = ", ".join(erratum.name for erratum in details.errata if erratum.release == version)
    return f"{version} ({errata})" if errata else str(version)


def _plain(markdown: str) -> str:
    return _MARKUP.sub(_unmarked, markdown.strip())


def _unmarked(mark: re.Match[str]) -> str:
    if mark["fence"]:
        return indent(dedent(mark["code"]).rstrip(), "    ")
    if url := mark["url"]:
        return url if mark["label"] == url else f"{mark['label']} ({url})"
    return mark["strong"] or mark["heading"] or mark[0]


def _sentence(title: str) -> str:
    title = " ".join(title.split())
    return title if title.endswith((".", "?", "!", "…")) else f"{title}."
