"""Holds the lines of one failure while it is read. `kb.logs.continuation` decides which lines join it."""

import re

from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

# A longer failure keeps its start and its end.
_LINES_HELD = 400
TITLE_LINES = 2
_OPENERS = (":", "{", "[", "=>", "|", "|-")
_NUMBERED = re.compile(r"\d\d?: ")


class Block:
    """A failure whose end has not been reached yet.

    `gap` holds the blank lines since its last line. It is `in_traceback` while a Python traceback awaits its
    exception, and `is_titled` if it began with `Error: Title` and a blank line. While a numbered list of
    causes lasts, `cause` is its latest item.
    """

    __slots__ = ("cause", "first_frame", "gap", "has_frames", "head", "in_traceback", "is_titled", "lines")

    def __init__(self, line: LogLine) -> None:
        self.lines: list[LogLine] = []
        self.has_frames = self.in_traceback = self.is_titled = False
        self.head = line  # The line that says most clearly that something failed.
        self.first_frame: LogLine | None = None
        self.cause: LogLine | None = None
        self.gap: list[LogLine] = []
        self.add(line)

    def add(self, line: LogLine) -> None:
        """Appends the line, and corrects its role where the lines above it show what it really is."""
        if self.gap:
            self.is_titled |= len(self.lines) <= TITLE_LINES and self.lines[0].message.startswith("Error")
            self.lines.append(self.gap[0])
            self.gap = []
        self._follow_causes(line)
        if line.role == LineRole.FRAME:
            self.has_frames, self.first_frame = True, self.first_frame or line
            self.in_traceback |= line.message.startswith("File ") and self.head.role != LineRole.EXCEPTION
        elif line.role == LineRole.TRACEBACK or (
            line.role == LineRole.CAUSE and "above exception" in line.message
        ):
            self.in_traceback, self.first_frame = True, None
        elif self.in_traceback and self.first_frame:
            line.role = LineRole.ASIDE if self._is_quoted_source(line) else LineRole.EXCEPTION
            self.in_traceback = line.role == LineRole.ASIDE
        elif line.role == LineRole.COMMAND:
            line.role = LineRole.ASIDE
        elif line.role in (LineRole.PLAIN, LineRole.SUSPECT) and self.head.role == LineRole.BANNER:
            line.role = LineRole.DIAGNOSTIC
        if line.role > self.head.role:
            self.head = line
        self.lines.append(line)
        if len(self.lines) > _LINES_HELD:
            del self.lines[_LINES_HELD // 2 : -_LINES_HELD // 4]

    @property
    def awaits_reason(self) -> bool:
        """Whether the last line is only a test's name or a banner, so that the reason is still to come."""
        return self.lines[-1].role in (LineRole.TEST, LineRole.BANNER)

    @property
    def expects_complaints(self) -> bool:
        """Whether an indented complaint would be part of this failure.

        Indentation alone does not show that, since whole pastes are often indented.
        """
        if self.is_titled or self.lines[0].role in (LineRole.TEST, LineRole.CAUSE):
            return True
        return not self.has_frames and any(line.message.endswith(_OPENERS) for line in self.lines[:20])

    def _follow_causes(self, line: LogLine) -> None:
        """Marks an item of a numbered list of causes. Any other line ends the list, unless it is deeper."""
        if self._is_numbered_cause(line):
            line.role, self.cause = LineRole.CAUSE, line
        elif self.cause and line.indent <= self.cause.indent:
            self.cause = None

    def _is_numbered_cause(self, line: LogLine) -> bool:
        """Whether this is an item of a list of causes, which Rust's programs number under a heading.

        Alone, such a line looks like a frame or like quoted source. A deeper line is part of the item above.
        """
        if not (self.lines and _NUMBERED.match(line.message)):
            return False
        if self.cause:
            return line.indent <= self.cause.indent
        above = next(each for each in reversed(self.lines) if each.message)
        is_heading = above.role >= LineRole.BANNER and above.message.endswith(":")
        is_first = line.message.startswith(("0:", "1:"))
        return is_heading and is_first and (line.role != LineRole.FRAME or above.role == LineRole.CAUSE)

    def _is_quoted_source(self, line: LogLine) -> bool:
        """Whether this is the source line that Python prints under a frame.

        Pastes often lose its indentation.
        """
        assert self.first_frame
        is_under_frame = self.lines[-1].role == LineRole.FRAME and not (
            line.is_marked or ": " in line.message
        )
        return line.role != LineRole.EXCEPTION and (
            line.indent > self.first_frame.indent or is_under_frame or line.role == LineRole.ASIDE
        )
