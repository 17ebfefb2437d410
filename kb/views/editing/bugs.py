from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs, visible_bug
from kb.editing.bugs import add_comment, create_bug, record_for
from kb.editing.conflicts import ConflictError
from kb.editing.draft_duplicates import likely_duplicates
from kb.editing.duplicates import original_conflict, set_original
from kb.editing.history import revisions
from kb.editing.links import find_bug
from kb.editing.refusals import RefusedError
from kb.families import stated_originals
from kb.limits import FIELD_LIMIT
from kb.redaction.redact import redact
from kb.search.matches import Confidence
from kb.views.editing.forms import BugForm, CommentForm, DuplicateForm, NewBugForm
from kb.views.editing.saving import save, set_shown_values, show_conflicts, show_refusal, warn_about_symptom


@needs("kb.change_bug")
def add_bug(request: UserRequest) -> HttpResponse:
    """Adds a bug, after showing its likely duplicates.

    A POST with `draft` only fills the form. It is no GET because a paste must never be part of an address.
    """
    if request.method != "POST" or "draft" in request.POST:
        draft = {
            name: redact(value[:FIELD_LIMIT])
            for name, value in request.POST.items()
            if isinstance(value, str)
        }
        symptom = draft.get("symptom", "")
        title = Truncator(draft.get("title") or symptom.strip().partition("\n")[0]).chars(150)
        form = NewBugForm(
            user=request.user, initial=draft | {"title": title, "duplicates_seen": bool(symptom)}
        )
        return render(
            request, "editing/add_bug.html", {"form": form} | _duplicates_context(request, title, symptom)
        )

    form = NewBugForm(request.POST, user=request.user)
    is_valid = form.is_valid()
    likely = _duplicates_context(
        request, form.cleaned_data.get("title", ""), form.cleaned_data.get("symptom", "")
    )
    if is_valid and "preview" not in request.POST:
        if form.cleaned_data["duplicates_seen"] or not likely["duplicates"]:
            bug = create_bug(form.draft(), request.user)
            messages.success(request, f"Added as {bug.external_id}.")
            warn_about_symptom(request, form.cleaned_data["symptom"])
            return redirect(bug)
        form.add_error(None, "Nothing is saved yet. If it is none of the bugs above, add it again.")
    if likely["duplicates"]:
        set_shown_values(form, duplicates_seen=True)
    return render(request, "editing/add_bug.html", {"form": form} | likely)


def _duplicates_context(request: UserRequest, title: str, symptom: str) -> dict[str, Any]:
    """Returns the bugs that a new one may duplicate and, separately, those that only share words with it."""
    matches = likely_duplicates(title, symptom, request.user)
    return {
        "duplicates": [each for each in matches if each.confidence != Confidence.WEAK],
        "weak": [each for each in matches if each.confidence == Confidence.WEAK],
    }


@needs("kb.change_bug")
def edit_bug(request: UserRequest, pk: int) -> HttpResponse:
    bug = visible_bug(request, pk)
    if request.method == "POST":
        form = BugForm(request.POST, user=request.user)
        is_ready = form.is_valid() and "preview" not in request.POST
        if is_ready and save(request, bug, form, lambda record: record.but(**form.changes_to(record))):
            return redirect(bug)
    else:
        form = BugForm(user=request.user, initial=dict(record_for(bug, request.user), revision=bug.revision))
    return render(request, "editing/edit_bug.html", {"bug": bug, "form": form})


@needs("kb.change_bug")
@require_POST
def preview(request: UserRequest) -> HttpResponse:
    text = request.POST.get(request.POST.get("field", ""), "")
    return render(request, "editing/_preview.html", {"text": text})


@needs("kb.change_bug")
def comment(request: UserRequest, pk: int) -> HttpResponse:
    bug, form = visible_bug(request, pk), CommentForm(request.POST or None, user=request.user)
    if form.is_valid():
        add_comment(bug, form.cleaned_data["body"], request.user, form.cleaned_data.get("restricted", False))
        latest = bug.comments.visible_to(request.user).latest("pk")
        return redirect(f"{bug.get_absolute_url()}#comment-{latest.key}")
    return render(request, "editing/comment.html", {"bug": bug, "form": form})


@needs("kb.change_bug")
def duplicate(request: UserRequest, pk: int) -> HttpResponse:
    bug, is_undoing = visible_bug(request, pk), "undo" in request.POST
    form = DuplicateForm(request.POST or None)
    form.fields["other"].required = not is_undoing
    if form.is_valid():
        seen = form.cleaned_data["seen"] if "seen" in request.POST else None
        try:
            original = None if is_undoing else find_bug(form.cleaned_data["other"], bug, request.user)
            set_original(bug, original, request.user, seen)
        except RefusedError as error:
            show_refusal(form, error)
        except ConflictError as error:
            show_conflicts(request, bug, form, error)
        else:
            told = f"is marked as a duplicate of {original.id}" if original else "stands on its own again"
            messages.success(request, f"This bug {told}.")
            return redirect(bug)
    originals = stated_originals(bug, request.user)
    form.initial["seen"] = shown = original_conflict(originals).key
    context = {"bug": bug, "form": form, "originals": originals, "shown": shown}
    return render(request, "editing/duplicate.html", context)


@require_safe
def history(request: HttpRequest, pk: int) -> HttpResponse:
    bug = visible_bug(request, pk)
    page = Paginator(bug.changes.visible_to(request.user).reverse(), 100).get_page(request.GET.get("page"))
    return render(request, "editing/history.html", {"bug": bug, "page": page, "revisions": revisions(page)})
