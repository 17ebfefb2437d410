"""Reads a Bugzilla page saved as HTML. Its fields are read from the text that copying it would give."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from kb.sources.addresses import URL, Site, bug_page
from kb.sources.bugzilla.page import TIME, fields_in, read_copy
from kb.sources.entries import TrackerReport
from kb.sources.formats.html import markdown_of
from kb.sources.kinds import TextFile

_MARK = re.compile(r"""class=["'][^"'<>]{0,200}\b(?:bz_comment|bz_show_bug_column|comment-text)\b""")
_UNSEEN = (
    "script, style, head, template, button, noscript, #footer, #add_comment, .bz_default_hidden, .edit-show"
)
_BLOCKS = frozenset({"div", "p", "tr", "table", "form", "li", "ul", "h1", "h2", "h3", "pre", "br", "section"})
_OWN_ADDRESS = re.compile(
    rf"""(?:saved from url=\(\d+\)|rel=["'](?:canonical|shorturl)["'] href=["'])({URL.pattern})"""
)


def is_saved_page(file: TextFile) -> bool:
    return file.text.lstrip().startswith("<") and bool(_MARK.search(file.text))


def read_saved_page(file: TextFile) -> Iterator[TrackerReport]:
    soup = BeautifulSoup(file.text, "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    site = _site(file.text, soup) or file.site
    # The page's own marks of privacy are not in its text.
    is_private = bool(
        soup.select_one('body[class*="bz_group_"], input[name="groups"][checked], #private-bug-banner')
    )
    comments = [
        _comment(each.extract()) for each in soup.select("div.bz_comment, .change-set:has(.comment-text)")
    ]
    for unseen in soup.select(_UNSEEN):
        unseen.extract()
    heading = re.sub(r"^(?:Bug )?(\d+) \W (?:\([\w-]+\) )?", r"Bug \1 - ", title)
    header = re.sub(r" *\n\s*", "\n", re.sub(r" *\t[ \t]*", "\t", "".join(_text(soup))))
    for report in read_copy(fields_in(f"{heading}\n{header}") | {"comments": comments}, header, site):
        yield report.but(restricted=is_private or report.restricted)


def _site(html: str, soup: BeautifulSoup) -> Site | None:
    if (own := _OWN_ADDRESS.search(html)) and (page := bug_page(own[1])):
        return page.site
    base = soup.select_one("base[href^=http]")
    return Site.at(str(base["href"])) if base else None


def _comment(comment: Tag) -> dict[str, object]:
    """One comment in REST's shape. Each selector names the classic skin's element, then Mozilla's."""
    marks = '.bz_private, .private, input[name^="isprivate"][checked]'
    body = comment.select_one(".bz_comment_text, .comment-text")
    author = comment.select_one(".bz_comment_user, .change-author .fna")
    time = re.search(TIME, str(comment.select_one(".bz_comment_time, .change-time")))
    return {
        "count": int(re.sub(r"\D", "", str(comment.get("id", ""))) or 0),
        "creator": " ".join(author.get_text().split())[:200] if author else "",
        "time": time and time[0],
        "text": (markdown_of(str(body)) if body.name == "div" else body.get_text()) if body else "",
        "is_private": "bz_private" in comment.get_attribute_list("class") or bool(comment.select_one(marks)),
    }


def _text(element: Tag) -> Iterator[str]:
    """The text that a browser would show: with a tab between cells, and the value of each control."""
    for child in element.children:
        if isinstance(child, NavigableString) and not isinstance(child, PreformattedString):
            yield re.sub(r"\s+", " ", child)
        elif not isinstance(child, Tag):
            continue
        elif child.name == "select":
            yield ", ".join(option.get_text(strip=True) for option in child.select("option[selected]"))
        elif child.name == "input":
            yield str(child.get("value", "")) if child.get("type", "text") == "text" else ""
        else:
            yield "\n" * (child.name in _BLOCKS and element.name not in ("td", "th"))
            yield from _text(child)
            is_line = child.name in _BLOCKS and (child.name == "tr" or element.name not in ("td", "th"))
            yield "\t" if child.name in ("td", "th") else "\n" if is_line else " " * (child.name in _BLOCKS)
