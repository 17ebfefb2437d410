from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import ValidationError

from kb.admin import parts
from kb.admin.base import GuardedAdmin
from kb.models import Bug, Verification
from kb.record_errors import sentences
from kb.records import Record
from kb.writing import Author, edit, remove, store
from kb.writing.parts import SCALARS
from kb.writing.rows import writing


class BugAdminForm(forms.ModelForm[Bug]):
    """After validation, `record` holds the bug's own fields."""

    seen_revision = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen_revision"] = self.instance.revision

    def clean(self) -> None:
        super().clean()
        data, bug = self.cleaned_data, self.instance
        if bug.pk and data.get("seen_revision") != bug.revision:
            raise forms.ValidationError(
                "Someone changed this bug meanwhile. Copy your edits and open it again."
            )
        if self.errors:
            return
        try:
            self.record = Record(
                **{name: data[name] for name in SCALARS if name in data and name != "product"},
                id=data.get("external_id", bug.external_id),
                tracker=data.get("tracker", bug.tracker),
                product=str(data["product"] or ""),
                platforms=[platform.name for platform in data["platforms"]],
            )
        except ValidationError as error:
            raise forms.ValidationError(sentences(error)) from error


@admin.register(Bug)
class BugAdmin(GuardedAdmin):
    form = BugAdminForm
    list_display = ["external_id", "title", "product", "status", "restricted"]
    list_filter = ["restricted", "product"]
    list_select_related = ["product"]
    search_fields = ["=external_id", "title"]
    inlines = [
        parts.SymptomInline,
        parts.VersionInline,
        parts.FixInline,
        parts.ErratumInline,
        parts.LinkInline,
        parts.CommentInline,
        parts.VerificationInline,
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Bug | None = None) -> list[str]:
        return ["tracker", "external_id"] if obj else []

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with writing():  # Nobody else writes between the form's check of the revision and the save.
            return super().changeform_view(request, *args, **kwargs)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return (
            redirect("history", object_id) if object_id.isdecimal() else redirect("admin:kb_bug_changelist")
        )

    def save_model(self, request: HttpRequest, obj: Bug, form: Any, change: bool) -> None:
        """Saves nothing, because `save_related` stores the bug together with its parts."""

    def save_related(self, request: Any, form: Any, formsets: Sequence[Any], change: bool) -> None:
        author, lists = Author.person(request.user), _changed_lists(formsets)
        if change:
            changed = {
                name: getattr(form.record, name) for name in form.changed_data if name in Record.model_fields
            }
            bug = edit(form.instance, lambda record: record.but(**changed, **lists), author).bug
        else:
            bug = store([form.record.but(**lists)], author)[0].bug
        form.instance.pk = bug.pk
        form.instance.refresh_from_db()

    def construct_change_message(self, *args: Any, **kwargs: Any) -> list[Any]:
        return []

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], Any, set[str], list[str]]:
        return [f"{bug}, with all its parts and history" for bug in objs], {"bugs": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Bug) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Bug]) -> None:
        for bug in remove(list(queryset)):
            self.message_user(
                request, f"{bug.external_id} was kept: it holds a verification.", messages.ERROR
            )


def _changed_lists(formsets: Sequence[Any]) -> dict[str, list[object]]:
    """Returns the record's lists, for each inline in which something was edited."""
    lists: dict[str, list[object]] = {}
    for formset in formsets:
        if formset.model is Verification or not formset.has_changed():
            continue
        fields = parts.PART_OF_MODEL[formset.model].fields
        lists |= {field: [] for field in fields}
        for form in formset.forms:
            if form not in formset.deleted_forms and (form.instance.pk or form.has_changed()):
                lists[form.instance.kind if len(fields) > 1 else fields[0]].append(_item(form))
    return lists


def _item(form: parts.PartForm) -> object:
    """Returns a row's item. An untouched row is read as stored, whatever the browser did to its line ends."""
    if form.has_changed():
        return form.item
    model = type(form.instance)
    return parts.PART_OF_MODEL[model].to_item(model.objects.get(pk=form.instance.pk))
