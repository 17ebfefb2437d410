"""Repairs a line that a console broke in the middle of a word."""

import re

from kb.logs.common_words import common_words
from kb.logs.formats.recognising import role_of
from kb.logs.lines import LogLine
from kb.logs.roles import LineRole

_NARROWEST = 60
_USUAL_WIDTHS = (80, 120)
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]++$")
_FIRST_WORD = re.compile(r"[a-z]++")
_FLOWS_ON = re.compile(r"[a-z0-9_./-](?![^\s:]*+:\s)")


def is_broken(above: LogLine, line: LogLine) -> bool:
    """Whether `line` is the rest of the one above."""
    width = above.width
    if width < _NARROWEST or line.number != above.last + 1 or not line.message or line.width > width:
        return False
    if line.level not in ("", above.level) or line.stamp or above.message[:8] == line.message[:8]:
        return False
    if _splits_a_word(above.message, line.message):
        return True
    if (
        line.role in (LineRole.FRAME, LineRole.RULE, LineRole.WRAPPER)
        or line.role >= LineRole.CAUSE
        or line.indent > above.indent
    ):
        return False
    # Text that is wrapped between words has lines of many lengths.
    is_full = width in _USUAL_WIDTHS or width == line.width or width == len(above.logged) < len(above.message)
    return is_full and bool(_FLOWS_ON.match(line.message)) and not _are_words(above.message, line.message)


def mend(above: LogLine, line: LogLine) -> None:
    """Joins `line` onto the one above."""
    above.message += line.message
    above.last, above.width = line.number, line.width
    line.last = 0  # This marks it as no longer a line of its own.
    above.role = max(above.role, role_of(above.message)) if above.role != LineRole.FRAME else above.role


def _ends(above: str, below: str) -> tuple[str, str]:
    """The last word above and the first word below, or two empty strings."""
    last, first = _LAST_WORD.search(above[-30:]), _FIRST_WORD.match(below)
    return (last[0].lower(), first[0]) if last and first else ("", "")


def _are_words(above: str, below: str) -> bool:
    """Whether both sides of the break are common words in themselves."""
    return all(each in common_words() and (len(each) > 1 or each == "a") for each in _ends(above, below))


def _splits_a_word(above: str, below: str) -> bool:
    """Whether the two sides of the break make a common word only together, as "conne" and "ction" do."""
    return "".join(_ends(above, below)) in common_words() and not _are_words(above, below)
