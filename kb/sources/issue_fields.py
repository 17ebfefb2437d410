"""What issues on GitHub and GitLab have in common: templates, labels, milestones and bots."""

import re
from typing import Any

from kb.sources.mining.posts import FENCED
from kb.sources.values import given, joined

_LABEL_PREFIXES = {
    "affects": r"affects?(?:[ _-]version)?|version|found[ _-]in",
    "platforms": r"platform|provider|os",
    "component": r"area|component",
    "severity": r"severity|priority",
}
# Code is matched only to be passed over, and so is a comment that never ends.
_TEMPLATE_HINT = re.compile(rf"{FENCED.pattern}|`[^`\n]*`|<!--.*?(?:(?P<ends>-->)|\Z)")
_BOT = re.compile(r"(?i)(?:\[bot\]|[-_]bot|[-_]robot|_bot_\w+|^github-actions)$")


def without_hints(markdown: str | None) -> str:
    """The text without the HTML comments in which an issue template tells what to write."""
    text = (markdown or "").replace("\r\n", "\n")
    return _TEMPLATE_HINT.sub(lambda found: "" if found["ends"] else found[0], text).strip()


def labelled_fields(labels: list[str]) -> dict[str, object]:
    """The fields that labels such as `area/ledger` and `severity::2` fill."""
    fields: dict[str, object] = {}
    for field, prefix in _LABEL_PREFIXES.items():
        found = (re.fullmatch(rf"(?i)(?:{prefix}) ?(?:::|[/:-]) ?(.+)", label) for label in labels)
        if values := [each[1] for each in found if each]:
            fields[field] = values if field in ("affects", "platforms") else joined(values)
    return fields


def milestone_fields(issue: dict[str, Any], *, is_fixed: bool) -> dict[str, list[str]]:
    """The version that the milestone names: a fix if it is closed and the issue fixed, and else a target."""
    if "milestone" not in issue:
        return {}
    milestone = issue["milestone"] or {}
    versions = [title] if re.search(r"\d\.\d", title := given(milestone.get("title"))) else []
    has_shipped = is_fixed and milestone.get("state") == "closed"
    return {"fixed_in": versions, "targets": []} if has_shipped else {"fixed_in": [], "targets": versions}


def is_bot(login: str) -> bool:
    return bool(_BOT.search(login))
