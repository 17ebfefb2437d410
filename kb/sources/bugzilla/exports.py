"""Reads Bugzilla's XML and CSV exports."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from kb.sources.addresses import Site
from kb.sources.bugzilla.rest import read_bug
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.formats.tables import Row
from kb.sources.formats.xml_stream import text_at, texts_at
from kb.sources.plain import spreadsheet

# The names of elements and of columns, where they are not REST's.
_REST_NAMES = {
    "bug_id": "id",
    "short_desc": "summary",
    "short_short_desc": "summary",
    "bug_status": "status",
    "bug_severity": "severity",
    "creation_ts": "creation_time",
    "opendate": "creation_time",
    "opened": "creation_time",
    "delta_ts": "last_change_time",
    "changeddate": "last_change_time",
    "changed": "last_change_time",
    "updated": "last_change_time",
    "dup_id": "dupe_of",
    "dependson": "depends_on",
    "blocked": "blocks",
    "group": "groups",
    "fixed_in_version": "cf_fixed_in",
}
# The field of a record that each REST field fills.
_FIELDS = {
    name: name for name in ("id", "product", "component", "status", "resolution", "severity", "qa_contact")
}
_FIELDS |= dict.fromkeys(("dupe_of", "depends_on", "blocks", "see_also"), "links")
_FIELDS |= {
    "summary": "title",
    "description": "body",
    "version": "affects",
    "target_release": "targets",
    "target_milestone": "targets",
    "cf_fixed_in": "fixed_in",
    "cf_environment": "environment",
    "cf_release_notes": "solution",
    "creation_time": "created",
    "last_change_time": "updated",
    "groups": "restricted",
}
_XML_LISTS = ("dependson", "blocked", "group", "see_also", "version", "component", "target_release")


def read_xml(root: Element, element: Element, site: Site | None) -> Iterator[TrackerReport]:
    if error := element.get("error"):
        raise SourceError(f"Bugzilla did not export bug {text_at(element, 'bug_id')}: {error}.")
    bug: dict[str, Any] = {child.tag: (child.text or "").strip() for child in element}
    bug |= {tag: texts_at(element, tag) for tag in _XML_LISTS}
    bug["external_bugs"] = [{"ext_bz_bug_id": name} for name in texts_at(element, "external_bugs")]
    if comments := element.findall("long_desc"):
        bug["comments"] = [_comment(comment) for comment in comments]
    address = root.get("urlbase")
    yield from read_bug(_with_rest_names(bug), Site.at(address) if address else site)


def _comment(element: Element) -> dict[str, object]:
    count = text_at(element, "comment_count")
    return ({"count": count} if count else {}) | {
        "creator": text_at(element, "who"),
        "time": text_at(element, "bug_when"),
        "text": text_at(element, "thetext"),
        "is_private": element.get("isprivate", "0") != "0",
    }


def is_bug_list(columns: list[str]) -> bool:
    return "bug_id" in columns and "summary" in (_REST_NAMES.get(column, column) for column in columns)


def read_row(row: Row, site: Site | None) -> Iterator[TrackerReport]:
    row.require_every_cell()
    # For signed-in users Bugzilla writes each backslash as a full-width one.
    bug = {column: ",".join(cells).replace("\uff3c", "\\") for column, cells in row.values().items()}
    added = spreadsheet.values_of(row, _added_columns(row.header.columns))
    for report in read_bug(_with_rest_names(bug) | {"see_also": bug.get("see_also", "").split(", ")}, site):
        yield report.but(**{name: value for name, value in added.items() if not getattr(report, name)})


def fields_of(columns: list[str]) -> dict[str, str]:
    return _own_columns(columns) | _added_columns(columns)


def _own_columns(columns: list[str]) -> dict[str, str]:
    return {each: _FIELDS[name] for each in columns if (name := _REST_NAMES.get(each, each)) in _FIELDS}


def _added_columns(columns: list[str]) -> dict[str, str]:
    """The field for each column that is not Bugzilla's own.

    People add columns to an export, and their own lists may begin "Bug ID, Summary" too.
    """
    own = _own_columns(columns)
    # Bugzilla's URL is where the bug shows, not the bug's own page.
    taken = {*own.values(), "url"} - {"restricted"}
    usual = spreadsheet.fields_of([column for column in columns if column not in own])
    return {column: field for column, field in usual.items() if field not in taken}


def _with_rest_names(bug: dict[str, Any]) -> dict[str, Any]:
    return {_REST_NAMES.get(name, name): value for name, value in bug.items()}
