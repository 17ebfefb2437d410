"""The questions that QA's lists take, from a page or from the API."""

from typing import Any

from django import forms

from kb.models import Platform
from kb.models.browsing import EVERY_PLATFORM_ID, products_on_record
from kb.models.visibility import Viewer
from kb.verdicts.releases import read_build
from kb.verification.platforms import platforms_on_record
from kb.versions import Version
from kb.versions.names import USUAL_PLATFORM_NAMES
from kb.versions.typed import UnclearVersionError


class NamedChoiceField(forms.ModelChoiceField[Any]):
    """Takes any of a product's or a platform's names."""

    def __init__(self, **options: Any) -> None:
        super().__init__(None, to_field_name="name", **options)

    def prepare_value(self, value: Any) -> Any:
        rows: Any = self.queryset
        return super().prepare_value(rows.named(value) if value and isinstance(value, str) else value)

    def to_python(self, value: Any) -> Any:
        rows: Any = self.queryset
        if value and not (row := rows.named(value)):
            raise forms.ValidationError(f"No bug is recorded for “{value}”.")
        return row if value else None


class PlatformField(NamedChoiceField):
    """As in the lists of bugs, a well-known platform that no bug names has the bugs of every platform."""

    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except forms.ValidationError:
            if usual := USUAL_PLATFORM_NAMES.get(value.strip().casefold()):
                return Platform(pk=EVERY_PLATFORM_ID, name=usual)
            raise


class SignOffForm(forms.Form):
    product = NamedChoiceField(empty_label=None)
    version = forms.CharField(label="Release", max_length=200, widget=forms.TextInput({"size": 10}))

    def __init__(self, *args: Any, viewer: Viewer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.viewer = viewer
        self.offer("product", products_on_record(viewer))

    def offer(self, name: str, rows: Any) -> None:
        field: Any = self.fields[name]
        field.queryset = rows

    def clean_version(self) -> Version | None:
        text: str = self.cleaned_data["version"]
        try:
            return read_build(text, self.cleaned_data.get("product"), self.viewer) if text else None
        except UnclearVersionError as error:
            raise forms.ValidationError(str(error)) from None


class QueueForm(SignOffForm):
    product = NamedChoiceField(required=False, empty_label="Any")
    version = forms.CharField(
        label="Release", max_length=200, required=False, widget=forms.TextInput({"size": 10})
    )
    platform = PlatformField(required=False, empty_label="Any")
    qa_contact = forms.CharField(label="QA contact", max_length=200, required=False)

    def __init__(self, *args: Any, viewer: Viewer, **kwargs: Any) -> None:
        super().__init__(*args, viewer=viewer, **kwargs)
        self.offer("platform", platforms_on_record(viewer))
