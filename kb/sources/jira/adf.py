"""Turns Atlassian Document Format into Markdown. Text is not escaped, so quoted errors stay as they are."""

from datetime import UTC, datetime
from textwrap import indent
from typing import Any

Node = dict[str, Any]
_MARKS = {"code": "`", "strong": "**", "strike": "~~"}
_INLINE_PARENTS = ("paragraph", "heading", "codeBlock", "taskItem", "decisionItem")


def markdown_of(node: Node) -> str:
    attributes = node.get("attrs") or {}
    children = [markdown_of(child) for child in node.get("content") or ()]
    inner = "".join(children) if node["type"] in _INLINE_PARENTS else "\n\n".join(filter(None, children))
    match node["type"]:
        case "text":
            return _marked(node)
        case "hardBreak":
            return "  \n"
        case "heading":
            return f"{'#' * min(attributes.get('level', 1), 6)} {inner}"
        case "codeBlock":
            return f"```\n{inner}\n```"
        case "blockquote":
            return indent(inner, "> ", lambda line: True)
        case "bulletList" | "orderedList" | "taskList":
            bullet = "1." if node["type"] == "orderedList" else "-"
            return "\n".join(f"{bullet} {indent(item, '    ').lstrip()}" for item in children)
        case "table":
            return _table(node, children)
        case "tableRow":
            return f"| {' | '.join(' '.join(cell.split()) for cell in children)} |"
    return inner or _leaf(node["type"], attributes)


def _marked(node: Node) -> str:
    text: str = node.get("text", "")
    for mark in node.get("marks") or ():
        if mark["type"] == "link" and (url := mark["attrs"]["href"]) != text:
            text = f"[{text}]({url})"
        elif (sign := _MARKS.get(mark["type"])) and text.strip():
            text = text.replace(text.strip(), f"{sign}{text.strip()}{sign}")
    return text


def _table(node: Node, rows: list[str]) -> str:
    width = len(node["content"][0].get("content") or ()) if rows else 0
    return "\n".join([*rows[:1], "|" + " --- |" * width, *rows[1:]])


def _leaf(kind: str, attributes: Node) -> str:
    """The text of a card, a mention, an emoji or a date, which is kept in its attributes."""
    if kind == "date":
        return f"{datetime.fromtimestamp(int(attributes['timestamp']) / 1000, UTC):%Y-%m-%d}"
    return str(attributes.get("url") or attributes.get("text") or attributes.get("shortName") or "")
