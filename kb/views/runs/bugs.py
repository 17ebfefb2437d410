"""The pages and buttons about one bug's sightings, regressions and verification from CI."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs, visible_bug
from kb.models.runs import Regression
from kb.runs import regressions, rematching, run_lists
from kb.runs.sightings import report_hit, statistics_of
from kb.runs.verify_from_ci import ci_searches
from kb.views.answer_context import SetupForm
from kb.views.runs.forms import CiSearchForm, ClosingForm, PeriodForm

_SHOWN = 30
_SEARCHED_DAYS = 14


@require_safe
def sightings_page(request: HttpRequest, pk: int) -> HttpResponse:
    bug, form, viewer = visible_bug(request, pk), PeriodForm(request), request.user
    sightings = bug.sightings.visible_to(viewer)
    context = {
        "bug": bug,
        "form": form,
        "statistics": statistics_of(bug, viewer, form.period),
        "rows": run_lists.latest_runs_of(sightings, viewer, _SHOWN),
        "reports": sightings.filter(run=None).select_related("person", "target").order_by("-pk")[:_SHOWN],
        "closed": bug.regressions.visible_to(viewer).exclude(closed=None).order_by("-closed")[:_SHOWN],
    }
    return render(request, "runs/sightings.html", context)


@login_required
@require_POST
def hit(request: UserRequest, pk: int) -> HttpResponse:
    bug, form = visible_bug(request, pk), SetupForm(request.POST)
    if not form.is_valid():
        told = "Nothing was counted: the version or the platform cannot be read."
    elif report_hit(bug, request.user, **form.cleaned_data):
        told = "Counted. Thank you."
    else:
        told = "You have already been counted today."
    if request.headers.get("HX-Request"):
        return render(request, "runs/_hit_counted.html", {"told": told})
    messages.add_message(request, messages.SUCCESS if form.is_valid() else messages.ERROR, told)
    return redirect(bug)


@needs("kb.add_verification")
@require_safe
def verify_from_ci(request: UserRequest, pk: int) -> HttpResponse:
    bug = visible_bug(request, pk)
    form = CiSearchForm(request, _SEARCHED_DAYS, bug.product)
    searches = (
        ci_searches(bug, request.user, form.period, form.cleaned_data["first_fixed"])
        if form.is_valid()
        else []
    )
    context = {
        "bug": bug,
        "form": form,
        "searches": [(each, reverse("verify", args=[pk], query=each.verification())) for each in searches],
        "is_behind": rematching.is_behind(),
    }
    return render(request, "runs/verify.html", context)


@needs("kb.add_verification")
@require_POST
def close_regression(request: UserRequest, pk: int) -> HttpResponse:
    regression = get_object_or_404(Regression.objects.visible_to(request.user), pk=pk)
    if not (form := ClosingForm(request.POST)).is_valid():
        messages.error(request, "Say why it is closed, in up to 2,000 characters.")
    elif regressions.close(regression, form.cleaned_data["reason"], str(request.user)):
        messages.success(request, "The regression is closed. A later sighting will raise it again.")
    else:
        messages.warning(request, "The regression was closed already, so your reason was not saved.")
    return redirect(regression.bug)
