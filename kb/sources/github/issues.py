"""Reads GitHub issues, from the REST API or from `gh issue list --json`."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from kb.records import CommentRecord, FixRecord, LinkRecord
from kb.sources.addresses import Site, bug_page
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.issue_fields import is_bot, labelled_fields, milestone_fields, without_hints
from kb.sources.mining.fixes import change_url
from kb.sources.values import given, moment

_GH_NAMES = {"createdAt": "created_at", "updatedAt": "updated_at", "stateReason": "state_reason"}
_GH_NAMES |= {"author": "user", "authorAssociation": "author_association"}
_CLOSING = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,3}\[?(?:https?://[^/\s]+/)?"
    r"(?P<repository>[\w.-]+/[\w.-]+)?(?:#|GH-|/issues/)(?P<number>\d+)\b"
)
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_REACTIONS = {"+1": 1, "thumbs_up": 1, "heart": 1, "hooray": 1, "rocket": 1, "-1": -1, "thumbs_down": -1}


def is_issue(document: dict[str, Any]) -> bool:
    return "number" in document and "title" in document and ("html_url" in document or not _has_id(document))


def _has_id(document: dict[str, Any]) -> bool:
    """Whether it has an id of its own, as a plain record does. The `id` from `gh` is only a node id."""
    return "id" in document and not re.match(r"I_|MDU6", str(document["id"]))


def is_comment(document: dict[str, Any]) -> bool:
    return "issue_url" in document and "body" in document


def read_issue(document: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    """The report for an issue. A pull request, which GitHub lists among the issues, gives none."""
    issue = _with_rest_names(document)
    url = issue.get("html_url") or issue.get("url") or ""
    if "pull_request" in issue or "/pull/" in url:
        return
    if page := bug_page(url):
        site = page.site
    elif not site:
        raise SourceError(f"Issue {issue['number']} names no repository. Add url to the --json fields.")
    reason = given(issue.get("state_reason")).lower().replace("_", " ")
    is_closed = given(issue.get("state")).lower() == "closed"
    comments = issue.get("comments")
    yield TrackerReport.model_validate(
        {
            "id": issue["number"],
            "tracker": site.name,
            "url": url or site.page(f"issues/{issue['number']}"),
            "title": issue["title"],
            "body": without_hints(issue["body"]) if "body" in issue else None,
            "reporter": (issue.get("user") or {}).get("login"),
            "product": site.name.rpartition("/")[2],
            "status": given(issue.get("state")).lower() or None,
            "resolution": reason if is_closed else "",
            "created": moment(issue.get("created_at")),
            "updated": moment(issue.get("updated_at")),
            "restricted": (issue.get("repository") or {}).get("private"),
            "comments": [_comment(each) for each in comments] if isinstance(comments, list) else None,
            "links": _duplicate_links(issue),
            "fixes": list(_fixes(issue, site)) if "timeline" in issue else list(_closers(issue)) or None,
        }
        | milestone_fields(issue, is_fixed=is_closed and reason == "completed")
        | labelled_fields(
            [each if isinstance(each, str) else each["name"] for each in issue.get("labels") or ()]
        )
    )


def read_comment(comment: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    if page := bug_page(comment["html_url"]):
        yield TrackerReport(id=page.id, tracker=page.site.name, comments=(_comment(comment),))


def _with_rest_names(document: dict[str, Any]) -> dict[str, Any]:
    return {_GH_NAMES.get(name, name): value for name, value in document.items()}


def _comment(document: dict[str, Any]) -> CommentRecord:
    comment = _with_rest_names(document)
    # `gh` gives a node id, but its address has the number that the REST API uses.
    number = re.search(r"#issuecomment-(\d+)", comment.get("url") or "")
    return CommentRecord(
        key=number[1] if number else comment.get("id") or comment["created_at"],
        author=(comment.get("user") or {}).get("login", ""),
        created=moment(comment.get("created_at")),
        body=without_hints(comment["body"]),
        role=_role(comment),
        likes=_likes(comment),
    )


def _role(comment: dict[str, Any]) -> Literal["", "maintainer", "bot"]:
    user = comment.get("user") or {}
    if user.get("type") == "Bot" or is_bot(user.get("login", "")):
        return "bot"
    return "maintainer" if comment.get("author_association") in _MAINTAINERS else ""


def _likes(comment: dict[str, Any]) -> int:
    """A comment's likes less its dislikes. The REST API counts reactions by name, and `gh` in groups."""
    groups = {each["content"]: each["users"]["totalCount"] for each in comment.get("reactionGroups") or ()}
    counts = {name.lower(): count for name, count in (comment.get("reactions") or groups).items()}
    return max(0, sum(sign * counts.get(name, 0) for name, sign in _REACTIONS.items()))


def _closers(issue: dict[str, Any]) -> Iterator[FixRecord]:
    for pull_request in issue.get("closedByPullRequestsReferences") or ():
        yield FixRecord(url=pull_request["url"], suggested=given(issue.get("state")).lower() != "closed")


def _fixes(issue: dict[str, Any], site: Site) -> Iterator[FixRecord]:
    """The commit that closed the issue, and merged pull requests that say they fix it."""
    for event in issue["timeline"]:
        other = (event.get("source") or {}).get("issue") or {}
        if event.get("event") == "closed" and event.get("commit_id"):
            yield FixRecord(url=f"{site.address}/commit/{event['commit_id']}")
        elif (other.get("pull_request") or {}).get("merged_at") and _closes(other, issue, site):
            # The token may see a pull request in a repository that the issue's readers cannot.
            url = change_url(other["html_url"]) or other["html_url"]
            yield FixRecord(url=url, restricted=_is_private(other) and not _is_private(issue))


def _closes(pull_request: dict[str, Any], issue: dict[str, Any], site: Site) -> bool:
    """Whether the pull request says that it closes this issue. A bare number is in its own repository."""
    own = "/".join(pull_request["html_url"].split("/")[3:5])
    # The repository may have been renamed since the administrator gave its address.
    ours = {site.name.partition("/")[2], (issue.get("repository") or {}).get("full_name", "").lower()}
    return any(
        found["number"] == str(issue["number"]) and (found["repository"] or own).lower() in ours
        for found in _CLOSING.finditer(pull_request.get("body") or "")
    )


def _duplicate_links(issue: dict[str, Any]) -> list[LinkRecord] | None:
    """The link to the original. Only a sync knows it, so a file gives None, which keeps the stored link."""
    if "duplicateOf" not in issue:
        return None
    original = issue["duplicateOf"] or {}
    if not (page := bug_page(original.get("url", ""))):
        return []
    is_hidden = bool((original.get("repository") or {}).get("isPrivate")) and not _is_private(issue)
    return [LinkRecord(kind="duplicate_of", tracker=page.site.name, id=page.id, restricted=is_hidden)]


def _is_private(issue: dict[str, Any]) -> bool:
    return bool((issue.get("repository") or {}).get("private"))
