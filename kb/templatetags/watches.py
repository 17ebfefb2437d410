"""A person's systems and watches, on the pages of other subjects."""

from typing import Any

from django import template
from django.utils.http import urlencode

from kb.models import Bug, Product
from kb.models.visibility import Viewer
from kb.models.watches import Notice, System
from kb.notifications.systems import issues_of
from kb.notifications.watches import watched_bugs
from kb.verdicts.cached_counts import cached_count

register = template.Library()


@register.inclusion_tag("notifications/_my_systems.html", takes_context=True)
def my_systems(context: template.RequestContext, most: int | None = None) -> dict[str, Any]:
    """Renders the viewer's systems, each with the number of its known issues."""
    user = context.request.user
    systems = list(System.objects.visible_to(user))
    rows = [(each, _count_issues(each, user)) for each in systems[:most]]
    return {"user": user, "rows": rows, "others": len(systems) - len(rows)}


def _count_issues(system: System, viewer: Viewer) -> int | None:
    return cached_count(issues.listings.without_repeats()) if (issues := issues_of(system, viewer)) else None


@register.inclusion_tag("notifications/_chooser.html", takes_context=True)
def system_chooser(
    context: template.RequestContext, form: str = "", product: Product | None = None
) -> dict[str, Any]:
    """Links that put a system's setup into this page's address, or buttons that send `system` with a form."""
    request = context.request
    own = System.objects.visible_to(request.user)
    systems = [each for each in own if not product or product.is_named(each.product)]
    asked = {name: request.GET.get(name, "") for name in ("product", "version", "platform")}
    is_unsaved = asked["product"] and asked["version"] and all(each.setup != asked for each in own)
    to_save = urlencode(asked) if is_unsaved and not form and request.user.is_authenticated else ""
    return {"request": request, "systems": systems, "form": form, "to_save": to_save}


@register.inclusion_tag("notifications/_watch_button.html", takes_context=True)
def watch_button(context: template.RequestContext, bug: Bug) -> dict[str, Any]:
    """Renders the Watch button. If the page was asked about a version, the watch is limited to its branch."""
    request = context.request
    watch = watched_bugs(request.user).filter(bug=bug).first() if request.user.is_authenticated else None
    return {"bug": bug, "watch": watch, "version": request.GET.get("version", "")}


@register.filter
def unread_news(viewer: Viewer) -> int:
    """Returns how many unread messages the viewer has, however many notices each holds."""
    return Notice.objects.visible_to(viewer).filter(read=False).values("bulletin").distinct().count()
