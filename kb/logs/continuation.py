"""Decides whether a line continues the failure above it. It does only if one of the signs shows so."""

import re

from kb.logs import continuation_signs as signs
from kb.logs import wraps
from kb.logs.blocks import Block
from kb.logs.formats.testing import NUMBERED
from kb.logs.frames import lists_innermost_last
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

# More blank lines than this in a row end a failure.
_LONGEST_GAP = 3
_ENDS_ANY = (
    LineRole.BOUNDARY,
    LineRole.PROSE,
    LineRole.TEST_START,
    LineRole.PASSED,
    LineRole.PASSED_ON_RETRY,
)
_NUMBERED = re.compile(NUMBERED)
_LOGGED = ("ERROR:", "FATAL:", "SEVERE:")
_NESTED = ("Suppressed:", "--->")


def try_add(block: Block, line: LogLine, ahead: signs.LinesAhead) -> bool:
    """Adds the line if it continues this failure, and says whether it did.

    `ahead` gives the lines below it.
    """
    if line.role == LineRole.BLANK or (line.role == LineRole.RULE and block.awaits_reason):
        block.gap.append(line)
        return len(block.gap) <= _LONGEST_GAP
    if wraps.is_broken(block.lines[-1], line):
        wraps.mend(block.lines[-1], line)
        return True
    if line.message[0].isdigit() and _numbers_a_test(block, line, ahead):
        line.role = LineRole.TEST
    if _is_quoted_cause(block, line):
        line.role = line.role if line.role == LineRole.WRAPPER else max(line.role, LineRole.DIAGNOSTIC)
    elif not _is_continued_by(block, line, ahead):
        return False
    block.add(line)
    return True


def _is_quoted_cause(block: Block, line: LogLine) -> bool:
    """Whether the line is a cause that Gradle marks with `> `, which unwrapping took for a prefix."""
    first = block.lines[0]
    if first.role != LineRole.BANNER or block.gap or line.role in (*_ENDS_ANY, LineRole.ASIDE):
        return False
    return f"> {line.message[:20]}" in line.logged and f"> {first.message}" not in first.logged


def _numbers_a_test(block: Block, line: LogLine, ahead: signs.LinesAhead) -> bool:
    """Whether a line such as `2) Login works` names a failed test, and not a step in a list."""
    if block.lines[0].role in (LineRole.TEST, LineRole.BANNER):
        return bool(_NUMBERED.match(line.message))
    return signs.starts_numbered_test(line, ahead())


def _is_continued_by(block: Block, line: LogLine, ahead: signs.LinesAhead) -> bool:  # noqa: C901
    """Whether the line belongs to this failure. The first test that applies decides."""
    role, first, last = line.role, block.lines[0], block.lines[-1]
    # Ginkgo's report of a test starts with a bullet, and runs until a row of dashes.
    if first.message.startswith("•") and role not in (*_ENDS_ANY, LineRole.RULE):
        return True
    if role in _ENDS_ANY or role == LineRole.RULE:
        return (
            role == LineRole.PROSE and not block.gap and (block.in_traceback or signs.is_wrapped(block, line))
        )
    if line.number == last.number and role != LineRole.WARNING:
        return True
    if role == LineRole.FRAME:
        return _is_continued_by_frame(block, line)
    if signs.is_another_event(block, line):
        return False
    if block.in_traceback or role == LineRole.CAUSE:
        return True
    if line.box and line.box == first.box:
        return not _opens_next_box(block, line)
    if role == LineRole.TEST:
        # Subtests are indented, and some runners list several tests above the error that they share.
        below = next((each for each in ahead() if each.role != LineRole.TEST), line)
        is_shared = below.role >= LineRole.DIAGNOSTIC and line.message[:5] == last.message[:5] == "FAIL "
        return block.awaits_reason and (
            is_shared or (first.role == LineRole.TEST and line.indent > first.indent)
        )
    if role >= LineRole.DIAGNOSTIC:
        return _is_continued_by_error(block, line, ahead)
    if role == LineRole.WARNING and line.level and not block.gap and signs.is_wrapped(block, line):
        return True
    if role in (LineRole.COMMAND, LineRole.WARNING, LineRole.WRAPPER, LineRole.BANNER):
        is_awaited = (
            signs.awaits_frames(block, ahead)
            if role == LineRole.WARNING
            else role == LineRole.BANNER and signs.is_introduced(block, line)
        )
        return signs.is_indented(block, line) or is_awaited
    return (
        role in (LineRole.ASIDE, LineRole.DETAIL)
        or signs.is_field(block, line)
        or (signs.is_indented(block, line) and (role < LineRole.COMPLAINT or signs.may_nest(block, line)))
        or signs.is_in_test_report(block, line)
        or signs.is_introduced(block, line)
        or signs.is_under_title(block, line)
        or (not block.gap and signs.is_wrapped(block, line))
        or signs.is_elaboration(block, line, ahead)
        or signs.awaits_frames(block, ahead)
    )


def _opens_next_box(block: Block, line: LogLine) -> bool:
    """Whether a line with the same mark as those above begins another report: Terraform's, or npm's."""
    if line.box == "│":
        return line.message.startswith(("Error: ", "Warning: ")) and not line.indent
    return line.message.startswith("code ") and any(
        "complete log" in each.message for each in block.lines[-3:]
    )


def _is_continued_by_frame(block: Block, line: LogLine) -> bool:
    """Whether a frame belongs here.

    Python's frames stand above their exception, so they never continue a failure that already has one.
    """
    if (
        lists_innermost_last(line.message)
        and not block.in_traceback
        and block.head.role >= LineRole.COMPLAINT
    ):
        return block.lines[0].role == LineRole.TEST or block.lines[-1].message.endswith(":")
    return len(block.gap) < 2 or block.has_frames or block.head.role == LineRole.EXCEPTION


def _is_continued_by_error(block: Block, line: LogLine, ahead: signs.LinesAhead) -> bool:
    """Whether a line that is an error in itself is the reason for what stands above it."""
    first, head = block.lines[0], block.head
    if (
        first.role == LineRole.TEST
        and not signs.is_indented(block, line)
        and signs.is_unrelated_to_test(first, line)
    ):
        return False
    if signs.is_in_test_report(block, line) or (
        first.role == LineRole.TEST and (head is first or signs.is_indented(block, line))
    ):
        return True
    if signs.is_introduced(block, line) or (
        signs.is_indented(block, line) and (block.expects_complaints or line.message.startswith(_NESTED))
    ):
        return True
    if block.is_titled and line.message.startswith("* "):
        return True
    if block.gap:
        return line.message.startswith("Error ") and signs.is_under_title(block, line)
    # A logger prints an exception and its trace under the message that it was given.
    is_traced = line.role == LineRole.TRACEBACK or (
        line.role == LineRole.EXCEPTION and signs.frames_follow(ahead)
    )
    if (
        is_traced
        and len(block.lines) == 1
        and head.role != LineRole.EXCEPTION
        and (first.level or first.stamp or first.message.startswith(_LOGGED))
    ):
        return True
    # Node's own exceptions are called `Error`, and the trace below is then this line's.
    is_exception = line.message.startswith("Error:")
    return line.role == LineRole.DIAGNOSTIC and not is_exception and signs.awaits_frames(block, ahead)
