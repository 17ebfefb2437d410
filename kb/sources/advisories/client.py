"""Fetches a publisher's directory of CSAF advisories."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from kb.sources.advisories.csaf import read_advisory
from kb.sources.client import ChangeRow, Client, change_row
from kb.sources.entries import Entry, SourceError


class CsafClient(Client):
    """Follows the directory that holds changes.csv. The query is the start of the wanted paths: `2024/`."""

    # The time in changes.csv is the document's own, often days before the document appears.
    lists_everything = True

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        file = io.BytesIO()
        self.http.download("changes.csv", file)
        if file.getvalue().lstrip().startswith(b"<"):
            raise SourceError("changes.csv is a web page, perhaps to sign in. Check the address.")
        rows = csv.reader(file.getvalue().decode("utf-8-sig").splitlines())
        listed = (change_row(row[0], row[1]) for row in rows if row and row[0].startswith(self.query))
        return iter(sorted(listed, key=lambda each: each.time))

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        return read_advisory(self.http.get(bug_id), None)
