"""Reads one failed test of a report such as JUnit's, where the runner has said what the failure is."""

from kb.logs.failures import Failure
from kb.logs.parsed_log import ParsedLog
from kb.logs.pieces import PIECE_SIZE
from kb.logs.reader import read_lines
from kb.logs.roles import LineRole

_MOST_LINES = 400


def as_one_test(log: ParsedLog, own_text: str) -> ParsedLog:
    """Makes the log's first lines, which are `own_text`, its one failure.

    Errors in the test's output below them are reported only if they are known bugs.
    """
    length = own_text.count("\n") + 1
    own = read_lines("\n".join(log.lines[: min(length, _MOST_LINES)])[:PIECE_SIZE]) or read_lines("FAILED")
    if own[0].message.startswith("FAILED"):
        own[0].role = LineRole.TEST
    printed = [each for each in log.failures if each.span[0] > length and not each.is_guess]
    for failure in printed:
        failure.is_error, failure.is_consequence, failure.set_aside = False, False, ""
    others = [*own, *(line for line in log.others if line.number > own[-1].last)]
    return ParsedLog([Failure(own), *printed], log.lines, others)
