"""Form fields that yield what a plain record holds."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator, RegexValidator
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import normalize_newlines

from kb.limits import FIELD_LIMIT, MEGABYTE
from kb.versions.ranges import with_ranges_whole


class NameField(forms.CharField):
    def __init__(
        self, label: str | None = None, max_length: int = 200, required: bool = False, **options: Any
    ) -> None:
        super().__init__(label=label, max_length=max_length, required=required, **options)

    def has_changed(self, initial: Any, data: Any) -> bool:
        """Compares without line breaks, which a browser drops from a one-line field."""
        return bool(re.sub("[\r\n]", "", initial or "").strip() != self.to_python(data))


class AddressField(NameField):
    widget = forms.URLInput
    default_validators = [
        RegexValidator(r"(?i)^https?://[^\s/]+\S*$", "Give an address that starts with https://.")
    ]

    def __init__(self, label: str, **options: Any) -> None:
        super().__init__(label, max_length=2000, **options)


class TextField(forms.CharField):
    def __init__(
        self,
        label: str | None = None,
        rows: int = 4,
        limit: int = FIELD_LIMIT,
        mono: bool = False,
        **options: Any,
    ) -> None:
        attributes = {"rows": rows} | ({"class": "mono", "spellcheck": "false"} if mono else {})
        options.setdefault("required", False)
        super().__init__(label=label, widget=forms.Textarea(attributes), **options)
        # With max_length, a browser would silently cut a long paste short, so a validator is used.
        self.validators.append(
            MaxLengthValidator(limit, f"This is over the limit of {limit // MEGABYTE} MB.")
        )

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class ListField(forms.Field):
    """Several values, each cleaned by `item`: one a line in a text area, else between commas."""

    def __init__(self, label: str, item: forms.Field, rows: int = 0, **options: Any) -> None:
        if rows:
            options["widget"] = forms.Textarea({"rows": rows, "class": "mono", "spellcheck": "false"})
        super().__init__(label=label, required=False, **options)
        self.item, self.separator = item, "\n" if rows else ", "

    def prepare_value(self, value: Any) -> Any:
        return self.separator.join(value) if isinstance(value, tuple) else value

    def to_python(self, value: Any) -> tuple[str, ...]:
        # "4.9 4.10" is two versions, but "Alibaba Cloud" is one platform.
        between = (
            r"[\r\n]" if self.separator == "\n" else r"[,;]|(?<=\.[\dxz])\s+(?=\d+\.)|(?<=\.\d\d)\s+(?=\d+\.)"
        )
        parts = [part.strip() for part in re.split(between, value or "") if part.strip()]
        return tuple(parts if self.separator == "\n" else with_ranges_whole(parts))

    def validate(self, value: tuple[str, ...]) -> None:
        for each in value:
            self.item.clean(each)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(self.prepare_value(initial)) != self.to_python(data)


class SuggestingInput(forms.TextInput):
    """A text box that offers values to pick from, and takes any other too."""

    def __init__(self, suggestions: Iterable[str]) -> None:
        super().__init__({"autocomplete": "off"})
        self.suggestions = suggestions

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        box = super().render(name, value, {**(attrs or {}), "list": f"{name}-suggestions"}, renderer)
        options = format_html_join("", '<option value="{}">', ((each,) for each in self.suggestions))
        return format_html('{}<datalist id="{}-suggestions">{}</datalist>', box, name, options)
