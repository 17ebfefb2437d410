"""Finds what a step printed last before it failed, which is the cause where no error says why."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

_MOST_LINES = 8
_SILENT = (LineRole.BLANK, LineRole.BOUNDARY, LineRole.RULE, LineRole.WRAPPER, LineRole.BANNER)
_DIFF = re.compile(r"diff -|\+\+\+ \S*[./]")
# A script that runs one of these right after an error is dealing with it: it keeps the status, or cleans up.
_HANDLES_ERROR = re.compile(
    r"""(?ix) \W++(?:sudo\ )?(?:(?:local\ )?\w++=\d | \d
      | (?:exit|return|rm|kill|echo|printf|cat|tail|set|popd|die|test)\b
      | \S*(?:clean|tear|finish|final|trap|exit|err|fail|collect|dump|stop))"""
)


class LastWords(NamedTuple):
    lines: list[LogLine]
    # If a further command began after the last error, this is its output, or the command if it printed none.
    of_later_command: list[LogLine]


def diff_among(above: Iterable[LogLine]) -> list[LogLine]:
    """The first line of a diff, if any. `git diff --exit-code` and formatters fail with nothing else."""
    return [line for line in above if _DIFF.match(line.message)][-1:]


def last_words_of(above: Iterable[LogLine]) -> LastWords:
    """`above` gives the lines between the last error and the report of the step's failure, nearest first."""
    lines = list(takewhile(lambda line: line.role != LineRole.PASSED, above))
    output = takewhile(lambda line: line.role != LineRole.COMMAND, lines)
    telling = [line for line in output if line.role not in _SILENT and not line.box][:_MOST_LINES][::-1]
    commands = [line for line in lines if line.role == LineRole.COMMAND]
    if diff := diff_among(commands):
        return LastWords(telling, diff)
    has_gone_on = commands and not _HANDLES_ERROR.match(commands[-1].message)
    return LastWords(telling, (telling or commands[:1]) if has_gone_on else [])
