from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.conf import settings
from django.forms.utils import pretty_name
from django.http import QueryDict

from kb.importing.preview import Choices, PendingImport, fetch
from kb.importing.unmarked_files import Visibility
from kb.merging_form import MergingForm
from kb.models import User
from kb.models.locking import one_writer
from kb.models.trackers import DEFINITION, Tracker
from kb.sources.addresses import URL
from kb.sources.plain.spreadsheet import FIELDS
from kb.sources.source_file import is_export

_FIELD_LABELS = {
    "": "Not read",
    "body": "Description",
    "symptoms": "Error message",
    "affects": "Seen in",
    "targets": "Target release",
    "url": "Address",
    "qa_contact": "QA contact",
}
_MOST_COLUMNS = 100


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> Any:
        """Accepts any files.

        Each is checked when it is read, so that one bad file does not hold up the rest.
        """
        return data or []


def tracker_field(help_text: str) -> forms.RegexField:
    return forms.RegexField(
        r"^(?:https?://)?[\w.:/ -]+$",
        required=False,
        strip=True,
        max_length=180,
        error_messages={"invalid": "Give an address such as https://bugzilla.example.com, or a plain name."},
        widget=forms.TextInput({"placeholder": "A name, or https://bugzilla.example.com"}),
        help_text=help_text,
    )


class ImportForm(forms.Form):
    text = forms.CharField(
        label="Text or address",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 9, "class": "mono", "spellcheck": "false"}),
        help_text="A bug or a forum thread copied from the browser, an export, or a bug's address.",
    )
    uploads = FilesField(
        label="Files", required=False, help_text="They may be packed with gzip, xz or bzip2."
    )
    folder = FilesField(label="Or a folder", required=False, widget=FilesInput({"webkitdirectory": True}))
    tracker = tracker_field(
        "For files that do not say where they came from. It gives their bugs links and errata."
    )

    def clean(self) -> None:
        if not any(self.cleaned_data.get(name) for name in ("uploads", "folder")) and not self._text.strip():
            raise forms.ValidationError("Paste some text or an address, or choose files.")

    def pending(self, user: User) -> PendingImport:
        in_folder = [file for file in self.cleaned_data["folder"] if is_export(PurePosixPath(file.name))]
        pending = PendingImport(
            files=[(file.name, file.read()) for file in self.cleaned_data["uploads"] + in_folder],
            choices=Choices(tracker=self.cleaned_data["tracker"]),
        )
        if URL.fullmatch(self._text.strip()):
            pending.fetched = fetch(self._text.strip(), user)
        elif self._text.strip():
            pending.files.append(("The pasted text", self._text.encode(errors="replace")))
        return pending

    @property
    def _text(self) -> str:
        return str(self.cleaned_data.get("text", ""))


class ChoicesForm(forms.Form):
    """The choices on an import's preview. A choice that is not sent stays as it was."""

    use_required_attribute = False  # The preview can be updated before every question is answered.

    tracker = tracker_field("To keep both, file this list under a name of its own, such as storage-team.")
    replaces = forms.BooleanField(
        label="They are the same bugs, reworded. Replace them, and keep their comments and QA records",
        required=False,
    )

    unmarked = forms.ChoiceField(
        label="Who may read these bugs?",
        choices=[
            (Visibility.PUBLIC.value, "Everyone who can read this site"),
            (Visibility.RESTRICTED.value, "Only those who may read restricted records"),
        ],
        widget=forms.RadioSelect,
        help_text="This kind of file does not say which bugs and comments are private in their tracker.",
        error_messages={"required": "Choose who may read these bugs."},
    )

    def __init__(self, pending: PendingImport, data: QueryDict | None = None) -> None:
        self._pending = pending
        self._labels = {
            f"column_{place}": label for place, label in enumerate(list(pending.columns)[:_MOST_COLUMNS])
        }
        shown = {name: pending.columns[label] for name, label in self._labels.items()}
        shown["tracker"] = pending.choices.tracker
        super().__init__(
            None if data is None else shown | data.dict(),
            initial=shown | {"replaces": pending.choices.replaces},
        )
        if not pending.has_unmarked:
            del self.fields["unmarked"]
        else:
            self.fields["unmarked"].required = settings.PUBLIC and "again" not in (data or {})
            self.initial["unmarked"] = None if settings.PUBLIC else Visibility.PUBLIC.value
        for name, label in self._labels.items():
            fields = dict.fromkeys(("", *FIELDS, shown[name]))
            choices = [(each, _FIELD_LABELS.get(each) or pretty_name(each)) for each in fields]
            self.fields[name] = forms.ChoiceField(label=label[:60], choices=choices, required=False)

    @property
    def columns(self) -> list[forms.BoundField]:
        return [self[name] for name in self._labels]

    @property
    def visibility(self) -> Visibility:
        return Visibility(self.cleaned_data.get("unmarked") or Visibility.PUBLIC)

    @property
    def choices(self) -> Choices:
        data = self.cleaned_data
        changed = {label: data[name] for name, label in self._labels.items() if name in self.changed_data}
        columns = self._pending.choices.columns | changed
        return Choices(tracker=data["tracker"], columns=columns, replaces=data["replaces"])


class TrackerForm(MergingForm[Tracker]):
    class Meta:
        model = Tracker
        fields = ["name", "kind", "address", "query", "token_variable"]
        widgets = {"query": forms.Textarea({"rows": 2, "class": "mono"})}
        help_texts = {
            "query": "Which bugs to follow. Any change but of the name makes the next run start over.",
            "token_variable": "The environment variable that holds the token, such as JIRA_TOKEN. "
            "Leave it empty for a public tracker.",
        }

    def save(self, commit: bool = True) -> Tracker:
        with one_writer():
            if self.instance.pk and set(DEFINITION) & set(self.changed_data):
                self.instance.forget_runs()
            return super().save(commit)
