"""Removes secrets from text."""

from functools import cache

from kb.redaction import (
    account_lines,
    assignments,
    commands,
    fixed_forms,
    kubernetes,
    named_values,
    tables,
    windows_commands,
)
from kb.redaction.patterns import regex
from kb.redaction.scanning import BLOCK_SIZE, Scanner, Span

MARKER = "[REDACTED]"
_MARKER = MARKER.encode()
_SHORTEST = len("pwd=abc")
_REACH = 8 * 1024  # No finder judges a value by text that is further away.
_LINE_BREAK = regex(rb"[\r\n]")
_END_OF_CODE = regex(rb"`[.,:;!?)]{0,3}\Z")


def redact(text: str) -> str:
    """Replace each secret with a marker. Line numbers are kept, and a second pass changes nothing."""
    if len(text) < _SHORTEST:
        return text
    data = text.encode("utf-8", "surrogatepass")
    if len(data) < BLOCK_SIZE and not _scanner().hinted(data):
        return text
    redacted = redact_bytes(data)
    return text if redacted is data else redacted.decode("utf-8", "surrogatepass")


def redact_bytes(data: bytes) -> bytes:
    """Does what `redact` does, for text in UTF-8. It returns the same object if there is no secret."""
    parts = None
    # A marker changes how the text near it reads, so that is read again until nothing is left.
    while secrets := [span for span in _scanner().secrets(data, parts) if _is_unmarked(data, *span)]:
        data, markers = _with_markers(data, secrets)
        parts = _lines_near(data, markers)
    return data


@cache
def _scanner() -> Scanner:
    return Scanner(
        [
            *fixed_forms.FINDERS,
            account_lines.FINDER,
            assignments.FINDER,
            named_values.FINDER,
            *commands.FINDERS,
            windows_commands.FINDER,
            *tables.FINDERS,
            kubernetes.FINDER,
        ]
    )


def _marker_around(data: bytes, position: int) -> int:
    """Where the marker starts that the byte at `position` is part of, or -1."""
    return data.find(_MARKER, max(position - len(_MARKER) + 1, 0), position + len(_MARKER))


def _is_unmarked(data: bytes, start: int, end: int) -> bool:
    """Whether a span still needs a marker: it is not empty, and starts neither in a marker nor at a line's
    end.
    """
    return start < end and _marker_around(data, start) < 0 and not _LINE_BREAK.match(data, start)


def _with_markers(data: bytes, secrets: list[Span]) -> tuple[bytes, list[int]]:
    """The text with a marker for each secret, and the position at which each marker ends."""
    result, markers, position = bytearray(), [], 0
    for start, end in sorted(_widened(data, *_within_code(data, *span)) for span in secrets):
        if start >= position:
            result += data[position:start] + _MARKER
        result += b"".join(_LINE_BREAK.findall(data, max(start, position), end))
        markers.append(len(result))
        position = max(position, end)
    return bytes(result + data[position:]), markers


def _lines_near(data: bytes, positions: list[int]) -> list[Span]:
    """Runs of whole lines that do not overlap, and reach past each position on both sides."""
    parts: list[Span] = []
    for position in positions:
        done = parts[-1][1] if parts else 0
        if position + _REACH > done and done < len(data):
            start = data.rfind(b"\n", 0, max(position - _REACH, 0)) + 1
            end = data.find(b"\n", position + 2 * _REACH) + 1 or len(data)
            parts.append((parts.pop()[0] if parts and start <= done else start, end))
    return parts


def _within_code(data: bytes, start: int, end: int) -> Span:
    """The span without the backtick that closes Markdown's inline code around it."""
    closing = _END_OF_CODE.search(data, max(start + 1, end - 4), end)
    if closing and data[max(start - _REACH, 0) : start].rpartition(b"\n")[2].count(b"`") % 2:
        return start, closing.start()
    return start, end


def _widened(data: bytes, start: int, end: int) -> Span:
    """The span with the rest of any character or marker that it cuts through."""
    # In UTF-8, a byte of the form 10xxxxxx continues a character.
    while start and data[start] & 0xC0 == 0x80:
        start -= 1
    while end < len(data) and data[end] & 0xC0 == 0x80:
        end += 1
    marker = _marker_around(data, end - 1)
    return start, end if marker < 0 else marker + len(_MARKER)
