"""The signs that a line belongs to the failure above it, or does not. `kb.logs.continuation` weighs them."""

import re
from collections.abc import Callable, Iterator

from kb.logs.blocks import TITLE_LINES, Block
from kb.logs.formats.recognising import is_detail
from kb.logs.formats.testing import NUMBERED
from kb.logs.frames import lists_innermost_last
from kb.logs.levels import ERROR
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

_MOCHA_INDENT = 5
_NUMBERED = re.compile(NUMBERED)
# A line that ends in one of these, such as a comma or "the", is unfinished.
_OPEN_END = re.compile(
    r"(?:[:,({\[=\\]|=>|\|-?|(?<![\w-])(?:a|an|and|are|as|at|be|by|for|from|in|is|no|not|of|on|or|that|the|to|was|with))$"
)
_STARTS_MIDWAY = re.compile(r"""[a-z]++[ ,.](?!to )|["'`(.})\]]""")
_GIVES_UP = re.compile(r"(?i)(?:failed|unable) to |cannot |could not ")
_FIELD = re.compile(r"[A-Z][A-Za-z]{2,15}: \S++$")
_SENTENCE_END = tuple(".!?")
# pytest prints a test's variables and the line that failed without indenting them.
_IN_PYTEST_REPORT = re.compile(r"\w++ ++= |E(?: |$)|\S+:\d++: ?\w*+$")
_SELF_CONTAINED_TEST = re.compile(r"FAILED \S+::|--- FAIL: |not ok \d")
_UNDER_GO_TEST = re.compile(r"panic: |\S+\.go:\d|# ")


# Gives the lines below the one in question. Few signs need them, so they are parsed only on demand.
LinesAhead = Callable[[], Iterator[LogLine]]


def may_nest(block: Block, complaint: LogLine) -> bool:
    """Whether an indented complaint belongs here.

    It may be a mere field of the error above, since a logger gives its level to every line of an event.
    """
    return block.expects_complaints or (bool(complaint.stamp) and complaint.is_error_by_level_alone)


def is_another_event(block: Block, line: LogLine) -> bool:
    """Whether a logger wrote the line at another level or time.

    Some loggers stamp each line of one trace anew, so a new time alone does not end a trace.
    """
    levels = {each.level for each in (block.lines[0], block.lines[-1])}
    if line.level and line.level not in levels:
        return not (block.awaits_reason and line.level == ERROR)
    goes_on = block.in_traceback or line.role in (LineRole.CAUSE, LineRole.ASIDE) or is_indented(block, line)
    return bool(line.stamp and line.stamp != block.lines[-1].stamp and not goes_on)


def is_indented(block: Block, line: LogLine) -> bool:
    """Whether the line is indented below the first.

    An error needs two columns more, since one is often an accident of pasting.
    """
    return line.indent > block.lines[0].indent + (
        block.lines[0].role != LineRole.TEST and line.role > LineRole.FRAME
    )


def is_field(block: Block, line: LogLine) -> bool:
    """Whether the line is a field such as `RequestId: …`, right under the error that it describes."""
    is_among_fields = line.level == ERROR or is_detail(block.lines[-1].message)
    is_named = is_detail(line.message) or (is_among_fields and _FIELD.match(line.message))
    return bool(is_named) and not (block.gap or block.has_frames)


def is_in_test_report(block: Block, line: LogLine) -> bool:
    """Whether the line is part of what a test runner prints under a failed test's name."""
    first = block.lines[0]
    if first.role != LineRole.TEST:
        return first.message.startswith("E  ") and line.message[:2] in ("E", "E ")
    if first.message.startswith("____"):
        return bool(_IN_PYTEST_REPORT.match(line.message))
    is_next = block.awaits_reason and not block.gap and not is_unrelated_to_test(first, line)
    return line.message.startswith("# ") or (line.role >= LineRole.PLAIN and is_next)


def is_introduced(block: Block, line: LogLine) -> bool:
    """Whether the line above announces this one, by being a banner or ending in a colon."""
    last = block.lines[-1]
    if last.role == LineRole.BANNER or last.role == LineRole.CAUSE:
        return last.role == LineRole.BANNER or last.message.endswith(":")
    return (
        last.message.endswith(":")
        and last.role not in (LineRole.FRAME, LineRole.ASIDE)
        and not (block.gap and line.is_marked and not line.indent)
    )


def is_under_title(block: Block, line: LogLine) -> bool:
    """Whether the line is in the body of an error as Terraform prints one: `Error: Title`, a blank line,
    and then paragraphs.
    """
    if block.gap and len(block.lines) <= TITLE_LINES and not block.is_titled:
        title = block.lines[0]
        is_title = title.message.startswith("Error") and (
            len(title.message) < 100 or title.message.endswith(":")
        )
        return is_title and line.level == title.level == block.gap[0].level
    if not block.is_titled:
        return False
    last = block.lines[-1]
    if block.gap:
        return last.role == LineRole.ASIDE and line.role < LineRole.COMPLAINT
    if line.level == ERROR:
        return not (last.message.endswith(_SENTENCE_END) or _GIVES_UP.match(line.message))
    return last.role != LineRole.ASIDE and not (
        last.message.endswith(_SENTENCE_END) or line.message[0].isupper()
    )


def is_elaboration(block: Block, line: LogLine, ahead: LinesAhead) -> bool:
    """Whether the line is a mild complaint right under a lone error, and so only says more about it."""
    if (
        block.gap
        or len(block.lines) > 1
        or block.head.role < LineRole.DIAGNOSTIC
        or line.role > LineRole.SUSPECT
    ):
        return False
    below = next(ahead(), line)
    is_unfinished = bool(_STARTS_MIDWAY.match(below.message)) and below.role == LineRole.SUSPECT
    return line.role == LineRole.SUSPECT or (line.message[0].isupper() and is_unfinished)


def is_wrapped(block: Block, line: LogLine) -> bool:
    """Whether the line finishes a sentence that was wrapped between words on the line above."""
    last = block.lines[-1]
    if last.role == LineRole.FRAME or (line.level != last.level and line.level):
        return False
    if _OPEN_END.search(last.message[-6:]) or last.message.count("(") > last.message.count(")"):
        return True
    is_full = len(last.message) > 35 and last.width < 130 and not last.message.endswith(_SENTENCE_END)
    return (
        is_full
        and bool(_STARTS_MIDWAY.match(line.message))
        and (line.role < LineRole.COMPLAINT or ": " not in line.message[:30])
    )


def awaits_frames(block: Block, ahead: LinesAhead) -> bool:
    """Whether an exception is above and its first frame below.

    What stands between them is its message.
    """
    landmarks = (
        line
        for line in reversed(block.lines)
        if line.role in (LineRole.FRAME, LineRole.EXCEPTION, LineRole.CAUSE)
        or line.message.startswith("Error:")
    )
    latest = next(landmarks, None)
    is_python = block.first_frame is not None and lists_innermost_last(block.first_frame.message)
    return latest is not None and latest.role != LineRole.FRAME and not is_python and frames_follow(ahead)


def starts_numbered_test(line: LogLine, below: Iterator[LogLine]) -> bool:
    """Whether the line is Mocha's `  1) Suite test:`, above its reason.

    People number their steps too, but do not indent them in this way.
    """
    if line.margin != "  " or not (line.message.endswith(":") and _NUMBERED.match(line.message)):
        return False
    reason = next(below, line)
    return reason.indent == _MOCHA_INDENT and (
        reason.role == LineRole.DETAIL or reason.role >= LineRole.SUSPECT
    )


def is_unrelated_to_test(test: LogLine, error: LogLine) -> bool:
    """Whether an unindented error is no part of the failed test above it. pytest's summary, Go and TAP give a
    test's reason on the test's line, or indent it.

    Only a crash in Go is not indented.
    """
    return bool(_SELF_CONTAINED_TEST.match(test.message)) and not _UNDER_GO_TEST.match(error.message)


def frames_follow(ahead: LinesAhead) -> bool:
    """Whether a trace begins in the next few lines, before any other exception or logged line does."""
    for line in ahead():
        if line.role == LineRole.FRAME:
            return not lists_innermost_last(line.message)
        if line.role >= LineRole.TRACEBACK or line.role in (
            LineRole.TEST,
            LineRole.BOUNDARY,
            LineRole.PASSED,
        ):
            break
    return False
