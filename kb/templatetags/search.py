"""Filters for showing the results of a search."""

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from kb.report.previews import Spans

register = template.Library()


@register.filter
def highlighted(text: str, spans: Spans | None) -> SafeString:
    """Renders the text, escaped, with these character ranges marked."""
    parts, position = [], 0
    for start, end in sorted(spans or ()):
        start = max(start, position)
        if marked := text[start:end]:
            parts += [escape(text[position:start]), "<mark>", escape(marked), "</mark>"]
            position = end
    return mark_safe("".join([*parts, escape(text[position:])]))
