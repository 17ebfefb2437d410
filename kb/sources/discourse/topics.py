"""Reads Discourse's topic JSON."""

from collections.abc import Iterator
from typing import Any

from kb.records import CommentRecord
from kb.sources.addresses import Site
from kb.sources.entries import SourceError, TrackerReport
from kb.sources.formats.html import markdown_of
from kb.sources.mining.advice import attributed
from kb.sources.values import moment

_SMALL_ACTION, _WHISPER = 3, 4
_LIKE = 2


def is_topic(document: dict[str, Any]) -> bool:
    return "post_stream" in document


def is_post(document: dict[str, Any]) -> bool:
    return "topic_id" in document and "post_number" in document


def is_topic_list(document: dict[str, Any]) -> bool:
    return "topic_list" in document


def read_topic(topic: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    """The report for a topic, or for a further chunk of its posts, which has no title."""
    site = site or Site("discourse")
    posts = topic["post_stream"]["posts"]
    comments = [_comment(post) for post in posts if post.get("post_type") != _SMALL_ACTION]
    opening = [comment for comment in comments if comment.key == "1" and not comment.restricted]
    accepted = _accepted(topic)
    answers = [comment for comment in comments if comment.key in accepted and not comment.restricted]
    fields = {
        "id": topic["id"],
        "tracker": site.name,
        "reporter": "".join(each.author for each in opening),
        "comments": [comment for comment in comments if comment not in opening],
        "body": "".join(each.body for each in opening) if any(each.key == "1" for each in comments) else None,
        "solution": "\n\n".join(attributed(answer.body, answer.key) for answer in answers) or None,
    }
    if "title" in topic:
        is_private = topic.get("archetype") == "private_message" or topic.get("visible") is False
        fields |= {
            "title": topic["title"],
            "url": site.page(f"t/{topic.get('slug') or 'topic'}/{topic['id']}"),
            "status": "closed" if accepted or topic.get("closed") else "open",
            "resolution": "solved" if accepted else "",
            "created": moment(topic.get("created_at")),
            "updated": moment(topic.get("last_posted_at")),
            # Only the client knows whether the topic's category is restricted.
            "restricted": is_private or bool(topic.get("deleted_at")) or topic.get("read_restricted"),
            "has_all_comments": len(posts) >= len(topic["post_stream"].get("stream") or posts),
        }
    yield TrackerReport.model_validate(fields)


def read_post(post: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    yield from read_topic({"id": post["topic_id"], "post_stream": {"posts": [post]}}, site)


def read_topic_list(document: dict[str, Any], site: Site | None) -> Iterator[TrackerReport]:
    raise SourceError("This list of Discourse topics holds no posts. Import /t/ID.json, or sync the forum.")


def _comment(post: dict[str, Any]) -> CommentRecord:
    raw = post.get("raw")
    return CommentRecord(
        key=post["post_number"],
        author=post.get("username") or "",
        created=moment(post.get("created_at")),
        body=raw if isinstance(raw, str) and raw else markdown_of(post.get("cooked") or ""),
        restricted=post.get("post_type") == _WHISPER or bool(post.get("hidden") or post.get("deleted_at")),
        role="maintainer" if post.get("staff") else "",
        likes=sum(each.get("count", 0) for each in post.get("actions_summary") or () if each["id"] == _LIKE),
    )


def _accepted(topic: dict[str, Any]) -> set[str]:
    """The numbers of the accepted answers. Each version of Discourse marks them in another place."""
    marks = [post for post in topic["post_stream"]["posts"] if post.get("accepted_answer")]
    marks += [*(topic.get("accepted_answers") or ()), topic.get("accepted_answer")]
    return {str(mark["post_number"]) for mark in marks if mark}
