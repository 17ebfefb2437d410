"""Finds the complaints within a known failure that its bug does not account for."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from kb.logs.failures import Failure
from kb.logs.formats.recognising import role_of
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape

_COVERED_FROM, UNRELATED_BELOW = 0.6, 0.4
_SHORTEST_COMPLAINT = 4
# Where a second error may begin on a line. A colon only leads on to the first error's cause.
_NEXT_ERROR = re.compile(
    r";\s++|\s\|\s|(?<=[\w'\".)])\s++(?=(?:\w*Error|\w+Exception|ERROR|FATAL|fatal|panic): )"
)


def left_over(failure: Failure, bug_words: set[int], matched_lines: set[int]) -> list[Failure]:
    """The complaints that the known bugs do not explain, each as a failure of its own.

    `bug_words` are the words of those bugs' reports, and `matched_lines` are the numbers of the lines that
    they match. If the failure's head is left over, the failure is given a head that a bug covers.
    """
    covered = [
        line for line in failure.cause_lines if line.number in matched_lines or is_covered(line, bug_words)
    ]
    numbers = {line.number for line in covered}
    left = [
        line
        for line in failure.cause_lines
        if line.number not in numbers and _is_own_complaint(line, failure, bug_words)
    ]
    if failure.head in left and covered:
        failure.head = max(covered, key=lambda line: (line.number in matched_lines, line.role, -line.number))
    left += [each for line in covered for each in errors_sharing(line) if not is_covered(each, bug_words)]
    parts = [replace(failure, lines=[line], repeats=1) for line in left]
    # pytest repeats an error behind an `E`, so that word is ignored in finding repeats.
    return list({each.identity[each.head.message.startswith("E  ") :]: each for each in parts}.values())


def is_covered(line: LogLine, words: set[int]) -> bool:
    return share_held(line, words) >= _COVERED_FROM


def share_held(line: LogLine, words: set[int]) -> float:
    """The share of the line's words that are among these. The user's own names do not count."""
    ids = [word >> SHAPE_BITS for word in line.words if word & SHAPE_MASK <= WordShape.CODE]
    return sum(word in words for word in ids) / len(ids) if ids else 1.0


def _is_own_complaint(line: LogLine, failure: Failure, bug_words: set[int]) -> bool:
    """Whether a line is a separate error within the failure.

    What wraps an exception or leads in to one is not, nor is anything in one tool's box. The innermost cause
    is, since it is what went wrong, and so is an error that happened later.
    """
    if line.role < LineRole.COMPLAINT or line.role == LineRole.TEST or line.message.endswith(":"):
        return False
    if line.role == LineRole.CAUSE:
        return line is [each for each in failure.cause_lines if each.role >= LineRole.CAUSE][-1]
    if any(each.role == LineRole.FRAME for each in failure.lines):
        return _happened_later(line, failure) and share_held(line, bug_words) < UNRELATED_BELOW
    return not line.box and (line.role >= LineRole.DIAGNOSTIC or line is failure.lines[0])


def _happened_later(line: LogLine, failure: Failure) -> bool:
    """Whether a complaint was suppressed, was raised by a handler, or follows a trace in its box."""
    above = failure.lines[: failure.lines.index(line)]
    if line.role == LineRole.EXCEPTION:
        was_handling = any(each.message.startswith("During handling") for each in above)
        return line.message.startswith("Suppressed:") or (was_handling and line is failure.head)
    return bool(line.box and above) and above[-1].role == LineRole.FRAME


def errors_sharing(line: LogLine) -> Iterator[LogLine]:
    """Each error on a line that holds several, as a line of its own."""
    texts = _NEXT_ERROR.split(line.message)
    for text in texts if len(texts) > 1 else ():
        part = copy(line)
        part.message, part.role = text, role_of(text)
        if part.role >= LineRole.COMPLAINT and len(part.words) > _SHORTEST_COMPLAINT:
            yield part
