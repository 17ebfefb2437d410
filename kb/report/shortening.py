"""Shortens a failure's text for a ticket, a chat or an agent."""

import re
from itertools import groupby

from kb.report.schema import FailureReport

_EXCEPTION = re.compile(r"(?:Error|Exception)(?::|$)|Caused by")
_FRAME = re.compile(r'^\s|^from |^\.\.\. |\bat [\w$.<>/]+ ?\(|File ".*", line \d')
_LINE_LENGTH = 300
# The headline's line is found by this many of its first characters, since either may have been cut.
_HEADLINE_START = 60


def shortened(failure: FailureReport, most_lines: int) -> str:
    """Returns a failure's text in about `most_lines`.

    Stack frames are left out before messages, so a traceback keeps its exception, wherever that stands.
    """
    lines = [line.rstrip() for line in failure.excerpt.splitlines() if line.strip()]
    start = failure.headline.strip()[:_HEADLINE_START]
    if not any(start in line for line in lines):
        lines.append(failure.headline)
    headline = next(index for index, line in enumerate(lines) if start in line)
    messages = [index for index, line in enumerate(lines) if not _FRAME.search(line, 0, _LINE_LENGTH)]
    # Python ends with its exception, and Java with its innermost cause.
    exceptions = [index for index in reversed(range(len(lines))) if _EXCEPTION.search(lines[index])]
    nearest = sorted(range(len(lines)), key=lambda index: abs(index - headline))
    by_worth = dict.fromkeys([headline, *exceptions[:1], *messages[-1:], 0, *messages, *nearest])
    kept = set(list(by_worth)[:most_lines])

    shown = []
    for is_kept, group in groupby(range(len(lines)), kept.__contains__):
        run = [cut(lines[index], _LINE_LENGTH) for index in group]
        shown += run if is_kept or len(run) == 1 else [f"… {len(run):,} lines left out"]
    return "\n".join(shown)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"
