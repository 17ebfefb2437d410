from collections.abc import Collection

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs
from kb.importing import preview
from kb.models import Bug
from kb.sources.entries import SourceError
from kb.views.importing.forms import ChoicesForm, ImportForm
from kb.writing import Outcome

_LISTED = 50
_LAST_IMPORT = "last_import"


@needs("kb.change_bug")
@sensitive_post_parameters()
@never_cache
def start(request: UserRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            pending = form.pending(request.user)
            outcomes = preview.preview(pending, (), request.user)
        except SourceError as error:
            form.add_error(None, str(error))
        else:
            if outcomes.imported or outcomes.clashes or pending.columns:
                return _show(request, outcomes, pending)
            causes = [str(refusal) for refusal in outcomes.refusals[:_LISTED]]
            for cause in causes or ["There are no bugs or errata in this."]:
                form.add_error(None, cause)
    return render(request, "importing/start.html", {"form": form}, status=400 if form.errors else 200)


def _show(
    request: UserRequest,
    outcomes: preview.ImportResults,
    pending: preview.PendingImport,
    form: ChoicesForm | None = None,
) -> HttpResponse:
    others = [each for each in outcomes.imported if not each.bug][: preview.SHOWN]
    shown = [each for each in outcomes.imported if each.saved] + others
    # Questions come first, near the button that answers them, and then what would be overwritten.
    shown.sort(
        key=lambda each: (
            not each.likely_duplicate,
            each.outcome != Outcome.UPDATED,
            each.outcome == Outcome.UNCHANGED,
        )
    )
    context = {
        "outcomes": outcomes,
        "shown": shown,
        "not_shown": len(outcomes.imported) - len(shown),
        "refusals": outcomes.refusals[:_LISTED],
        "warned": [each for each in outcomes.imported if each.warnings][:_LISTED],
        "clashes": outcomes.clashes[:_LISTED],
        "unread": [label for label, field in pending.columns.items() if not field],
        "form": form or ChoicesForm(pending),
        "parcel": pending.signed_for(request.user),
    }
    return render(request, "importing/preview.html", context, status=400 if form else 200)


@needs("kb.change_bug")
@sensitive_post_parameters()
@never_cache
@require_POST
def finish(request: UserRequest) -> HttpResponse:
    """Saves what was previewed. If a choice has changed since, it previews again."""
    accepted = request.POST.getlist("merge")
    try:
        pending = preview.PendingImport.opened(request.POST.get("parcel", ""), request.user)
        form = ChoicesForm(pending, request.POST)
        if not form.is_valid() or form.choices != pending.choices or "again" in request.POST:
            return _preview_again(request, pending, form, pending.offers.difference(accepted))
        outcomes = preview.save(pending, accepted, form.visibility, request.user)
    except SourceError as error:
        messages.error(request, str(error))
        return redirect("import")
    return _report(request, outcomes)


def _preview_again(
    request: UserRequest, pending: preview.PendingImport, form: ChoicesForm, declined: Collection[str]
) -> HttpResponse:
    if form.is_valid():
        pending.choices = form.choices
        if "again" not in request.POST:
            messages.info(request, "Your choices change the result. Check it, then save.")
    outcomes = preview.preview(pending, declined, request.user)
    return _show(request, outcomes, pending, form if form.errors else None)


def _report(request: UserRequest, outcomes: preview.ImportResults) -> HttpResponse:
    saved = {each.bug.pk: each.outcome.value for each in outcomes.imported if each.bug}
    left_out = [*outcomes.clashes, *outcomes.refusals]
    only = Bug.objects.visible_to(request.user).filter(pk__in=saved).first() if len(saved) == 1 else None
    if only and len(outcomes.imported) == 1 and not left_out:
        messages.success(request, f"Imported. {outcomes.totals}")
        return redirect(only)
    # A refusal may quote the file, and a session is no place for its text, so only their number is kept.
    request.session[_LAST_IMPORT] = {"summary": str(outcomes.totals), "bugs": saved}
    return redirect("imported")


@needs("kb.change_bug")
@require_safe
def imported(request: UserRequest) -> HttpResponse:
    """Links to the bugs of this person's last import."""
    if not (last := request.session.get(_LAST_IMPORT)):
        return redirect("import")
    bugs = Bug.objects.visible_to(request.user).only("external_id", "title").in_bulk(map(int, last["bugs"]))
    rows = [
        {"bug": bugs[int(pk)], "outcome": outcome} for pk, outcome in last["bugs"].items() if int(pk) in bugs
    ]
    rows.sort(key=lambda row: row["outcome"] == Outcome.UNCHANGED)
    return render(request, "importing/imported.html", {"summary": last["summary"], "rows": rows})
