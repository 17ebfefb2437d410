"""A model form that two people can have open at once without undoing each other's work."""

from typing import Any, TypeVar

from django import forms
from django.db.models import Model
from django.http import QueryDict

Row = TypeVar("Row", bound=Model)


class MergingForm(forms.ModelForm[Row]):
    """Each field carries the value that it was opened on, in Django's hidden initial input.

    A field that only someone else has changed keeps their value. One that both have changed is refused
    once. Data without those inputs, such as the API's, is saved as it is.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self if self.instance.pk else ():
            if not self.is_bound or field.html_initial_name in self.data:
                field.field.show_hidden_initial = True

    def full_clean(self) -> None:
        conflicts = self._take_in_their_changes() if self.instance.pk else []
        super().full_clean()
        for field in conflicts:
            theirs = ", ".join(_stored(field))
            self.add_error(
                field.name,
                f"Someone changed this to “{theirs}” meanwhile. Saving again replaces that with yours.",
            )

    def _take_in_their_changes(self) -> list[forms.BoundField]:
        """Makes the data read as if the form had been opened just now. Returns the fields in conflict."""
        if not isinstance(self.data, QueryDict):
            return []
        overtaken = [field for field in self if _has_changed_meanwhile(field, self.data)]
        edited, data = self.changed_data, self.data.copy()
        for field in overtaken:
            data.setlist(field.html_initial_name, _stored(field))
            if field.name not in edited:
                data.setlist(field.html_name, _stored(field))
        self.data = data
        del self.changed_data
        return [field for field in overtaken if field.name in self.changed_data]


def _has_changed_meanwhile(field: forms.BoundField, data: QueryDict) -> bool:
    # Browsers send every line end as CRLF.
    opened = [text.splitlines() for text in data.getlist(field.html_initial_name)]
    return bool(opened) and opened != [text.splitlines() for text in _stored(field)]


def _stored(field: forms.BoundField) -> list[str]:
    """Returns the field's stored value, as a page would send it."""
    value = field.field.prepare_value(field.initial)
    return ["" if each is None else str(each) for each in (value if isinstance(value, list) else [value])]
