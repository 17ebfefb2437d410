"""What a webhook is sent: JSON with a `text` for chats, or a card for Microsoft Teams."""

from html import escape
from typing import Any

from django.conf import settings
from django.urls import reverse

from kb.logs.printable import printable
from kb.models import Bug
from kb.notifications.digests import NewsGroup, headline_of

Payload = dict[str, Any]
_BREAK = "\N{ZERO WIDTH SPACE}"


def payload_of(event: str, summary: str, path: str, **facts: Any) -> Payload:
    """Returns an event's payload. Any `items` among the facts become further lines of its text."""
    payload = {"event": event, "summary": printable(summary), "url": settings.SITE_URL + path}
    lines = [_chat_line(each) for each in (payload, *facts.get("items", ()))]
    # A lone item is its own headline.
    is_lone = [each["summary"] for each in facts.get("items", ())] == [payload["summary"]]
    return payload | {"text": "\n• ".join(lines[is_lone:])} | facts


def item_of(summary: str, path: str, **facts: Any) -> Payload:
    return {"summary": printable(summary), "url": settings.SITE_URL + path, **facts}


def bug_facts(bug: Bug) -> Payload:
    return {"id": bug.pk, "tracker": bug.tracker, "external_id": bug.external_id, "title": bug.title[:300]}


def news_payload(groups: list[NewsGroup]) -> Payload:
    items = [
        item_of(
            f"{item.what_happened}: {item.title}",
            item.bug.get_absolute_url(),
            event=item.event,
            bug=bug_facts(item.bug),
            version=item.version,
            systems=item.systems,
        )
        for group in groups
        for item in group.items
    ]
    counts = {group.event.value: group.total for group in groups}
    path = groups[0].items[0].bug.get_absolute_url() if len(items) == 1 else reverse("browse")
    return payload_of("news", headline_of(groups), path, counts=counts, items=items)


def _chat_line(part: Payload) -> str:
    """Returns a summary and its link, escaped so that a title can neither hide a link nor mention anyone."""
    text = escape(part["summary"], quote=False).replace("@", f"@{_BREAK}").replace("](", f"]{_BREAK}(")
    return f"{text} {part['url']}" if settings.SITE_URL else text


def teams_card(payload: Payload) -> Payload:
    """Returns an Adaptive Card.

    Teams reads Markdown in a TextBlock but not in a TextRun, so all text is in runs.
    """
    summary = payload.get("summary") or payload["text"]
    items = [each for each in payload.get("items", ()) if each["summary"] != summary]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [
            _paragraph(summary, weight="Bolder"),
            *(_paragraph(each["summary"], **_opening(each["url"])) for each in items),
        ],
        "actions": [action | {"title": "Open in Known Bugs"} for action in _opening(payload["url"]).values()],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None}
    return {"type": "message", "attachments": [attachment | {"content": card}]}


def _paragraph(text: str, **style: Any) -> Payload:
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}


def _opening(url: str) -> Payload:
    """Returns the action that opens an address, or none for a mere path, as there is without KB_URL."""
    return {} if url.startswith("/") else {"selectAction": {"type": "Action.OpenUrl", "url": url}}
