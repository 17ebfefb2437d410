"""The rules for systems and watches, which the pages and the API share."""

from typing import Any

from django import forms

from kb.browsing.forms import find_platform, find_product, find_version
from kb.merging_form import MergingForm
from kb.models import Bug, Platform, User
from kb.models.browsing import Listing, products_with_bugs
from kb.models.watches import System, Watch
from kb.notifications import watches
from kb.versions.names import USUAL_PLATFORM_NAMES
from kb.writing.purged import scrubber

MOST_SYSTEMS = 100


class SystemForm(MergingForm[System]):
    watched = forms.BooleanField(
        label="Watch it",
        required=False,
        help_text="Hear when a new bug affects it, a workaround appears, or a fix ships or regresses.",
    )

    class Meta:
        model = System
        fields = ["name", "product", "version", "platform", "watched", "tells_team"]
        labels = {"tells_team": "Tell the team too"}
        help_texts = {
            "name": "Such as prod-eu.",
            "platform": "Leave it empty to see the bugs of every platform.",
            "tells_team": "Its news, with its name, also goes to the webhooks that take such events.",
        }

    def __init__(self, *args: Any, owner: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.owner = self.owner = owner
        self.initial["watched"] = not self.instance.pk or self.instance.is_watched

    def clean_name(self) -> str:
        name = scrubber()(" ".join(self.cleaned_data["name"].split()))
        others = [each.name.casefold() for each in self.owner.systems.exclude(pk=self.instance.pk)]
        if name.casefold() in others:
            raise forms.ValidationError("You already have a system of that name.")
        if len(others) >= MOST_SYSTEMS:
            raise forms.ValidationError(f"You have {MOST_SYSTEMS} systems, which is the limit.")
        return name

    def clean_platform(self) -> str:
        name: str = self.cleaned_data["platform"]
        if not name:
            return ""
        # A mistyped platform would hide its bugs without a word, so only a known one is taken.
        found = find_platform(Listing.objects.visible_to(self.owner), name)
        recorded = Platform.objects.filter(pk=found).values_list("name", flat=True).first()
        return recorded or USUAL_PLATFORM_NAMES.get(name.casefold(), name)

    def clean(self) -> None:
        data = self.cleaned_data
        if not {"product", "version"} <= data.keys():
            return
        field = "product"
        try:
            product = find_product(products_with_bugs(self.owner), data["product"])
            field = "version"
            data |= {
                "product": product.name,
                "version": find_version(data["version"], product, self.owner).text,
            }
        except forms.ValidationError as error:
            self.add_error(field, error)

    def save(self, commit: bool = True) -> System:
        system = super().save(commit)
        if not self.cleaned_data["watched"]:
            watches.stop(Watch.objects.filter(system=system))
        elif not system.is_watched or {*self.changed_data} & system.setup.keys():
            watches.watch_system(system)
        return system


class WatchForm(forms.Form):
    version = forms.CharField(label="Your version", max_length=200, required=False)

    def __init__(self, *args: Any, bug: Bug, viewer: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.bug, self.viewer = bug, viewer

    def clean_version(self) -> str:
        text = self.cleaned_data["version"]
        return find_version(text, self.bug.product, self.viewer).text if text else ""
