"""What the editing pages share: saving so that a refused form keeps what was typed."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from kb.editing.bugs import change_bug
from kb.editing.conflicts import ConflictError
from kb.editing.history import shown_conflict
from kb.editing.refusals import RefusedError
from kb.editing.symptom_warnings import warnings_about
from kb.models import Bug
from kb.records import Record
from kb.views.editing.forms import ConflictForm, RevisionForm
from kb.writing import Outcome


def show_refusal(form: forms.BaseForm, error: RefusedError) -> None:
    form.add_error(error.field if error.field in form.fields else None, str(error))


def warn_about_symptom(request: HttpRequest, text: str) -> None:
    for warning in warnings_about(text):
        messages.warning(request, warning)


def set_shown_values(form: forms.BaseForm, **values: Any) -> None:
    """Change what a submitted form will show."""
    form.data = {name: form.data[name] for name in form.data} | values


def show_conflicts(request: HttpRequest, bug: Bug, form: ConflictForm, error: ConflictError) -> None:
    """Shows on the form what others have saved. Sending it again overwrites that, and nothing else."""
    since = bug.changes.visible_to(request.user).filter(revision__gt=form.cleaned_data.get("revision") or 0)
    form.conflicts = [shown_conflict(each, since) for each in error.conflicts]
    set_shown_values(
        form, seen=" ".join([*form.cleaned_data["seen"], *(each.key for each in error.conflicts)])
    )
    form.add_error(None, f"{error} Nothing is saved yet.")


def save(request: HttpRequest, bug: Bug, form: RevisionForm, change: Callable[[Record], Record]) -> bool:
    """Applies the change and returns True, or puts the reason why not on the form and returns False."""
    try:
        stored = change_bug(bug, form.user, change, form.cleaned_data["revision"], form.cleaned_data["seen"])
    except RefusedError as error:
        show_refusal(form, error)
    except ConflictError as error:
        show_conflicts(request, bug, form, error)
    else:
        messages.success(request, "Nothing was changed." if stored.outcome == Outcome.UNCHANGED else "Saved.")
        return True
    return False
