"""Reads Bugzilla's REST replies. Its other forms are translated into this one."""

import re
from collections.abc import Iterator
from typing import Any

from kb.records import CommentRecord, ErratumRecord, FixRecord, LinkRecord
from kb.sources.addresses import Site, bug_page
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.mining.errata import ERRATUM_NAME, erratum_titled
from kb.sources.mining.fixes import change_url
from kb.sources.values import given, joined, listed, moment

RED_HAT = Site.at("https://bugzilla.redhat.com")
_RED_HAT_FIELDS = frozenset({"data_category", "cf_doc_type", "cf_release_notes", "sub_components"})
_LINK_FIELDS = {
    "dupe_of": "duplicate_of",
    "duplicates": "duplicated_by",
    "blocks": "blocks",
    "depends_on": "depends_on",
}
_TEXT_FIELDS = {
    "product": "product",
    "status": "status",
    "resolution": "resolution",
    "severity": "severity",
    "cf_environment": "environment",
    "cf_release_notes": "solution",
}


def is_bug(document: dict[str, Any]) -> bool:
    marks = ("last_change_time", "creation_time", "assigned_to", "is_open", "op_sys")
    return "summary" in document and "title" not in document and any(mark in document for mark in marks)


def is_comment_list(document: dict[str, Any]) -> bool:
    return isinstance(document.get("bugs"), dict)


def read_bug(bug: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    if "summary" not in bug:
        held = "change history" if "history" in bug else "no summary"
        raise SourceError(f"Bug {bug['id']} has {held} and no fields to import. Export it from /rest/bug.")
    site = site or (RED_HAT if _RED_HAT_FIELDS & bug.keys() else Site("bugzilla"))
    outside = list(_outside_facts(bug))
    is_complete = "depends_on" in bug
    yield TrackerReport.model_validate(
        {name: given(bug[field]) for field, name in _TEXT_FIELDS.items() if field in bug}
        | {
            "id": bug["id"],
            "tracker": site.name,
            "url": site.page(f"show_bug.cgi?id={bug['id']}"),
            "title": (bug["summary"] or "").strip() or f"Bug {bug['id']}",
            "body": bug.get("description"),
            "component": joined(listed(bug["component"])) if "component" in bug else None,
            "reporter": bug.get("creator"),
            "qa_contact": bug.get("qa_contact"),
            "created": moment(bug.get("creation_time")),
            "updated": moment(bug.get("last_change_time")),
            "restricted": _is_restricted(bug),
            "affects": _versions(bug, "version"),
            "targets": _versions(bug, "target_release", "target_milestone"),
            "fixed_in": _fixed_in(bug),
            "links": [*_links(bug), *_of_type(outside, LinkRecord)] or ([] if is_complete else None),
            "fixes": _of_type(outside, FixRecord) or ([] if bug.get("external_bugs") else None),
            "errata": _of_type(outside, ErratumRecord),
        }
        | (_thread(bug["comments"]) if "comments" in bug else {})
    )


def read_comment_list(document: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    for bug_id, bug in document["bugs"].items():
        if comments := bug.get("comments"):
            # A reply of comments alone may hold only the newest ones.
            thread = _thread(comments) | {"has_all_comments": False}
            yield TrackerReport.model_validate(
                {"id": bug_id, "tracker": site.name if site else "bugzilla"} | thread
            )


def _thread(comments: list[dict[str, Any]]) -> dict[str, object]:
    """A report's body and comments. Comment 0 is the body, unless it is private: the body is for everyone."""
    records = [
        CommentRecord(
            key=str(comment.get("count", position)),
            author=comment.get("creator") or comment.get("author") or "",
            created=moment(comment.get("creation_time") or comment.get("time")),
            body=comment["text"].strip(),
            restricted=bool(comment.get("is_private") or comment.get("private_groups")),
        )
        for position, comment in enumerate(comments)
    ]
    public_description = [record for record in records if record.key == "0" and not record.restricted]
    return {
        "body": "".join(record.body for record in public_description),
        "comments": [record for record in records if record not in public_description],
        "has_all_comments": True,
    }


def _is_restricted(bug: dict[str, Any]) -> bool | None:
    if bug.get("groups") or bug.get("cf_embargoed") or (bug.get("data_category") or "Public") != "Public":
        return True
    return False if "groups" in bug or "data_category" in bug else None


def _versions(bug: dict[str, Any], *fields: str) -> list[str] | None:
    if not any(field in bug for field in fields):
        return None
    return [version for field in fields for version in listed(bug.get(field)) if re.search(r"\d", version)]


def _fixed_in(bug: dict[str, Any]) -> list[str] | None:
    if "cf_fixed_in" not in bug:
        return None
    # "libfoo 1.2" names another program's version, so a name stays with its number.
    items = [re.split(r"(?<=\d)\s+|(?<=\d[a-z])\s+", item) for item in listed(bug["cf_fixed_in"], ",;")]
    return [version for item in items for version in item if re.search(r"\d", version)]


def _links(bug: dict[str, Any]) -> Iterator[LinkRecord]:
    for field, kind in _LINK_FIELDS.items():
        for other in listed(bug.get(field), ", "):
            if other.isdigit():
                yield LinkRecord.model_validate({"kind": kind, "id": other})
    if (original := given(bug.get("cf_clone_of"))).isdigit():
        # Bugs are also cloned for other components. A backport depends on its original.
        is_backport = original in listed(bug.get("depends_on"), ", ")
        yield LinkRecord(kind="backport_of", id=original, suggested=not is_backport)


def _outside_facts(bug: dict[str, Any]) -> Iterator[FixRecord | LinkRecord | ErratumRecord]:
    """The fixes, links and errata in "See Also" and in the links to other trackers."""
    for url in bug.get("see_also") or ():
        yield from _linked(url, is_merged=False)
    for outside in bug.get("external_bugs") or ():
        name, kind = str(outside["ext_bz_bug_id"]), outside.get("type") or {}
        url = (kind.get("full_url") or f"{kind.get('url', '')}%id%").replace("%id%", name)
        state = given(outside.get("ext_status")).lower()
        if ERRATUM_NAME.fullmatch(name):
            erratum = erratum_titled(name, given(outside.get("ext_description")), url)
            yield erratum.but(suggested=state not in ("", "shipped_live"))
        elif state not in ("closed", "abandoned") or not change_url(url):
            yield from _linked(url, is_merged=state in ("", "merged"))


def _linked(url: str, *, is_merged: bool) -> Iterator[FixRecord | LinkRecord]:
    if change := change_url(url):
        yield FixRecord(url=change, suggested=not is_merged)
    elif page := bug_page(url):
        yield LinkRecord(kind="related", tracker=page.site.name, id=page.id)


def _of_type(facts: list[FixRecord | LinkRecord | ErratumRecord], kind: type) -> list[object]:
    return [fact for fact in facts if isinstance(fact, kind)]
