"""Gathers the lines of one failure. A line joins only on evidence that it continues the failure."""

import re
from collections.abc import Callable, Iterator

from kb.logs import wraps
from kb.logs.formats.recognising import is_detail
from kb.logs.formats.testing import NUMBERED
from kb.logs.frames import lists_innermost_last
from kb.logs.levels import ERROR
from kb.logs.lines import LogLine
from kb.logs.roles import Role

_LONGEST_GAP = 3
_LINES_HELD = 400
_TITLE_LINES = 2
_MOCHA_INDENT = 5
_ENDS_ANY = (Role.BOUNDARY, Role.PROSE, Role.TEST_START, Role.PASSED, Role.PASSED_ON_RETRY)
_NUMBERED = re.compile(NUMBERED)
_OPEN_END = re.compile(
    r"(?:[:,({\[=\\]|=>|\|-?|(?<![\w-])(?:a|an|and|are|as|at|be|by|for|from|in|is|no|not|of|on|or|that|the|to|was|with))$"
)
_STARTS_MIDWAY = re.compile(r"""[a-z]++[ ,.](?!to )|["'`(.})\]]""")
_LOGGED = ("ERROR:", "FATAL:", "SEVERE:")
_GIVES_UP = re.compile(r"(?i)(?:failed|unable) to |cannot |could not ")
_FIELD = re.compile(r"[A-Z][A-Za-z]{2,15}: \S++$")
_NESTED = ("Suppressed:", "--->")
_OPENERS = (":", "{", "[", "=>", "|", "|-")
_SENTENCE_END = tuple(".!?")
# pytest prints a test's variables and the line that failed without indenting them.
_IN_PYTEST_REPORT = re.compile(r"\w++ ++= |E(?: |$)|\S+:\d++: ?\w*+$")
_SELF_CONTAINED_TEST = re.compile(r"FAILED \S+::|--- FAIL: |not ok \d")
_UNDER_GO_TEST = re.compile(r"panic: |\S+\.go:\d|# ")


class Block:
    """A failure whose end has not been reached yet."""

    __slots__ = ("_gap", "_head", "_in_traceback", "_is_titled", "_top", "has_frames", "lines")

    def __init__(self, line: LogLine) -> None:
        self.lines: list[LogLine] = []
        self.has_frames = self._in_traceback = self._is_titled = False
        self._head = line  # The line that says most clearly that something failed.
        self._top: LogLine | None = None  # The first frame.
        self._gap: list[LogLine] = []
        self.add(line)

    def offer(self, line: LogLine, ahead: Callable[[], Iterator[LogLine]]) -> bool:
        """Adds the line if it goes on with this failure. `ahead` gives the next few."""
        if line.role == Role.BLANK or (line.role == Role.RULE and self._says_nothing_yet):
            self._gap.append(line)
            return len(self._gap) <= _LONGEST_GAP
        if wraps.is_broken(self.lines[-1], line):
            wraps.mend(self.lines[-1], line)
            return True
        if line.message[0].isdigit() and self._numbers_a_test(line, ahead):
            line.role = Role.TEST
        if self._is_quoted_cause(line):
            line.role = line.role if line.role == Role.WRAPPER else max(line.role, Role.DIAGNOSTIC)
        elif not self._takes(line, ahead):
            return False
        self.add(line)
        return True

    def _is_quoted_cause(self, line: LogLine) -> bool:
        """Gradle puts `> ` before each cause of what went wrong. Unwrapping has taken that for a prefix."""
        first = self.lines[0]
        if first.role != Role.BANNER or self._gap or line.role in (*_ENDS_ANY, Role.ASIDE):
            return False
        return f"> {line.message[:20]}" in line.logged and f"> {first.message}" not in first.logged

    def _numbers_a_test(self, line: LogLine, ahead: Callable[[], Iterator[LogLine]]) -> bool:
        if self.lines[0].role in (Role.TEST, Role.BANNER):
            return bool(_NUMBERED.match(line.message))
        return starts_numbered_test(line, ahead())

    def add(self, line: LogLine) -> None:
        if self._gap:
            self._is_titled |= len(self.lines) <= _TITLE_LINES and self.lines[0].message.startswith("Error")
            self.lines.append(self._gap[0])
            self._gap = []
        if line.role == Role.FRAME:
            self.has_frames, self._top = True, self._top or line
            self._in_traceback |= line.message.startswith("File ") and self._head.role != Role.EXCEPTION
        elif line.role == Role.TRACEBACK or (line.role == Role.CAUSE and "above exception" in line.message):
            self._in_traceback, self._top = True, None
        elif self._in_traceback and self._top:
            line.role = Role.ASIDE if self._is_quoted_source(line) else Role.EXCEPTION
            self._in_traceback = line.role == Role.ASIDE
        elif line.role == Role.COMMAND:
            line.role = Role.ASIDE
        elif line.role in (Role.PLAIN, Role.GRUMBLE) and self._head.role == Role.BANNER:
            line.role = Role.DIAGNOSTIC
        if line.role > self._head.role:
            self._head = line
        self.lines.append(line)
        if len(self.lines) > _LINES_HELD:
            del self.lines[_LINES_HELD // 2 : -_LINES_HELD // 4]

    @property
    def _says_nothing_yet(self) -> bool:
        return self.lines[-1].role in (Role.TEST, Role.BANNER)

    @property
    def _expects_complaints(self) -> bool:
        """Indentation alone does not make a complaint part of the error above: pastes are often indented."""
        if self._is_titled or self.lines[0].role in (Role.TEST, Role.CAUSE):
            return True
        return not self.has_frames and any(line.message.endswith(_OPENERS) for line in self.lines[:20])

    def _may_nest(self, complaint: LogLine) -> bool:
        """A logger gives its level to every line of an event, also to the fields below the message."""
        return self._expects_complaints or (bool(complaint.stamp) and complaint.is_error_by_level_alone)

    def _is_quoted_source(self, line: LogLine) -> bool:
        """Python prints a line of source under each frame. Pastes often lose its indentation."""
        assert self._top
        is_under_frame = self.lines[-1].role == Role.FRAME and not (line.is_marked or ": " in line.message)
        return line.role != Role.EXCEPTION and (
            line.indent > self._top.indent or is_under_frame or line.role == Role.ASIDE
        )

    def _takes(self, line: LogLine, ahead: Callable[[], Iterator[LogLine]]) -> bool:  # noqa: C901
        role, first, last = line.role, self.lines[0], self.lines[-1]
        if first.message.startswith("•") and role not in (
            *_ENDS_ANY,
            Role.RULE,
        ):  # Ginkgo's box ends in a rule.
            return True
        if role in _ENDS_ANY or role == Role.RULE:
            return role == Role.PROSE and not self._gap and (self._in_traceback or self._is_wrapped(line))
        if line.number == last.number and role != Role.WARNING:
            return True
        if role == Role.FRAME:
            return self._takes_frame(line)
        if self._is_another_event(line):
            return False
        if self._in_traceback or role == Role.CAUSE:
            return True
        if line.box and line.box == first.box:
            return line.box != "│" or not (
                line.message.startswith(("Error: ", "Warning: ")) and not line.indent
            )
        if role == Role.TEST:
            # Subtests are indented, and some runners list several tests above the error that they share.
            below = next((each for each in ahead() if each.role != Role.TEST), line)
            is_shared = below.role >= Role.DIAGNOSTIC and line.message[:5] == last.message[:5] == "FAIL "
            return self._says_nothing_yet and (
                is_shared or (first.role == Role.TEST and line.indent > first.indent)
            )
        if role >= Role.DIAGNOSTIC:
            return self._takes_error(line, ahead)
        if role == Role.WARNING and line.level and not self._gap and self._is_wrapped(line):
            return True
        if role in (Role.COMMAND, Role.WARNING, Role.WRAPPER, Role.BANNER):
            is_awaited = (
                self._awaits_frames(ahead)
                if role == Role.WARNING
                else role == Role.BANNER and self._is_introduced(line)
            )
            return self._is_indented(line) or is_awaited
        return (
            role in (Role.ASIDE, Role.DETAIL)
            or self._is_field(line)
            or (self._is_indented(line) and (role < Role.COMPLAINT or self._may_nest(line)))
            or self._is_in_test_report(line)
            or self._is_introduced(line)
            or self._is_under_title(line)
            or (not self._gap and self._is_wrapped(line))
            or self._is_elaboration(line, ahead)
            or self._awaits_frames(ahead)
        )

    def _is_another_event(self, line: LogLine) -> bool:
        """A logger wrote the line at another level or time. Some stamp each line of one trace anew."""
        levels = {each.level for each in (self.lines[0], self.lines[-1])}
        if line.level and line.level not in levels:
            return not (self._says_nothing_yet and line.level == ERROR)
        goes_on = self._in_traceback or line.role in (Role.CAUSE, Role.ASIDE) or self._is_indented(line)
        return bool(line.stamp and line.stamp != self.lines[-1].stamp and not goes_on)

    def _takes_frame(self, line: LogLine) -> bool:
        """Python's frames stand above their exception, so they never continue one that is complete."""
        if (
            lists_innermost_last(line.message)
            and not self._in_traceback
            and self._head.role >= Role.DIAGNOSTIC
        ):
            return self.lines[0].role == Role.TEST or self.lines[-1].message.endswith(":")
        return len(self._gap) < 2 or self.has_frames or self._head.role == Role.EXCEPTION

    def _takes_error(self, line: LogLine, ahead: Callable[[], Iterator[LogLine]]) -> bool:
        """Whether a line that is an error in itself is the reason for what stands above it."""
        first, head = self.lines[0], self._head
        if first.role == Role.TEST and not self._is_indented(line) and _stands_apart(first, line):
            return False
        if self._is_in_test_report(line) or (
            first.role == Role.TEST and (head is first or self._is_indented(line))
        ):
            return True
        if self._is_introduced(line) or (
            self._is_indented(line) and (self._expects_complaints or line.message.startswith(_NESTED))
        ):
            return True
        if self._is_titled and line.message.startswith("* "):
            return True
        if self._gap:
            return line.message.startswith("Error ") and self._is_under_title(line)
        # A logger prints an exception and its trace under the message that it was given.
        is_traced = line.role == Role.TRACEBACK or (line.role == Role.EXCEPTION and _frames_follow(ahead))
        if (
            is_traced
            and len(self.lines) == 1
            and head.role != Role.EXCEPTION
            and (first.level or first.stamp or first.message.startswith(_LOGGED))
        ):
            return True
        # Node's own exceptions are called `Error`, and the trace below is then this line's.
        is_exception = line.message.startswith("Error:")
        return line.role == Role.DIAGNOSTIC and not is_exception and self._awaits_frames(ahead)

    def _is_indented(self, line: LogLine) -> bool:
        return line.indent > self.lines[0].indent + (
            self.lines[0].role != Role.TEST and line.role > Role.FRAME
        )

    def _is_field(self, line: LogLine) -> bool:
        """Such as `RequestId: …` or `Message: …`, right under the error that it describes."""
        is_named = is_detail(line.message) or (line.level == ERROR and _FIELD.match(line.message))
        return bool(is_named) and not (self._gap or self.has_frames)

    def _is_in_test_report(self, line: LogLine) -> bool:
        first = self.lines[0]
        if first.role != Role.TEST:
            return first.message.startswith("E  ") and line.message[:2] in ("E", "E ")
        if first.message.startswith("____"):
            return bool(_IN_PYTEST_REPORT.match(line.message))
        is_next = self._says_nothing_yet and not self._gap and not _stands_apart(first, line)
        return line.message.startswith("# ") or (line.role >= Role.PLAIN and is_next)

    def _is_introduced(self, line: LogLine) -> bool:
        last = self.lines[-1]
        if last.role == Role.BANNER or last.role == Role.CAUSE:
            return last.role == Role.BANNER or last.message.endswith(":")
        return (
            last.message.endswith(":")
            and last.role not in (Role.FRAME, Role.ASIDE)
            and not (self._gap and line.is_marked and not line.indent)
        )

    def _is_under_title(self, line: LogLine) -> bool:
        """Terraform and its like print `Error: Title`, a blank line, and then paragraphs."""
        if self._gap and len(self.lines) <= _TITLE_LINES and not self._is_titled:
            title = self.lines[0]
            is_title = title.message.startswith("Error") and (
                len(title.message) < 100 or title.message.endswith(":")
            )
            return is_title and line.level == title.level == self._gap[0].level
        if not self._is_titled:
            return False
        last = self.lines[-1]
        if self._gap:
            return last.role == Role.ASIDE and line.role < Role.COMPLAINT
        if line.level == ERROR:
            return not (last.message.endswith(_SENTENCE_END) or _GIVES_UP.match(line.message))
        return last.role != Role.ASIDE and not (
            last.message.endswith(_SENTENCE_END) or line.message[0].isupper()
        )

    def _is_elaboration(self, line: LogLine, ahead: Callable[[], Iterator[LogLine]]) -> bool:
        """A mild complaint right under a lone error goes on about it, and is no failure by itself."""
        if self._gap or len(self.lines) > 1 or self._head.role < Role.DIAGNOSTIC or line.role > Role.GRUMBLE:
            return False
        below = next(ahead(), line)
        is_unfinished = bool(_STARTS_MIDWAY.match(below.message)) and below.role == Role.GRUMBLE
        return line.role == Role.GRUMBLE or (line.message[0].isupper() and is_unfinished)

    def _is_wrapped(self, line: LogLine) -> bool:
        last = self.lines[-1]
        if last.role == Role.FRAME or (line.level != last.level and line.level):
            return False
        if _OPEN_END.search(last.message[-6:]) or last.message.count("(") > last.message.count(")"):
            return True
        is_full = len(last.message) > 35 and last.width < 130 and not last.message.endswith(_SENTENCE_END)
        return (
            is_full
            and bool(_STARTS_MIDWAY.match(line.message))
            and (line.role < Role.COMPLAINT or ": " not in line.message[:30])
        )

    def _awaits_frames(self, ahead: Callable[[], Iterator[LogLine]]) -> bool:
        """What stands between an exception and its first frame is the exception's message."""
        said = (
            line
            for line in reversed(self.lines)
            if line.role in (Role.FRAME, Role.EXCEPTION, Role.CAUSE) or line.message.startswith("Error:")
        )
        latest = next(said, None)
        is_python = self._top is not None and lists_innermost_last(self._top.message)
        return latest is not None and latest.role != Role.FRAME and not is_python and _frames_follow(ahead)


def starts_numbered_test(line: LogLine, below: Iterator[LogLine]) -> bool:
    """Mocha's `  1) Suite test:` above a reason. People number their steps too, but do not indent them so."""
    if line.margin != "  " or not (line.message.endswith(":") and _NUMBERED.match(line.message)):
        return False
    reason = next(below, line)
    return reason.indent == _MOCHA_INDENT and (reason.role == Role.DETAIL or reason.role >= Role.GRUMBLE)


def _stands_apart(test: LogLine, error: LogLine) -> bool:
    """Some runners give a test's reason on its own line, or indent it. Only a crash is not indented."""
    return bool(_SELF_CONTAINED_TEST.match(test.message)) and not _UNDER_GO_TEST.match(error.message)


def _frames_follow(ahead: Callable[[], Iterator[LogLine]]) -> bool:
    """Whether a trace begins in the next few lines, before any other exception or logged line does."""
    for line in ahead():
        if line.role == Role.FRAME:
            return not lists_innermost_last(line.message)
        if line.role >= Role.TRACEBACK or line.role in (Role.TEST, Role.BOUNDARY, Role.PASSED):
            break
    return False
