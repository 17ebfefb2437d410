"""CSV downloads that a spreadsheet opens as plain text."""

import csv
import io
from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_FORMULA_STARTS = ("=", "+", "-", "@", "\N{FULLWIDTH EQUALS SIGN}")
_CHUNK = 64 * 1024


def csv_response(filename: str, rows: Iterable[Iterable[str]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename) or ""}
    return StreamingHttpResponse(_chunks(rows), content_type="text/csv; charset=utf-8", headers=headers)


def _chunks(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\N{BYTE ORDER MARK}")  # Without it Excel does not read UTF-8.
    # Quotes keep a cell whole where the list separator is a semicolon.
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow([cell if cell[:1].isalnum() else _defused_formula(cell) for cell in row])
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _defused_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
