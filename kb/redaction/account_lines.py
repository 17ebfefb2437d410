"""Finds a password on a line that holds little but a user's name and that password.

Such lines are in ftp's scripts (`user NAME PASSWORD`) and PgBouncer's userlist.txt (`"NAME" "PASSWORD"`).
They could also be ordinary text, so a plain word goes only if the lines above say which program reads it.
"""

from collections.abc import Iterator

from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import Value, is_secret

_LINE = (
    r"""(?m)^(?:\d[\d:.T-]+\dZ )?[ \t>+]*"""
    r"""(?:user [\w.@\\-]+ "?([^\s"=:;]+)"?|"[\w.@-]+" +"([^\r\n"]+)"(?: +"")?)[ \t]*\r?$"""
)
_HINT = r"""(?m)(?:^|\dZ )[ \t>+]*(?:user |"[\w.@-]+" +")"""
# For each group of the line, this matches the end of the text above it, if that announces such a line.
_ABOVE = {
    1: regex(rb"(?m)(?:\b[lst]?ftp [^\n]*<<(?:.*\n){1,5}|(?:\bftp -.*|^[ \t]*open \S+(?: \d+)?\r?)\n)\Z"),
    2: regex(rb'(?:userlist|auth_file)[^\n]*\n(?:[^\n"]*"[^\n]*"\s*\n|\s*\n|```\w*\n)*+\Z'),
}
_REACH = 2048


def _passwords(data: bytes, cues: Cues) -> Iterator[Span]:
    for line in cues:
        start, end = line.span(line.lastindex)
        is_announced = _ABOVE[line.lastindex].search(data, max(line.start() - _REACH, 0), line.start())
        if not is_announced and data[start : start + 1] == b"/":
            continue  # This is a request or a command with its path, as in `"GET" "/items?id=3"`.
        value = Value(data[start:end], start, True, end)
        if is_secret(value, Secrecy.CERTAIN if is_announced else Secrecy.LIKELY):
            yield value.span


FINDER = Finder(_LINE, _passwords, _HINT)
