"""Filters that put people's text on a page safely."""

import re

import nh3
from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown import Markdown

from kb.sources.entries import UNNUMBERED

register = template.Library()

_WEB_ADDRESS = re.compile(r"""(https?://[^\s<>"\\]*[\w/=])""")
# The converter takes quadratic time on some input, and text longer than this is a log anyway.
_LONGEST_MARKDOWN = 16_000
_UNCLOSED_LINK = re.compile(r"\]\((?![^()]{0,2000}+\))")
_MOST_UNCLOSED_LINKS = 30
_MARKDOWN_MARK = re.compile(
    r"(?m)^[ \t]*+(?:```|~~~(?!~)|#{2,4} \w|\|? ?:?-{3,}+:? ?\|)|\]\(https?://|(?<![\w*])\*\*\w[^*\n]{0,200}\*\*(?!\*)"
    r"|(?<!\S)`[^`'\n]{1,200}`"
)
# This finds <details> tags and the "!" of an image, to remove them. Code is matched so that it is kept.
_UNSHOWN = re.compile(
    r"(?s)(```.*?(?:```|\Z)|`[^`\n]*`)|</?(?:details|summary)(?: open)?>|!(?=\[[^]\n]{1,200}\]\(http)"
)
_EXTENSIONS: dict[str, dict[str, object]] = {
    "pymdownx.highlight": {"use_pygments": False},
    # Unlike the stock extension, it also reads a fence that is indented under a list's item.
    "pymdownx.superfences": {"relaxed_headers": True},
    "pymdownx.magiclink": {},
    # "#12" and "#!/bin/sh" start no heading.
    "pymdownx.saneheaders": {},
    "sane_lists": {},
    "tables": {},
    "toc": {"baselevel": 3, "marker": ""},
}
_TAGS = {
    *("a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "strong", "ul"),
    *("h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
}


@register.filter
def markdown(text: str) -> SafeString:
    """Renders markdown as sanitised HTML. Raw HTML stays text, so `<none>` in an error survives."""
    return _rendered(text, [])


@register.filter
def is_markdown(text: str) -> bool:
    """Whether a report clearly is Markdown.

    It may as well be plain text, whose logs Markdown would garble.
    """
    return _is_quick_to_render(text) and bool(_MARKDOWN_MARK.search(text))


@register.filter
def imported_text(text: str) -> SafeString:
    """Renders Markdown as trackers do: each line break is kept, since people paste logs without a fence."""
    return _rendered(_UNSHOWN.sub(lambda found: found[1] or "", text), ["nl2br"])


def _is_quick_to_render(text: str) -> bool:
    """Whether the text is short, with few unclosed links.

    Each of those makes the converter read to the end.
    """
    return len(text) <= _LONGEST_MARKDOWN and len(_UNCLOSED_LINK.findall(text)) <= _MOST_UNCLOSED_LINKS


def _rendered(text: str, extensions: list[str]) -> SafeString:
    if not _is_quick_to_render(text):
        return format_html("<pre>{}</pre>", text)
    converter = Markdown(extensions=[*_EXTENSIONS, *extensions], extension_configs=_EXTENSIONS)
    converter.preprocessors.deregister("html_block")
    converter.inlinePatterns.deregister("html")
    html = nh3.clean(
        converter.convert(text),
        tags=_TAGS,
        attributes={"a": {"href", "title"}, "ol": {"start"}},
        set_tag_attribute_values={"pre": {"tabindex": "0"}},
        url_schemes={"http", "https"},
        link_rel="nofollow noopener noreferrer",
    )
    return mark_safe(html)


@register.filter
def web_link(url: str, label: object = "") -> SafeString:
    """Renders a link if the address is http or https, and otherwise only its label."""
    if not url.lower().startswith(("http://", "https://")):
        return escape(label or url)
    return format_html('<a href="{}" rel="nofollow noreferrer">{}</a>', url, label or url)


@register.filter
def linked(text: str) -> SafeString:
    """Renders plain text whose web addresses can be followed."""
    parts = _WEB_ADDRESS.split(text)
    return mark_safe(
        "".join(web_link(part) if index % 2 else escape(part) for index, part in enumerate(parts))
    )


@register.filter
def comment_number(key: str) -> str:
    """Returns the number to show. For a comment copied without one, that is its place in the thread."""
    return key.removeprefix(UNNUMBERED)
