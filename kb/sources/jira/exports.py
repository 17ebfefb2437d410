"""Reads Jira's CSV and XML exports."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from kb.sources.addresses import Site, bug_page
from kb.sources.entries import UNNUMBERED, TrackerReport
from kb.sources.formats.html import markdown_of
from kb.sources.formats.tables import Row
from kb.sources.formats.xml_stream import text_at, texts_at
from kb.sources.jira.rest import Markdown, read_issue

_SINGLE_FIELDS = ("summary", "status", "resolution", "priority", "created", "updated")
_SINGLE_COLUMNS = {name: name for name in (*_SINGLE_FIELDS, "description", "environment")}
_SINGLE_COLUMNS |= {"project_name": "project", "security_level": "security"}
_LIST_COLUMNS = {"affects_version": "versions", "component": "components"}
_LINK_COLUMN = re.compile(r"(inward|outward)_issue_link_(.+)")


def is_issue_list(columns: list[str]) -> bool:
    return "issue_key" in columns and "summary" in columns


def read_row(row: Row, site: Site | None) -> Iterator[TrackerReport]:
    row.require_every_cell()
    values = row.values()
    fields: dict[str, Any] = {}
    for column, cells in values.items():
        # Server writes "Fix Version/s" and Cloud "Fix versions".
        singular = re.sub(r"_?s$", "", column)
        if column in _SINGLE_COLUMNS:
            fields[_SINGLE_COLUMNS[column]] = "\n".join(cells)
        elif singular in _LIST_COLUMNS:
            fields[_LIST_COLUMNS[singular]] = cells
        elif singular == "fix_version":
            fields["fixVersions"] = [{"name": cell} for cell in cells]
        elif singular == "comment":
            fields["comment"] = {"comments": [_csv_comment(*numbered) for numbered in enumerate(cells, 1)]}
        elif link := _LINK_COLUMN.fullmatch(column):
            fields.setdefault("issuelinks", []).extend(_link(link[2], link[1], key) for key in cells)
        elif column.startswith("custom_field_"):
            fields[column.removeprefix("custom_field_").replace("_", " ")] = _one_or_all(cells)
    is_marked = "security_level" in row.header.columns and not any(fields.get("comment", {}).values())
    for report in read_issue({"key": "".join(values["issue_key"]), "fields": fields}, site, {}):
        yield report if is_marked or report.restricted else report.but(restricted=None)


def _csv_comment(position: int, cell: str) -> dict[str, object]:
    """A comment in REST's shape. The export gives comments no ids, and does not mark restricted ones."""
    parts = cell.split(";", 2)
    has_byline = len(parts) == 3 and re.search(r"\d:\d\d", parts[0])
    created, author, body = parts if has_byline else (None, None, cell)
    return {"id": f"{UNNUMBERED}{position}", "created": created, "author": author, "body": body}


def read_xml(root: Element, item: Element, site: Site | None) -> Iterator[TrackerReport]:
    fields: dict[str, Any] = {name: text_at(item, name) for name in (*_SINGLE_FIELDS, "project", "security")}
    comments = [_xml_comment(comment) for comment in item.iterfind("comments/comment")]
    fields |= {
        "description": _converted(text_at(item, "description")),
        "environment": _converted(text_at(item, "environment")),
        "components": texts_at(item, "component"),
        "versions": texts_at(item, "version"),
        "fixVersions": [{"name": name} for name in texts_at(item, "fixVersion")],
        "comment": {"comments": comments},
        "issuelinks": [
            _link(text_at(kind, "name"), side, key)
            for kind in item.iterfind("issuelinks/issuelinktype")
            for side in ("inward", "outward")
            for key in texts_at(kind, f"{side}links/issuelink/issuekey")
        ],
    }
    for field in item.iterfind("customfields/customfield"):
        values = [_converted(text) for text in texts_at(field, "customfieldvalues/customfieldvalue")]
        fields.setdefault(text_at(field, "customfieldname"), _one_or_all(values))
    page = bug_page(text_at(item, "link"))
    yield from read_issue({"key": _key(item), "fields": fields}, page.site if page else site, {})


def _key(item: Element) -> str:
    if not (key := text_at(item, "key")):
        raise KeyError("key")
    return key


def _xml_comment(comment: Element) -> dict[str, object]:
    levels = [value for name, value in comment.items() if name.endswith("level")]
    return {**comment.attrib, "body": _converted(comment.text or ""), "visibility": any(levels)}


def _converted(html: str) -> Markdown:
    return Markdown(markdown_of(html))


def _link(kind: str, side: str, key: str) -> dict[str, object]:
    return {"type": {"name": kind}, f"{side}Issue": {"key": key}}


def _one_or_all(values: list[str] | list[Markdown]) -> object:
    return values[0] if len(values) == 1 else values
