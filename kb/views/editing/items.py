"""The pages that edit one of a bug's lists: its symptoms, dismissed errors, fixes, errata or links."""

import hashlib
from typing import Any, NamedTuple

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from kb.accounts.guards import UserRequest, needs, visible_bug
from kb.editing.bugs import record_for, with_item, with_new_item
from kb.editing.history import lines_of
from kb.editing.refusals import RefusedError
from kb.editing.symptom_preview import SymptomPreview, preview_symptom
from kb.models import Bug
from kb.records import Fact, Record, SymptomRecord
from kb.views.editing.forms import DismissedErrorForm, ErratumForm, FixForm, ItemForm, LinkForm, SymptomForm
from kb.views.editing.saving import save, show_refusal
from kb.writing.item_identity import identity

FORMS: dict[str, type[ItemForm]] = {
    "symptoms": SymptomForm,
    "dismissed_errors": DismissedErrorForm,
    "fixes": FixForm,
    "errata": ErratumForm,
    "links": LinkForm,
}


class ListedItem(NamedTuple):
    key: str
    item: Fact
    text: str


def _key(item: Fact) -> str:
    """Returns an item's key in an address.

    Unlike a row's id, it also finds the item in an earlier revision.
    """
    return hashlib.sha256(repr(identity(item)).encode()).hexdigest()[:16]


def _find(record: Record, field: str, key: str) -> Any:
    if not (item := next((each for each in getattr(record, field) if _key(each) == key), None)):
        raise RefusedError("That item is no longer there.")
    return item


@needs("kb.change_bug")
def edit_items(request: UserRequest, pk: int, field: str) -> HttpResponse:
    """Lists the items, with a form that adds one or, given `?item=`, changes or removes one."""
    bug, form_class, key = visible_bug(request, pk), FORMS[field], request.GET.get("item", "")
    rows = [_row(item) for item in getattr(record_for(bug, request.user), field)]
    chosen = next((row.item for row in rows if row.key == key), None)
    is_removing, trial = bool(key) and "remove" in request.POST, None

    def change(record: Record) -> Record:
        if not key:
            return with_new_item(record, field, form.item(bug, None))
        old = _find(record, field, key)
        return with_item(record, field, None if is_removing else form.item(bug, old), old)

    if request.method == "POST":
        form = form_class(request.POST, user=request.user)
        if is_removing:
            form.fields = {name: form.fields[name] for name in ("revision", "seen")}
        if form.is_valid() and "log" in form.fields:
            trial = _preview(bug, form)
        needs_confirming = trial and (trial.also_matches or trial.warnings) and "insist" not in request.POST
        if not (form.errors or needs_confirming or "try" in request.POST) and save(
            request, bug, form, change
        ):
            return redirect(bug if field == "symptoms" and "from_paste" in request.POST else request.path)
    elif key and not chosen:
        raise Http404
    else:
        initial = form_class.initial_for(chosen) if chosen else {}
        form = form_class(user=request.user, initial=initial | {"revision": bug.revision})
    context = {"bug": bug, "rows": rows, "key": key, "chosen": chosen, "form": form, "trial": trial}
    template = "editing/symptoms.html" if field == "symptoms" else "editing/items.html"
    return render(request, template, context | {"field": field.replace("_", " "), "is_removing": is_removing})


def _row(item: Fact) -> ListedItem:
    return ListedItem(
        _key(item), item, "\n".join(lines_of(item.model_dump(mode="json", exclude=set(Fact.model_fields))))
    )


def _preview(bug: Bug, form: ItemForm) -> SymptomPreview | None:
    try:
        return preview_symptom(
            bug, SymptomRecord.model_validate(form.cleaned_data), form.cleaned_data["log"], form.user
        )
    except RefusedError as error:
        show_refusal(form, error)
        return None
