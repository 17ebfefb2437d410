"""The inlines of a bug. Their rows are never saved: they become items of a plain record."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from pydantic import ValidationError

from kb.admin.base import FORM_FIELDS
from kb.logs.signatures import pattern_error
from kb.models import (
    AffectedVersion,
    BugErratum,
    BugFix,
    BugLink,
    Comment,
    Erratum,
    Fix,
    Symptom,
    Verification,
)
from kb.record_errors import sentences
from kb.writing.parts import PARTS

PART_OF_MODEL = {part.model: part for part in PARTS}


class PartForm(forms.ModelForm[Any]):
    """After validation, `item` is what the row would be in its bug's record."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial.update(self.shared_values())

    def shared_values(self) -> dict[str, str]:
        """Returns the starting values of fields that stand for a row which several bugs share."""
        return {}

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:
            try:
                self.item = PART_OF_MODEL[type(self.instance)].to_item(self.instance)
            except ValidationError as error:
                self.add_error(None, forms.ValidationError(sentences(error)))


class SymptomInlineForm(PartForm):
    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        if pattern and (problem := pattern_error(pattern)):
            raise forms.ValidationError(problem)
        return pattern


class FixInlineForm(PartForm):
    url = forms.CharField(label="Commit or pull request", widget=forms.URLInput({"class": "vURLField"}))

    def shared_values(self) -> dict[str, str]:
        return {"url": self.instance.fix.url}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        self.instance.fix = Fix(url=url)
        return url


class ErratumInlineForm(PartForm):
    name = forms.CharField(label="Erratum", max_length=200)

    def shared_values(self) -> dict[str, str]:
        return {"name": self.instance.erratum.name}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        self.instance.erratum = Erratum.objects.named(name).first() or Erratum(name=name)
        return str(self.instance.erratum)


class PartInline(admin.TabularInline[Any, Any]):
    form = PartForm
    extra = 0
    formfield_overrides = FORM_FIELDS


class TextInline(PartInline):
    """Stacks its fields, for rows that are too wide for a table."""

    template = admin.StackedInline.template


class SymptomInline(TextInline):
    model = Symptom
    form = SymptomInlineForm
    fields = ["text", "required", "forbidden", "pattern", "suggested", "restricted"]


class VersionInline(PartInline):
    model = AffectedVersion


class FixInline(TextInline):
    model = BugFix
    form = FixInlineForm
    fields = ["url", "upstream", "note", "suggested", "restricted"]


class ErratumInline(PartInline):
    model = BugErratum
    form = ErratumInlineForm
    fields = ["name", "suggested", "restricted"]


class LinkInline(PartInline):
    model = BugLink
    fk_name = "bug"
    fields = ["kind", "tracker", "external_id", "suggested", "restricted"]


class CommentInline(TextInline):
    model = Comment


class VerificationInline(PartInline):
    """Verifications are recorded and retracted on the bug's page, and never edited."""

    model = Verification
    fields = ["result", "build", "platform", "method", "tester", "performed", "retraction"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
