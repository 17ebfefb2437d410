"""The parts of a list that a page repeats hundreds of times, which a template would draw too slowly.

Every value from a record goes through `escape`. Django's `format_html` takes several times as long.
"""

from collections.abc import Iterable
from html import escape
from typing import cast

from django import template
from django.utils.safestring import SafeString

from kb.browsing.facets import Choice
from kb.browsing.rows import BugRow
from kb.models import Product
from kb.models.verification import QaState
from kb.report import wording
from kb.report.schema import BugSummary
from kb.report.shortening import cut
from kb.templatetags.search import highlighted

register = template.Library()

_LONGEST_TITLE = 200
_CURRENT = ' aria-current="true"'


@register.filter
def thousands(count: int) -> str:
    return f"{count:,}"


@register.filter
def row_title(row: BugRow) -> SafeString:
    return highlighted(cut(row.bug.title, _LONGEST_TITLE), row.preview.title_spans if row.preview else None)


@register.simple_tag(takes_context=True)
def row_facts(context: template.Context, row: BugRow) -> SafeString:
    """Renders the line under a bug's title. It leaves out the product that the whole list is about."""
    bug = row.bug
    product: Product | None = bug.product if bug.product != context.get("product") else None
    qa = f"QA: {QaState(row.qa).label.lower()}" if row.qa != QaState.UNTESTED else ""
    status = wording.status(cast(BugSummary, bug))  # It reads only two fields, which both classes have.
    facts = (product, bug.component, ", ".join(row.platforms), status, bug.severity, qa)
    name = f'<span class="mono">{escape(bug.external_id)}</span> ' if bug.external_id != bug.title else ""
    return SafeString(name + " ".join(f"<span>{escape(str(fact))}</span>" for fact in facts if fact))


@register.filter
def choice_list(choices: Iterable[tuple[Choice, str]]) -> SafeString:
    """Renders each choice of a filter, linked to its address."""
    items = (
        f'<li><a href="?{escape(address)}" rel="nofollow"{_CURRENT * choice.is_chosen}>'
        f'<span>{escape(choice.label)}</span> <span class="muted">{thousands(choice.count)}</span></a></li>'
        for choice, address in choices
    )
    return SafeString(f"<ul>{''.join(items)}</ul>")
