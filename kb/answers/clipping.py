"""Keeps what is shown of a log small, however long its lines are."""

from kb.report.schema import Line

LINE_LENGTH = 500
EXCERPT_LENGTH = 8000
MOST_MATCHED_LINES = 30
_BEFORE_MATCH = 80  # The characters of a long line that are kept ahead of its first match.


def clipped(text: str, length: int = LINE_LENGTH) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def clipped_line(number: int, text: str, spans: tuple[tuple[int, int], ...] = ()) -> Line:
    """Returns a line for display. A long line is cut down to the part where its first match is."""
    if len(text) <= LINE_LENGTH:
        return Line(number, text, spans)
    if spans and (skipped := min(spans)[0] - _BEFORE_MATCH) > 0:
        text = f"…{text[skipped : skipped + LINE_LENGTH]}"
        spans = tuple((start - skipped + 1, end - skipped + 1) for start, end in spans)
    shown = tuple((start, min(end, LINE_LENGTH)) for start, end in spans if start < LINE_LENGTH)
    return Line(number, clipped(text), shown)
