"""Reads Jira's REST replies, Server and Cloud. Its exports are translated into this form."""

from collections.abc import Iterator, Mapping
from typing import Any

from kb.records import CommentRecord, FixRecord, LinkRecord
from kb.sources.addresses import URL, Site, bug_page
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.jira import adf, wiki
from kb.sources.mining.fixes import change_url
from kb.sources.values import given, joined, listed, moment

# These are the custom fields of well-known sites, for files that lack their names.
_KNOWN_NAMES = {
    "issues.redhat.com": {
        "customfield_10855": "Target Version",
        "customfield_12319940": "Target Version",
        "customfield_12315948": "QA Contact",
        "customfield_12316142": "Severity",
        "customfield_12310220": "Git Pull Request",
    }
}
_LINK_KINDS = {
    ("duplicate", "outwardIssue"): "duplicate_of",
    ("duplicate", "inwardIssue"): "duplicated_by",
    ("block", "outwardIssue"): "blocks",
    ("block", "inwardIssue"): "depends_on",
    ("depend", "outwardIssue"): "depends_on",
    ("depend", "inwardIssue"): "blocks",
    ("clone", "outwardIssue"): "backport_of",
}


class Markdown(str):
    """A body that an export's reader has converted already."""


def is_issue(document: dict[str, Any]) -> bool:
    return "key" in document and isinstance(document.get("fields"), dict)


def is_comment_page(document: dict[str, Any]) -> bool:
    return "comments" in document and "startAt" in document


def read_issue(issue: dict[str, Any], site: Site | None, names: Mapping[str, str]) -> Iterator[TrackerReport]:
    """The report for an issue. `names` gives each custom field's name by its id, which differs by site."""
    key, fields = issue["key"], issue.get("fields") or {}
    if "summary" not in fields:
        raise SourceError(f"{key} has no fields to import. Search again with fields=*all.")
    if "/rest/" in issue.get("self", ""):
        site = Site.at(issue["self"].partition("/rest/")[0])
    site = site or Site("jira")
    names = {**_KNOWN_NAMES.get(site.name, {}), **names, **issue.get("names", {})}
    custom = {names.get(field, field).lower(): value for field, value in fields.items() if value}
    shipped = [each for each in fields.get("fixVersions") or () if each.get("released", True)]
    planned = [each for each in fields.get("fixVersions") or () if each not in shipped]
    remote = [each["object"] for each in issue.get("remotelinks", ())]
    viewers = (fields.get("issuerestriction") or {}).get("issuerestrictions")
    fixes = list(_fixes(custom.get("git pull request"), remote))
    thread = fields.get("comment") or {}
    stated: dict[str, dict[str, object]] = {
        "description": {"body": _text(fields.get("description"))},
        "environment": {"environment": _text(fields.get("environment"))},
        "project": {"product": joined(_names(fields.get("project")))},
        "components": {"component": joined(_names(fields.get("components")))},
        "status": {"status": joined(_names(fields.get("status")))},
        "resolution": {"resolution": joined(_names(fields.get("resolution")))},
        "versions": {"affects": _names(fields.get("versions"))},
        "fixVersions": {
            "fixed_in": _names(shipped),
            "targets": _names(planned) + _names(custom.get("target version") or custom.get("target release")),
        },
        "issuelinks": {
            "links": [*_links(fields), *_remote_links(remote)],
        },
        "comment": {
            "comments": [_comment(comment) for comment in thread.get("comments", ())],
            "has_all_comments": len(thread.get("comments", ())) == thread.get("total"),
        },
    }
    yield TrackerReport.model_validate(
        {name: value for field in stated.keys() & fields.keys() for name, value in stated[field].items()}
        | {
            "id": key,
            "tracker": site.name,
            "url": site.page(f"browse/{key}"),
            "title": given(fields["summary"]) or key,
            "severity": joined(_names(custom.get("severity") or fields.get("priority"))) or None,
            "reporter": joined(_names(fields.get("reporter"))),
            "qa_contact": joined(_names(custom.get("qa contact"))) or None,
            "platforms": _names(custom.get("cloud platform") or custom.get("platform")) or None,
            "workaround": _prose(custom.get("workaround description") or custom.get("workaround")),
            "cause": _prose(custom.get("root cause")),
            "solution": _prose(custom.get("release note text")),
            "fixes": fixes if fixes or "remotelinks" in issue else None,
            "created": moment(fields.get("created")),
            "updated": moment(fields.get("updated")),
            "restricted": bool(fields.get("security") or viewers),
        }
    )


def read_comment_page(page: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    for comment in page["comments"]:
        if not (issue := bug_page(comment.get("self", ""))):
            raise SourceError("These Jira comments do not name their issue's key. Export the issue itself.")
        yield TrackerReport(id=issue.id, tracker=issue.site.name, comments=(_comment(comment),))


def _text(body: Any) -> str:
    if isinstance(body, Markdown):
        return str(body)
    return adf.markdown_of(body).strip() if isinstance(body, dict) else wiki.markdown_of(body or "")


def _prose(value: Any) -> str | None:
    """A custom field's text, or None if it is no text: a field of that name may be a tick box or a choice."""
    is_text = isinstance(value, str) or (isinstance(value, dict) and value.get("type") == "doc")
    return given(_text(value)) or None if is_text else None


def _names(value: Any) -> list[str]:
    """What a person would see in a field, be it text, a choice, a user or a list of them."""
    return listed(
        [
            each.get("displayName") or each.get("name") or each.get("value")
            if isinstance(each, dict)
            else each
            for each in (value if isinstance(value, list) else [value])
        ]
    )


def _comment(comment: dict[str, Any]) -> CommentRecord:
    return CommentRecord(
        key=comment["id"],
        author=joined(_names(comment.get("author"))),
        created=moment(comment.get("created")),
        body=_text(comment.get("body")),
        restricted=bool(comment.get("visibility")) or _is_internal(comment),
    )


def _is_internal(comment: dict[str, Any]) -> bool:
    """Whether it is a service desk's note for agents. Data Center marks that only in a property."""
    marks = {each["key"]: each.get("value") or {} for each in comment.get("properties") or ()}
    is_internal = str(marks.get("sd.public.comment", {}).get("internal")).lower() == "true"
    is_kept_back = str(marks.get("sd.allow.public.comment", {}).get("allow")).lower() == "false"
    return is_internal or is_kept_back or comment.get("jsdPublic") is False


def _links(fields: dict[str, Any]) -> Iterator[LinkRecord]:
    links = []
    for link in fields.get("issuelinks") or ():
        side = "inwardIssue" if "inwardIssue" in link else "outwardIssue"
        name = link["type"]["name"].lower()
        kinds = (kind for (start, end), kind in _LINK_KINDS.items() if name.startswith(start) and end == side)
        links.append((next(kinds, "related"), link[side]["key"]))
    # People often draw this link backwards, so it counts only on an issue that was closed as a duplicate.
    is_duplicate = "duplicate" in joined(_names(fields.get("resolution"))).lower()
    for kind, key in links:
        is_doubtful = (kind == "duplicate_of" and not is_duplicate) or (
            kind == "backport_of" and ("depends_on", key) not in links
        )
        yield LinkRecord.model_validate({"kind": kind, "id": key, "suggested": is_doubtful})


def _remote_links(remote: list[dict[str, Any]]) -> Iterator[LinkRecord]:
    for page in filter(None, (bug_page(each["url"]) for each in remote)):
        yield LinkRecord(kind="related", tracker=page.site.name, id=page.id)


def _fixes(pull_requests: Any, remote: list[dict[str, Any]]) -> Iterator[FixRecord]:
    text = " ".join(map(_text, pull_requests if isinstance(pull_requests, list) else [pull_requests]))
    for change in filter(None, map(change_url, [*URL.findall(text), *(each["url"] for each in remote)])):
        yield FixRecord(url=change)
