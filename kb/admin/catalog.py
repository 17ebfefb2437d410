"""The rows that bugs share. Saving one refreshes what is derived from its bugs."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from kb.admin.base import GuardedAdmin
from kb.merging_form import MergingForm
from kb.models import Bug, Erratum, Fix, Platform, Product, Release
from kb.writing import derived
from kb.writing.purged import scrubber
from kb.writing.rows import writing


def _scrubbed(value: object, scrub: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [_scrubbed(item, scrub) for item in value]
    return scrub(value) if isinstance(value, str) else value


class CatalogForm(MergingForm[Any]):
    def clean(self) -> None:
        super().clean()
        data, scrub = self.cleaned_data, scrubber()
        data |= {name: _scrubbed(value, scrub) for name, value in data.items()}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url and not url.lower().startswith(("http://", "https://")):
            raise forms.ValidationError("The address must start with http:// or https://.")
        return url

    def clean_aliases(self) -> object:
        return self.cleaned_data["aliases"] or []


class ErratumAdminForm(CatalogForm):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name != self.instance.name and Erratum.objects.exclude(pk=self.instance.pk).named(name).exists():
            raise forms.ValidationError("An erratum already has that id.")
        return name


class CatalogAdmin(GuardedAdmin):
    form = CatalogForm
    actions = None
    from_bug: str  # The lookup that leads from a bug to this model.

    def bugs_of(self, row: Any) -> QuerySet[Bug]:
        return Bug.objects.filter(**{self.from_bug: row})

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Allows deleting only an unused row, since its bugs would change with no entry in their history."""
        return super().has_delete_permission(request) and not (obj and self.bugs_of(obj).exists())

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        with writing():
            obj.save()
            derived.refresh_unedited(self.bugs_of(obj).values_list("pk", flat=True).distinct())


@admin.register(Product)
class ProductAdmin(CatalogAdmin):
    from_bug = "product"
    list_display = ["name", "scheme"]


@admin.register(Platform)
class PlatformAdmin(CatalogAdmin):
    from_bug = "platforms"


@admin.register(Release)
class ReleaseAdmin(CatalogAdmin):
    from_bug = "errata__erratum__release"
    list_display = ["version", "product", "released"]
    list_filter = ["product"]
    search_fields = ["version"]
    ordering = ["product", "position"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if "released" in form.changed_data:
            obj.dated_by = ""  # No changelog may correct a person's date.
        super().save_model(request, obj, form, change)


@admin.register(Erratum)
class ErratumAdmin(CatalogAdmin):
    form = ErratumAdminForm
    from_bug = "errata__erratum"
    list_display = ["name", "title", "release", "issued"]
    list_select_related = ["release__product"]
    search_fields = ["name", "title"]
    autocomplete_fields = ["release"]


@admin.register(Fix)
class FixAdmin(CatalogAdmin):
    """A bug's fixes are edited on the bug, where the change enters its history."""

    from_bug = "fixes__fix"
    search_fields = ["url"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_change_permission
