"""Reads a team's own list of bugs, with its columns named as people name them."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kb.records import Record
from kb.redaction.redact import redact
from kb.sources.addresses import URL, Site, digest_id
from kb.sources.entries import SheetRow
from kb.sources.formats.tables import Row
from kb.sources.values import given, listed, moment

# Each field that a column can fill, and its other usual names, the surest first. Only letters are compared.
_USUAL_NAMES = {
    "id": "external id, bug id, issue id, defect id, ticket id, bug number, issue number, ticket number, "
    "bug no, issue no, key, number, ticket, no, nr, ref",
    "title": "summary, bug title, issue title, short description, subject, headline, known issue, "
    "name, issue",
    "body": "description, details, bug description, issue description, problem description, problem, "
    "steps to reproduce",
    "symptoms": "symptom, error message, error messages, error, errors, error text, error output, error log, "
    "log message, log excerpt, log, logs, message, stack trace, traceback, exception",
    "workaround": "workarounds, known workaround, mitigation, temporary fix",
    "cause": "root cause",
    "solution": "remedy, how to fix, permanent fix",
    "affects": "version, versions, affected, affected version, affected versions, affects version, "
    "affects versions, versions affected, affected release, affected releases, found in, found in version, "
    "seen in",
    "fixed_in": "fix version, fix versions, fixed version, fixed versions, fixed in version, "
    "fixed in release, fix release, resolved in",
    "targets": "target, target version, target release, target milestone, milestone",
    "not_affected": "unaffected, unaffected versions",
    "platforms": "platform, affected platforms",
    "product": "project",
    "component": "components, module, area",
    "status": "state",
    "resolution": "",
    "severity": "priority",
    "environment": "",
    "fixes": "fix, pull request, pull requests, pr, merge request, commit, fix link",
    "errata": "erratum, advisory",
    "url": "bug url, issue url, bug link, issue link",
    "qa_contact": "",
    "created": "created at, created on, date created, reported on, date reported, opened",
    "updated": "updated at, updated on, last updated, last modified",
    "restricted": "private, confidential, internal, internal only, embargoed",
    "solved_by_configuration": "",
    "tracker": "",
}
FIELDS = tuple(_USUAL_NAMES)
_NAME_LISTS = ("affects", "fixed_in", "not_affected", "targets", "platforms")
_PROSE = ("body", "workaround", "cause", "solution", "environment")
# Several columns can fill one of these. Any other field takes the column with the surest name.
_JOINED = frozenset({*_NAME_LISTS, *_PROSE, "symptoms", "fixes", "errata", "restricted"})
# A list of only two columns has an error or a problem, and one of these.
_BESIDE_AN_ERROR = ("id", "workaround", "solution", "fixes", "cause")
_NO = ("no", "n", "false", "f", "0", "off", "public")
_TITLE_LENGTH = 200


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


_MEANINGS = {
    _letters(name): (rank, field)
    for field, names in _USUAL_NAMES.items()
    for rank, name in enumerate(filter(None, [field, *names.split(",")]))
}


def fields_of(columns: list[str]) -> dict[str, str]:
    """The field that each column fills. A column that fills none is left out."""
    meant = sorted(
        (*_MEANINGS[name], column) for column in columns if (name := _letters(column)) in _MEANINGS
    )
    fields: dict[str, str] = {}
    for _, field, column in meant:
        if field in _JOINED or field not in fields.values():
            fields[column] = field
    return fields


def is_spreadsheet(columns: list[str]) -> bool:
    """Whether these columns are a list of bugs. Without a title column, more of them must be known."""
    fields = set(fields_of(columns).values())
    if "title" in fields:
        return len(fields) > 1
    is_bare_pair = len(fields) == len(columns) == 2 and not fields.isdisjoint(_BESIDE_AN_ERROR)
    return (len(fields) > 2 or is_bare_pair) and not fields.isdisjoint(("symptoms", "body"))


def read_row(row: Row, site: Site | None) -> Iterator[Record]:
    values = values_of(row, fields_of(row.header.columns))
    error = "\n".join(symptom["text"] for symptom in values.get("symptoms", ()))
    body = values.get("body", "")
    values["id"] = values.get("id") or digest_id(values.get("title", error), body)
    if "title" not in values:
        # Secrets go first, as one that is cut in half is no longer recognised.
        first_line = redact(error or body).partition("\n")[0]
        values["title"] = textwrap.shorten(first_line, _TITLE_LENGTH, placeholder="…")
    yield SheetRow.model_validate(({"tracker": site.name} if site else {}) | values)


def values_of(row: Row, fields: dict[str, str]) -> dict[str, Any]:
    """The row as a record's fields, given the field of each column to read."""
    cells: dict[str, list[str]] = defaultdict(list)
    for column, filled in row.values().items():
        if column in fields:
            cells[fields[column]] += filled
    # A column named "Fix" holds an address in one list, and what to do in another.
    if advice := [cell for cell in cells.get("fixes", ()) if given(cell) and not URL.search(cell)]:
        cells["solution"] += advice
    values = {field: _value(field, filled) for field, filled in cells.items()}
    return {field: value for field, value in values.items() if value is not None}


def _value(field: str, cells: list[str]) -> object:
    """The field's value, or None to leave it as stored. For most fields, an empty cell clears it."""
    text = "\n".join(cells)
    match field:
        case _ if field in _NAME_LISTS:
            return listed(text, ",;|")
        case _ if field in _PROSE:
            return "\n\n".join(filter(given, cells))
        case "created" | "updated":
            return moment(text)
        case "fixes":
            return [{"url": url} for url in URL.findall(re.sub(r"[,;](?=http)", " ", text))]
        case "errata":
            return [{"name": erratum} for erratum in listed(text, ",;|")]
        case "symptoms":
            return [{"text": cell} for cell in cells if given(cell)] or None
        case "restricted":
            # Any mark restricts, since a bug that is wrongly public is the worse mistake.
            return any(given(cell) and cell.lower() not in _NO for cell in cells) if cells else None
        case "tracker" | "solved_by_configuration":
            return text or None
    return text
