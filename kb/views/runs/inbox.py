from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs
from kb.editing.refusals import RefusedError
from kb.models.runs import Excerpt
from kb.runs import inbox, periods, rematching, run_lists, triage
from kb.views.editing.saving import warn_about_symptom
from kb.views.runs.forms import AttachForm, PeriodForm

_PAGE = 10
_RUNS = 20
_VARIANTS = 10
_LATER = "Earlier runs are being matched again."


@require_safe
def inbox_page(request: HttpRequest) -> HttpResponse:
    form, ignored = PeriodForm(request, periods.WEEK), "ignored" in request.GET
    since = periods.first_day(form.period)
    page = Paginator(inbox.unexplained_tallies(request.user, since, ignored=ignored), _PAGE).get_page(
        request.GET.get("page")
    )
    may_edit = request.user.has_perm("kb.change_bug")
    context = {
        "form": form,
        "ignored": ignored,
        "page": page,
        "groups": [
            (group, triage.likely_bugs(group.excerpt, request.user)[:1] if may_edit else [])
            for group in inbox.groups_of(list(page), since)
        ],
        "is_behind": may_edit and rematching.is_behind(),
    }
    return render(request, "runs/inbox.html", context)


@require_safe
def failure_page(request: HttpRequest, pk: int) -> HttpResponse:
    return _failure_page(request, _excerpt(request, pk), AttachForm())


def _failure_page(request: HttpRequest, excerpt: Excerpt, form: AttachForm) -> HttpResponse:
    alike = inbox.same_group_as(excerpt) & inbox.visible_excerpts(request.user)
    context = {
        "excerpt": excerpt,
        "form": form,
        "likely": triage.likely_bugs(excerpt, request.user),
        "variants": alike.exclude(pk=excerpt.pk).defer("terms").order_by("-day")[:_VARIANTS],
        "rows": run_lists.latest_runs_of(inbox.occurrences_of(excerpt, request.user), request.user, _RUNS),
    }
    return render(request, "runs/failure.html", context)


@needs("kb.change_bug")
@require_POST
def add_as_bug(request: UserRequest, pk: int) -> HttpResponse:
    excerpt = _excerpt(request, pk)
    bug, is_new = triage.add_as_bug(excerpt, request.user)
    told = f"Added as {bug.external_id}." if is_new else "This failure is already known as this bug."
    messages.success(request, f"{told} {_LATER}")
    warn_about_symptom(request, excerpt.text)
    return redirect(bug)


@needs("kb.change_bug")
@require_POST
def attach(request: UserRequest, pk: int) -> HttpResponse:
    excerpt, form = _excerpt(request, pk), AttachForm(request.POST)
    if form.is_valid():
        try:
            bug = triage.attach(excerpt, form.cleaned_data["other"], request.user)
        except RefusedError as error:
            form.add_error("other", str(error))
        else:
            messages.success(request, f"The failure is now a symptom of {bug.external_id}. {_LATER}")
            warn_about_symptom(request, excerpt.text)
            return redirect("inbox")
    return _failure_page(request, excerpt, form)


@needs("kb.change_bug")
@require_POST
def ignore(request: UserRequest, pk: int) -> HttpResponse:
    ignored = "undo" not in request.POST
    inbox.set_ignored(_excerpt(request, pk), ignored)
    messages.success(request, "The failure is ignored." if ignored else "The failure is back in the inbox.")
    return redirect("inbox")


def _excerpt(request: HttpRequest, pk: int) -> Excerpt:
    return get_object_or_404(inbox.visible_excerpts(request.user), pk=pk)
