from typing import Any

from django import forms

from kb.files.bundle import text_of
from kb.limits import LOG_LIMIT
from kb.logs.pasted_text import UnreadableLogError
from kb.models import Verification
from kb.records import VerificationRecord
from kb.views.editing.fields import AddressField, ListField, NameField, TextField
from kb.views.editing.forms import RecordForm
from kb.views.editing.saving import set_shown_values

_COUNT: dict[str, Any] = {"required": False, "min_value": 0, "max_value": 2**31 - 1}
_RESULTS = {
    "verified": "Verified: the bug is gone",
    "failed": "Failed: the fix does not work",
    "reproduced": "Reproduced: the bug is there, before any fix",
    "inconclusive": "Inconclusive",
}


class VerificationForm(RecordForm):
    result = forms.ChoiceField(choices=_RESULTS, widget=forms.RadioSelect)
    build = NameField(required=True, help_text="The exact version that was tested.")
    platform = NameField(help_text="One platform. Leave it empty if it does not matter.")
    method = forms.ChoiceField(choices=Verification.Method.choices)
    performed = forms.DateTimeField(
        label="When (UTC)",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
        help_text="Empty means just now.",
    )
    window_hours = forms.IntegerField(label="Window in hours", **_COUNT)
    runs = forms.IntegerField(**_COUNT)
    hits = forms.IntegerField(label="Runs that hit the bug", **_COUNT)
    steps = TextField(help_text="What you did and saw. Markdown.")
    evidence_links = ListField("Links to evidence", AddressField("Link"), rows=2, help_text="One a line.")
    evidence_log = TextField(
        "Log",
        rows=6,
        limit=LOG_LIMIT,
        mono=True,
        help_text="It is checked for the bug's symptoms. Secrets are removed.",
    )
    log_file = forms.FileField(label="Or a log file, plain or gzip", required=False)

    def clean_log_file(self) -> None:
        if file := self.cleaned_data["log_file"]:
            try:
                log = "\n".join(filter(None, [self.cleaned_data.get("evidence_log"), text_of(file)]))
            except UnreadableLogError as error:
                raise forms.ValidationError(str(error)) from None
            # A browser never refills a file field, so a refused form keeps the log as text.
            set_shown_values(self, evidence_log=log)
            self.cleaned_data["evidence_log"] = self.fields["evidence_log"].clean(log)

    def record(self) -> VerificationRecord:
        return VerificationRecord.model_validate(self.cleaned_data)


class RetractionForm(forms.Form):
    reason = TextField("Why is it retracted?", rows=2, required=True)


class ConfidenceForm(forms.Form):
    rate = forms.FloatField(label="Share of runs that hit the bug, in %", min_value=0.0001, max_value=100)
    runs = forms.IntegerField(label="Clean runs so far", **_COUNT)
