from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs
from kb.models.runs import Run
from kb.runs import regressions, run_lists
from kb.runs.overview import week_in_ci
from kb.runs.removal import remove_run
from kb.views.runs.forms import RunFilter

_PAGE = 50


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    context = {
        "week": week_in_ci(request.user),
        "has_runs": Run.objects.exists(),
        "site": settings.SITE_URL or request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "runs/overview.html", context)


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    form, rows = RunFilter(request.GET), []
    if form.is_valid():
        runs = Run.objects.all()
        if job := form.cleaned_data["job"]:
            runs = runs.filter(name=job)
        if outcome := form.cleaned_data["outcome"]:
            runs = runs.filter(failed=outcome == "failed")
        rows = run_lists.latest_runs(runs, request.user, _PAGE + 1, form.cleaned_data["before"])
    context = {"form": form, "rows": rows[:_PAGE], "last": rows[-2].run if len(rows) > _PAGE else None}
    return render(request, "runs/runs.html", context)


@require_safe
def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("target"), pk=pk)
    context = {
        "run": run,
        "failures": run_lists.failures_of(run, request.user),
        "kept": settings.EXCERPT_DAYS,
    }
    return render(request, "runs/run.html", context)


@needs("kb.add_run")
@require_POST
def remove(request: UserRequest, pk: int) -> HttpResponse:
    remove_run(get_object_or_404(Run, pk=pk))
    messages.success(request, "The run is removed, and counts nowhere.")
    return redirect("runs")


@require_safe
def regression_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(regressions.open_regressions_for(request.user), _PAGE).get_page(request.GET.get("page"))
    return render(
        request,
        "runs/regressions.html",
        {"page": page, "summaries": regressions.summaries(page, request.user)},
    )
