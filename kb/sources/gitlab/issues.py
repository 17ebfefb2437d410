"""Reads GitLab's issues and their notes, from the REST API or from `glab issue list --output json`."""

import re
from collections.abc import Iterator

from kb.records import CommentRecord, FixRecord, LinkRecord
from kb.sources.addresses import Site
from kb.sources.entries import TrackerReport
from kb.sources.issue_fields import is_bot, labelled_fields, milestone_fields, without_hints
from kb.sources.kinds import Document
from kb.sources.values import given, moment

_ISSUE_PAGE = re.compile(r"(?P<site>https?://.+?)(?:/-)?/(?:issues|work_items)/(?:incident/)?(?P<id>\d+)$")
# GitLab has no field for why an issue was closed, so projects say it with labels.
_UNFIXED_LABELS = {
    "duplicate": re.compile(r"(?i)\bduplicate\b"),
    "not planned": re.compile(
        r"(?i)won'?t[ _-]?(?:fix|do)|\binvalid\b|not[ _-]a[ _-]bug|\bstale\b|auto[ _-]?closed|\brejected\b"
        r"|(?:not|cannot|can't)[ _-]reproduc|out[ _-]of[ _-]scope"
    ),
}
_DUPLICATE_NOTE = re.compile(r"marked this \w+ as a duplicate of (?P<project>[\w./-]*)#(?P<id>\d+)")
_CLOSING_NOTE = re.compile(
    r"closed (?:via|with) (?:merge request !(?P<request>\d+)|commit (?P<commit>[0-9a-f]{7,40}))$"
)


def is_issue(document: Document) -> bool:
    return "iid" in document and "title" in document and "project_id" in document


def is_note(document: Document) -> bool:
    return "noteable_type" in document and "body" in document


def read_issue(issue: Document, site: Site | None) -> Iterator[TrackerReport]:
    """The report for an issue. A merge request or a milestone, which has the same fields, gives none."""
    page = _ISSUE_PAGE.match(issue.get("web_url") or "")
    if "source_branch" in issue or (issue.get("web_url") and not page):
        return
    site = Site.at(page["site"], "gitlab") if page else site or Site("gitlab")
    number = page["id"] if page else issue["iid"]
    labels = [each if isinstance(each, str) else each["name"] for each in issue.get("labels") or ()]
    notes = issue.get("notes", issue.get("Notes"))
    events = [note for note in notes or () if note.get("system")]
    originals = list(_originals(events, site))
    is_closed = issue.get("state") == "closed"
    resolution = _resolution(issue, labels, originals) if is_closed else ""
    yield TrackerReport.model_validate(
        {
            "id": number,
            "tracker": site.name,
            "url": site.page(f"-/issues/{number}"),
            "title": issue["title"],
            "body": without_hints(issue["description"]) if "description" in issue else None,
            "reporter": (issue.get("author") or {}).get("username"),
            "product": site.project or None,
            "status": "closed" if is_closed else "open",
            "resolution": resolution,
            "severity": given(issue.get("severity")).lower().replace("unknown", "") or None,
            "created": moment(issue.get("created_at")),
            "updated": moment(issue.get("updated_at")),
            # Only the client knows whether the whole project is private.
            "restricted": issue.get("confidential") or issue.get("in_private_project"),
            "comments": None
            if notes is None
            else [_comment(each) for each in notes if not each.get("system")],
            "links": originals[-1:] if resolution == "duplicate" and originals else None,
            "fixes": list(_fixes(issue, events, site)) if is_closed and notes is not None else None,
        }
        | milestone_fields(issue, is_fixed=resolution == "completed")
        | labelled_fields(labels)
    )


def read_note(note: Document, site: Site | None) -> Iterator[TrackerReport]:
    if note["noteable_type"] == "Issue" and not note.get("system"):
        yield TrackerReport(
            id=note["noteable_iid"], tracker=site.name if site else "gitlab", comments=(_comment(note),)
        )


def _comment(note: Document) -> CommentRecord:
    author = note.get("author") or {}
    return CommentRecord(
        key=note["id"],
        author=author.get("username", ""),
        created=moment(note.get("created_at")),
        body=without_hints(note["body"]),
        restricted=bool(note.get("internal") or note.get("confidential")),
        role="bot" if author.get("bot") or is_bot(author.get("username", "")) else "",
    )


def _resolution(issue: Document, labels: list[str], originals: list[LinkRecord]) -> str:
    if originals or (issue.get("_links") or {}).get("closed_as_duplicate_of"):
        return "duplicate"
    if issue.get("moved_to_id"):
        return "moved"
    return next(
        (name for name, label in _UNFIXED_LABELS.items() if any(map(label.search, labels))), "completed"
    )


def _originals(events: list[Document], site: Site) -> Iterator[LinkRecord]:
    """Links to the issues that this one was marked a duplicate of since it was last reopened."""
    bodies = [note["body"] for note in sorted(events, key=lambda note: note.get("created_at", ""))]
    reopened = max((place for place, body in enumerate(bodies) if body == "reopened"), default=0)
    for found in filter(None, map(_DUPLICATE_NOTE.match, bodies[reopened:])):
        project = found["project"].lower()
        base = site.name.partition("/")[0] if "/" in project else site.name.rpartition("/")[0]
        yield LinkRecord(kind="duplicate_of", id=found["id"], tracker=f"{base}/{project}" if project else "")


def _fixes(issue: Document, events: list[Document], site: Site) -> Iterator[FixRecord]:
    """The merge requests and commits that closed the issue. The client adds `closed_by_merge_requests`."""
    for request in issue.get("closed_by_merge_requests", ()):
        if request["state"] == "merged":
            # The token may see a merge request in a project that the issue's readers cannot.
            yield FixRecord(url=request["web_url"], restricted=request["project_id"] != issue["project_id"])
    for found in filter(None, (_CLOSING_NOTE.match(note["body"]) for note in events)):
        path = f"merge_requests/{found['request']}" if found["request"] else f"commit/{found['commit']}"
        if url := site.page(f"-/{path}"):
            yield FixRecord(url=url)
