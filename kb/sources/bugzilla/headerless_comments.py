"""Recovers comments and lines from a copy that lost its comment headers, and perhaps its line breaks."""

import re

from kb.sources.entries import UNNUMBERED
from kb.sources.mining.fixes import find_fixes
from kb.sources.mining.links import QUOTED_ORIGINAL
from kb.sources.mining.posts import Post
from kb.sources.mining.verifications import find_verifications

REPORT_HEADING = re.compile(
    r"(?i:Description of problem|Steps to reproduce|(?:Actual|Expected) (?:results?|behaviou?r)"
    r"|How reproducible|Additional info|Please specify|Version-Release number)[^:\n]{0,50}:"
    r"|What happened\?|What did you expect to happen\?|How to reproduce it[^?\n]{0,50}\?"
    r"|Anything else we need to know\?"
)
# This matches the space before what must have begun a line: a time stamp, a level, a frame or a prompt.
_LOG_LINE_START = re.compile(
    r""" (?=time="\d|[IWEF]\d{4}\ \d\d:|\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[.,Z]|[│╷╵]|Caused\ by:\ |\$\ \w"""
    r"""|at\ [\w$.<>]+\([\w.\ ]+(?::\d+)?\)|Traceback\ \(most|File\ "[^"]+",\ line|Platform:|related:)"""
    r"""|(?<!Z") (?<!\d" )(?=level=\w)|(?<![\d\]]) (?=(?:INFO|WARNING|ERROR|FATAL) )"""
)
ERRATUM_NOTICE = re.compile(r"Since the problem described in this bug report.{0,800}?https?://\S+")
_NOTICE = re.compile(rf"(\*\*\* [^*]{{1,200}} \*\*\*|{ERRATUM_NOTICE.pattern})")
_COLLAPSED_LENGTH = 300


def comments_of(text: str) -> list[dict[str, object]]:
    """The text as REST comments, the description first. The replies get stand-in numbers."""
    lines = [line.strip() for line in text.splitlines() if line.strip("| \t-")]
    if collapsed := _collapsed_description(lines):
        lines.remove(collapsed)
        parts = (part for line in lines for part in _NOTICE.split(line.strip("| ")))
        description, *replies = map(_with_line_breaks, (collapsed.strip("| "), *parts))
    else:
        description, *replies = _split_paragraphs(text)
    texts = [description, *filter(str.strip, replies)] if text.strip() else []
    return [{"count": place and f"{UNNUMBERED}{place}", "text": body} for place, body in enumerate(texts)]


def _collapsed_description(lines: list[str]) -> str | None:
    """The line that holds the whole description, if the copy has put each comment on one line."""
    for line in lines:
        headings = len(REPORT_HEADING.findall(line))
        if headings > 1 or (headings and len(line) > _COLLAPSED_LENGTH):
            return line
    if any(ERRATUM_NOTICE.search(line) for line in lines):
        return next((line for line in lines if not line.endswith("|")), None)
    return None


def _split_paragraphs(text: str) -> list[str]:
    """The description and then the replies, from text with no comment headers.

    The description ends where someone first names a fix or a test, or a tool leaves a notice.
    """
    description, *notices = re.split(r"(?m)^(?=\*\*\* |Since the problem described in this bug)", text)
    paragraphs = description.split("\n\n")
    for place, paragraph in enumerate(paragraphs[1:], start=1):
        if paragraph.startswith(QUOTED_ORIGINAL):
            break
        reply = Post(paragraph, key="1")
        tests = [each for each in find_verifications(reply, follows_fix=False) if each.result == "verified"]
        if any(not fact.suggested for fact in (*find_fixes(reply), *tests)):
            return ["\n\n".join(paragraphs[:place]), *paragraphs[place:], *notices]
    return [description, *notices]


def _with_line_breaks(text: str) -> str:
    text = REPORT_HEADING.sub(lambda heading: f"\n\n{heading[0]}\n", _LOG_LINE_START.sub("\n", text))
    return "\n".join(line.strip() for line in text.split("\n"))
