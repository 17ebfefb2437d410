"""The parts that a message can play in a log."""

from typing import Final


class LineRole:
    """What a message does in a log. The order matters: code compares roles with `<` and `>`.

    From SUSPECT on, a line says that something is wrong; from CAUSE on, it is marked as an error. These are
    plain numbers because an Enum's members are slow to reach, and each line needs dozens.
    """

    BLANK: Final = 0
    BOUNDARY: Final = 1  # A fence, the edge of a box, or a CI system's marker.
    COMMAND: Final = 2  # A command that was typed or echoed.
    PROSE: Final = 3  # A person's sentence.
    TEST_START: Final = 4
    PASSED: Final = 5  # A test or a suite passed.
    PASSED_ON_RETRY: Final = 6  # A runner's totals: no failures, though some tests had to be rerun.
    WARNING: Final = 7
    RULE: Final = 8  # A row of dashes.
    PLAIN: Final = 9
    DETAIL: Final = 10  # Adds to the error above it: what was expected, or a compiler's `symbol:`.
    ASIDE: Final = 11  # A note, advice or quoted source.
    FRAME: Final = 12  # A line of a stack trace.
    WRAPPER: Final = 13  # It only says that a command or a build failed.
    BANNER: Final = 14  # It says that something failed, and the next line says what.
    SUSPECT: Final = 15  # It holds a word such as "invalid", but so do many harmless lines.
    COMPLAINT: Final = 16  # It is worded as an error, such as "cannot open x", but not marked as one.
    CAUSE: Final = 17  # It links two exceptions, as "Caused by:" does.
    TEST: Final = 18  # Names a test that failed.
    DIAGNOSTIC: Final = 19  # A tool marked it as an error, as in "main.c:3: error: …".
    TRACEBACK: Final = 20  # Python's "Traceback (most recent call last):".
    EXCEPTION: Final = 21
