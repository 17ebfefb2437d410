"""The pages about what a person runs."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest
from kb.browsing.platforms import platforms_with_bugs
from kb.browsing.rows import bug_ids_of, rows_of
from kb.browsing.upgrades import plan_upgrade
from kb.browsing.vocabulary import HIDDEN
from kb.models.browsing import products_with_bugs
from kb.models.watches import System
from kb.notifications.forms import SystemForm
from kb.notifications.systems import issues_of
from kb.notifications.watches import watched_bugs
from kb.versions.names import USUAL_PLATFORM_NAMES
from kb.views.browsing.sections import Section, query_of
from kb.views.editing.fields import SuggestingInput

_ROWS = 30


def _own_system(request: UserRequest, pk: int) -> System:
    return get_object_or_404(System.objects.visible_to(request.user), pk=pk)


@login_required
@require_safe
def system_list(request: UserRequest) -> HttpResponse:
    watches = watched_bugs(request.user).select_related("bug").defer("bug__body").order_by("-pk")
    return render(request, "notifications/systems.html", {"watches": watches})


@login_required
@require_safe
def system_page(request: UserRequest, pk: int) -> HttpResponse:
    system = _own_system(request, pk)
    context: dict[str, Any] = {"system": system, **system.setup}
    if issues := issues_of(system, request.user):
        plan = plan_upgrade(issues.product, system.version, system.platform, request.user)
        rows = rows_of(bug_ids_of(issues.listings.without_repeats())[:_ROWS], request.user, system.version)
        query = query_of(**system.setup, repeats=HIDDEN, sort="severity")
        section = Section("Known issues", query, plan.known, rows)
        context |= {"plan": plan, "section": section}
    return render(request, "notifications/system.html", context)


@login_required
def edit(request: UserRequest, pk: int | None = None) -> HttpResponse:
    """Adds a system or changes one. A link can fill in the product, version and platform."""
    system = _own_system(request, pk) if pk else None
    data = request.POST if request.method == "POST" else None
    form = SystemForm(data, instance=system, initial=request.GET.dict(), owner=request.user)
    if form.is_valid():
        return redirect(form.save())
    platforms = {*map(str, platforms_with_bugs(request.user)), *USUAL_PLATFORM_NAMES.values()}
    form.fields["product"].widget = SuggestingInput(map(str, products_with_bugs(request.user)))
    form.fields["platform"].widget = SuggestingInput(sorted(platforms, key=str.casefold))
    return render(request, "notifications/edit_system.html", {"form": form, "system": system})


@login_required
@require_POST
def remove(request: UserRequest, pk: int) -> HttpResponse:
    if System.objects.visible_to(request.user).filter(pk=pk).delete()[0]:
        messages.success(request, "The system is removed.")
    return redirect("systems")
