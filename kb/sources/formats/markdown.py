"""Reads a Markdown document as a list of blocks, whichever site generator it was written for."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from kb.sources.formats.html import markdown_of
from kb.sources.formats.yaml import load_yaml

SUFFIX = re.compile(r"(?i)\.(?:md|markdown|mdx)(?:\.(?:gz|xz|bz2))?$")
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block"])
_FRONT_MATTER = re.compile(
    r"\A\s*---\n(?P<yaml>\w[^\n]*:.*?)\n---(?:\n|\Z)|\A\+\+\+\n.*?\n\+\+\+\n", re.DOTALL
)
# Each pattern that rewrites prose starts with this one, so that code is matched first and left alone.
_CODE = r"(?P<code>^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)|`[^`\n]*`)"
_CODE_SHORTCODE = re.compile(r"\{\{[<%] ?/? ?(?:code|highlight)[^}\n]{0,200}[>%]\}\}")
# This matches what a reader never sees: comments, shortcodes, images, anchors and directives' fences.
_UNSEEN = re.compile(
    rf"(?m){_CODE}|<!--(?s:.*?)(?:-->|\Z)|^%(?: .*)?$|\{{\{{[<%][^}}\n]{{0,200}}\}}\}}"
    rf"|</?details[^>\n]{{0,80}}>"
    r"|<(?:img|a (?:id|name)=)[^>\n]{0,500}>(?:</a>)?|^:{3,}+(?!\{dropdown\}|details).*| \{#[\w-]+\}$"
)
_HTML = re.compile(
    rf"(?m){_CODE}|(?P<br><br ?/?>\n?)|^<(?P<tag>table|h[1-6]|pre)\b"
    r"(?s:(?!<(?P=tag)).){0,20000}?</(?P=tag)>"
)
# This matches a collapsible section of MyST, HTML or MkDocs, and also a heading, to keep track of the level.
_FOLD = re.compile(
    rf"(?m){_CODE}|^(?P<heading>#{{1,6}}) |^:{{3,}}+(?:\{{dropdown\}}|details) (?P<myst>.+)"
    r"|^[ \t]*+<summary>(?P<html>(?s:.{1,500}?))</summary>"
    r'|^(?P<mark>\?\?\?\+?|!!!) (?P<kind>[\w-]*) ?"?(?P<title>[^"\n]*)"?(?P<indented>(?:\n+ {4}.*)+)'
)
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\]\n]{1,200})\]: *<?(https?://[^\s>]+).*")
_REFERENCE = re.compile(
    rf"(?m){_CODE}|\[(?P<text>[^\[\]\n]{{1,200}})\](?:\[(?P<name>[^\]\n]{{0,200}})\])?(?![(:])"
)
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?(?: [^()\n]*)?\)")


class MarkdownBlock(NamedTuple):
    kind: str
    """One of heading, code, table, quotation and text."""
    source: str
    """Its lines as they are written."""
    text: str = ""
    """A heading's words, or what is inside a fence."""
    level: int = 0
    language: str = ""


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    fields = load_yaml(found["yaml"]) if found["yaml"] else {}
    named = (
        {name.lower().replace("-", "_"): value for name, value in fields.items()}
        if isinstance(fields, dict)
        else {}
    )
    return named, text[found.end() :]


def standard_markdown(text: str) -> str:
    """The text as plain Markdown, without comments or a site generator's syntax. Folds become headings."""
    text = _CODE_SHORTCODE.sub("```", text)
    text = _UNSEEN.sub(lambda found: found["code"] or "", text)
    text = _HTML.sub(lambda found: found["code"] or _as_markdown(found), text)
    return _with_inline_links(_with_folds_as_headings(text))


def _as_markdown(tag: re.Match[str]) -> str:
    if not tag["br"]:
        return markdown_of(tag[0])
    # A row of a table has to stay on one line.
    is_in_table = "|" in tag.string[tag.end() : tag.end() + 2000].partition("\n")[0] and not tag[0].endswith(
        "\n"
    )
    return " " if is_in_table else "  \n"


def _with_folds_as_headings(text: str) -> str:
    level = 1

    def rewrite(found: re.Match[str]) -> str:
        nonlocal level
        if found["heading"]:
            level = len(found["heading"])
        if found["code"] or found["heading"]:
            return found[0]
        title = " ".join(
            re.sub(r"</?(?:b|strong|code|em|h\d)>", "", found["myst"] or found["html"] or "").split()
        )
        title = title or found["title"] or (found["kind"] or "").capitalize()
        body = (found["indented"] or "").replace("\n    ", "\n")
        return (
            f"**{title}**\n{body}"
            if found["mark"] == "!!!"
            else f"\n{'#' * min(level + 1, 6)} {title}\n{body}"
        )

    return _FOLD.sub(rewrite, text)


def _with_inline_links(text: str) -> str:
    """The text with reference links made inline, since a section is stored without the page's definitions."""
    if not (addresses := {name.lower(): url for name, url in _DEFINITION.findall(text)}):
        return text

    def rewrite(found: re.Match[str]) -> str:
        url = None if found["code"] else addresses.get((found["name"] or found["text"]).lower())
        return f"[{found['text']}]({url})" if url else found[0]

    return _REFERENCE.sub(rewrite, _DEFINITION.sub("", text))


def blocks_of(text: str) -> Iterator[MarkdownBlock]:
    """The text's outermost blocks, in order."""
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    for position, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        source = "\n".join(lines[slice(*token.map)]).rstrip()
        if token.type == "heading_open":
            yield MarkdownBlock("heading", source, tokens[position + 1].content, level=int(token.tag[1]))
        elif token.type in ("fence", "code_block"):
            yield MarkdownBlock("code", source, token.content, language=token.info.lower())
        else:
            yield MarkdownBlock("table" if token.tag == "table" else "text", source)


def leaves_of(text: str) -> Iterator[MarkdownBlock]:
    """The code, the quotations and the paragraphs, however deep in lists. Only `text` is set."""
    quoted = 0
    for token in _PARSER.parse(text):
        if token.tag == "blockquote":
            quoted += token.nesting
        elif token.type in ("fence", "code_block"):
            yield MarkdownBlock("code", "", token.content, language=token.info.lower())
        elif token.type == "inline":
            yield MarkdownBlock("quotation" if quoted else "text", "", token.content)


def rows_of(block: MarkdownBlock) -> list[list[str]]:
    """The cells of a table, its header first."""
    rows: list[list[str]] = []
    for token in _PARSER.parse(block.source) if block.kind == "table" else ():
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
    return rows


def without_links(text: str) -> str:
    """The text with each link replaced by its words."""
    return _LINK.sub(r"\1", text)


def plain_words(text: str) -> str:
    """One line without marks of emphasis, code or links."""
    return " ".join(re.sub(r"\*\*|`|\\(?=[^\w\s])|^[*_]+|[*_]+$", "", without_links(text)).split())
