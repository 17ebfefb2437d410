from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms

from kb.editing.history import ShownConflict
from kb.editing.links import find_bug
from kb.limits import FIELD_LIMIT, LOG_LIMIT
from kb.models import Bug, BugLink, User
from kb.models.browsing import products_with_bugs
from kb.models.visibility import sees_restricted
from kb.records import (
    DismissedErrorRecord,
    ErratumRecord,
    Fact,
    FixRecord,
    LinkRecord,
    Plain,
    Record,
    SymptomRecord,
)
from kb.sources.mining.fixes import change_url
from kb.versions.names import PLATFORMS
from kb.views.editing.fields import AddressField, ListField, NameField, SuggestingInput, TextField

_BY_COMMAS = "Separate several with commas."
_OTHER_BUG = "Its id, or the address of its page here or in a tracker."


class RecordForm(forms.Form):
    """The base of the forms that edit a record. Only insiders get its "restricted" box."""

    restricted = forms.BooleanField(
        label="Restricted: only for people who read restricted records", required=False
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        restricted = self.fields.pop("restricted")
        if sees_restricted(user):
            self.fields["restricted"] = restricted
        if "product" in self.fields:
            self.fields["product"].widget = SuggestingInput(
                products_with_bugs(user).values_list("name", flat=True)
            )

    def changes_to(self, original: Plain) -> dict[str, Any]:
        """Returns the fields that the person changed. The others keep their stored spelling and spacing."""
        return {
            name: self.cleaned_data[name]
            for name, field in self.fields.items()
            if name in type(original).model_fields
            and field.has_changed(getattr(original, name), self[name].data)
        }


class ConflictForm(forms.Form):
    """Remembers which of other people's values its author has been shown, and so may overwrite."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    conflicts: Sequence[ShownConflict] = ()  # The conflicts that have just stopped this form from saving.

    def clean_seen(self) -> list[str]:
        return str(self.cleaned_data["seen"]).split()


class RevisionForm(RecordForm, ConflictForm):
    """Remembers which version of the bug it was opened on."""

    revision = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=1, max_value=2**31 - 1)


class ArticleForm(RecordForm):
    title = NameField(required=True, max_length=FIELD_LIMIT)
    product = NameField()
    affects = ListField(
        "Seen in", NameField(), help_text=f"Versions, or ranges such as >=5.4,<6.0.1. {_BY_COMMAS}"
    )
    platforms = ListField("Platforms", NameField(), widget=SuggestingInput([names[0] for names in PLATFORMS]))
    workaround = TextField(help_text="Markdown.")
    cause = TextField(rows=3, help_text="Markdown.")


class NewBugForm(ArticleForm):
    symptom = TextField(
        "The error",
        rows=6,
        mono=True,
        help_text="As logs show it. Keep the lines that tell this bug from others.",
    )
    duplicates_seen = forms.BooleanField(widget=forms.HiddenInput, required=False)

    def draft(self) -> Record:
        blank = Record(id="new", title=self.cleaned_data["title"])
        symptoms = [SymptomRecord(text=text)] if (text := self.cleaned_data["symptom"]) else []
        return blank.but(**self.changes_to(blank), symptoms=symptoms)


class BugForm(ArticleForm, RevisionForm):
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)
    component = NameField()
    status = NameField(widget=SuggestingInput(["Open", "In progress", "Closed"]))
    resolution = NameField(
        "Closed as", widget=SuggestingInput(["Fixed", "Duplicate", "Won't fix", "Not a bug"])
    )
    severity = NameField(widget=SuggestingInput(["Urgent", "High", "Medium", "Low"]))
    qa_contact = NameField("QA contact")
    url = AddressField("Source")
    fixed_in = ListField("Fixed in", NameField(), help_text="Only a plan while the status is an open one.")
    targets = ListField("Target release", NameField())
    not_affected = ListField("Not affected", NameField())
    environment = TextField(rows=2, help_text="Markdown.")
    solution = TextField("Resolution", rows=3, help_text="Markdown.")
    solved_by_configuration = forms.BooleanField(
        label="Solved by configuration, not by an upgrade", required=False
    )
    body = TextField("Original report", rows=12, limit=LOG_LIMIT, mono=True)


class ItemForm(RevisionForm):
    """Edits one item of one of a record's lists, such as a symptom or a fix."""

    record_class: ClassVar[type[Fact]]
    noun: ClassVar[str]

    @classmethod
    def initial_for(cls, item: Any) -> dict[str, Any]:
        return dict(item)

    def item(self, bug: Bug, old: Fact | None) -> Fact:
        """Returns the new item, or `old` with the changes. Saving a suggested item confirms it."""
        if old:
            return old.but(**self.changes_to(old), suggested=False)
        return self.record_class.model_validate(self.cleaned_data)


class SymptomForm(ItemForm):
    record_class, noun = SymptomRecord, "symptom"

    text = TextField("The error", rows=5, mono=True, help_text="As logs show it. Times and ids may differ.")
    required = ListField(
        "Required phrases", TextField(), rows=2, help_text="One a line. A log must hold all."
    )
    forbidden = ListField(
        "Forbidden phrases", TextField(), rows=2, help_text="Any of these rules the bug out."
    )
    pattern = NameField(
        max_length=FIELD_LIMIT,
        widget=forms.TextInput({"class": "mono"}),
        help_text="RE2. A log must match it.",
    )
    log = TextField("A log to try it on", rows=5, limit=LOG_LIMIT, mono=True, help_text="It is not saved.")


class DismissedErrorForm(ItemForm):
    record_class, noun = DismissedErrorRecord, "dismissed error"

    text = TextField(
        "The error", rows=5, mono=True, required=True, help_text="It will never be known as this bug."
    )


class FixForm(ItemForm):
    record_class, noun = FixRecord, "fix"

    url = AddressField("Commit or pull request", required=True, help_text="Paste its address.")
    note = NameField(max_length=FIELD_LIMIT)
    upstream = forms.BooleanField(
        label="Upstream: made in a project that the product builds on", required=False
    )

    def clean_url(self) -> str:
        return change_url(url := self.cleaned_data["url"]) or url


class ErratumForm(ItemForm):
    record_class, noun = ErratumRecord, "erratum"

    name = NameField(
        "Erratum id", required=True, help_text="Its details are shared by all the bugs it covers."
    )
    release = NameField("Shipped in release")
    product = NameField(help_text="Leave it empty for the bug's own.")
    title = NameField(max_length=FIELD_LIMIT)
    url = AddressField("Address")
    severity = NameField()
    issued = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class LinkForm(ItemForm):
    record_class, noun = LinkRecord, "link"

    kind = forms.ChoiceField(label="This bug is", choices=BugLink.Kind.choices, initial=BugLink.Kind.RELATED)
    other = NameField("The other bug", required=True, max_length=2000, help_text=_OTHER_BUG)

    @classmethod
    def initial_for(cls, item: LinkRecord) -> dict[str, Any]:
        return dict(item, other=item.id)

    def item(self, bug: Bug, old: Fact | None) -> Fact:
        if not (isinstance(old, LinkRecord) and old.id == self.cleaned_data["other"]):
            target = find_bug(self.cleaned_data["other"], bug, self.user)._asdict()
            self.cleaned_data |= target
            return super().item(bug, old).but(**target)
        return super().item(bug, old)


class DuplicateForm(ConflictForm):
    other = NameField("The original bug", required=True, max_length=2000, help_text=_OTHER_BUG)


class CommentForm(RecordForm):
    body = TextField("Add a comment", rows=3, required=True)
