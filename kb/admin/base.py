from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from kb.models.visibility import sees_restricted


class MultilineField(forms.CharField):
    """A text field that does not take a browser's CRLF line ends for an edit."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial).splitlines() != self.to_python(data).splitlines()


FORM_FIELDS: dict[Any, Any] = {
    models.TextField: {"form_class": MultilineField, "widget": forms.Textarea({"rows": 4, "cols": 60})},
    models.JSONField: {"widget": forms.Textarea({"rows": 2, "cols": 20})},
    models.URLField: {"assume_scheme": "https"},
}


class GuardedAdmin(admin.ModelAdmin[Any]):
    """The base of all admin pages.

    They show every row, so only administrators who are insiders may open them.
    """

    formfield_overrides = FORM_FIELDS
    show_full_result_count = False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("kb.administer") and sees_restricted(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        """Logs nothing.

        The admin's log would keep copies of titles where purging a secret cannot reach them.
        """

    log_change = log_deletions = log_addition
