"""The trackers that `sync` follows."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import models

from kb.redaction.redact import redact
from kb.sources.addresses import Site
from kb.sources.kinds import all_kinds, synced_kinds

# The fields that decide which bugs a sync reads.
DEFINITION = ("kind", "address", "query", "token_variable")

_TOKEN_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*_(?:TOKEN|API_KEY)(?:_[A-Z0-9]+)?")
_CREDENTIAL = re.compile(r"(?i)(?:api_?key|token|password)=")
_SKIPPED_NAMED = 10


def kind_choices() -> list[tuple[str, str]]:
    return [(name, all_kinds()[name].label) for name in synced_kinds()]


def validate_address(address: str) -> None:
    """Refuses credentials and queries in an address. `Tracker.clean` checks what its own kind asks for."""
    if re.search(r"[?#]|://[^/]*@", address):
        raise ValidationError("Give an address without a name, password or query.")


def validate_query(query: str) -> None:
    if _CREDENTIAL.search(query) or redact(query) != query:
        raise ValidationError("This seems to hold a secret. Put the token in an environment variable.")


def validate_token_variable(name: str) -> None:
    """Accepts only names like JIRA_TOKEN, so that no token is stored and no other secret is sent anywhere."""
    if not _TOKEN_VARIABLE.fullmatch(name):
        raise ValidationError(
            "Give the variable's name, not the token. It must end in _TOKEN or _API_KEY, like JIRA_TOKEN."
        )


class Tracker(models.Model):
    name = models.SlugField(max_length=100, unique=True, help_text="Letters, digits and hyphens.")
    kind = models.CharField(max_length=20, choices=kind_choices)
    address = models.CharField(max_length=180, validators=[validate_address])
    query = models.TextField(max_length=4000, blank=True, validators=[validate_query])
    token_variable = models.CharField(max_length=100, blank=True, validators=[validate_token_variable])

    synced_to = models.DateTimeField(null=True, editable=False, help_text="The next run asks from here.")
    rechecked_to = models.BigIntegerField(default=0, editable=False, help_text="A bug's primary key.")
    released = models.JSONField(default=dict, editable=False, help_text="Each project's shipped versions.")
    site_name = models.CharField(max_length=200, blank=True, editable=False, help_text="Its bugs' tracker.")
    started = models.DateTimeField(null=True, editable=False)
    finished = models.DateTimeField(null=True, editable=False)
    summary = models.TextField(blank=True, editable=False)
    error = models.TextField(blank=True, editable=False, help_text="Why the last run failed.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.address = self.address.rstrip("/")
        syncing = synced_kinds().get(self.kind)
        if syncing and self.address and not re.fullmatch(syncing.address_pattern, self.address):
            raise ValidationError({"address": f"{syncing.address_advice}, like {syncing.address}."})

    @property
    def token(self) -> str:
        return os.environ.get(self.token_variable, "").strip()

    @property
    def site(self) -> str:
        """The `tracker` of its bugs. Until a run has asked the server, it is taken from the address."""
        return self.site_name or Site.at(self.address, self.kind).name

    @property
    def is_unfinished(self) -> bool:
        """Whether its last sync is still running, or was killed."""
        return bool(self.started and not self.finished)

    @property
    def skipped(self) -> models.QuerySet["SyncItem"]:
        return self.items.exclude(problem="")

    @property
    def problems(self) -> list[str]:
        """Why the base is not up to date with it, a line for each cause."""
        lines = [*self.error.splitlines(), *map(str, self.skipped.order_by("key")[:_SKIPPED_NAMED])]
        more = self.skipped.count() - _SKIPPED_NAMED
        return [*lines, f"{more:,} more were skipped."] if more > 0 else lines

    def serves(self, url: str) -> bool:
        """Whether the address is at or below this tracker's."""
        path = urlsplit(url).path
        is_plain = not re.search(r"(?i)\.\.|%2e|%2f|\\", path)
        return is_plain and url.lower().startswith(self.address.lower() + "/")

    @property
    def is_unchanged(self) -> bool:
        """Whether it is still stored as it was loaded, and has not been removed or pointed elsewhere."""
        return self._as_defined().exists()

    def note(self, **state: Any) -> None:
        """Record a run's progress, unless the tracker was changed meanwhile."""
        for name, value in state.items():
            setattr(self, name, value)
        self._as_defined().update(**state)

    def forget_runs(self) -> None:
        """Resets the progress of its syncs, which says nothing about another address, query or account."""
        self.items.all().delete()
        for field in self._meta.concrete_fields:
            if not field.editable:
                setattr(self, field.name, field.get_default())

    def _as_defined(self) -> models.QuerySet["Tracker"]:
        return Tracker.objects.filter(pk=self.pk, **{name: getattr(self, name) for name in DEFINITION})


class SyncItem(models.Model):
    """A bug that a sync must ask for again or, for a feed without reliable times, a file that was read."""

    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="items", db_index=False)
    key = models.TextField(help_text="A bug's id, or a file's path.")
    listed = models.DateTimeField(null=True, help_text="Its time in the tracker's list.")
    tried = models.DateTimeField(null=True)
    is_due = models.BooleanField(default=False)
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tracker", "key"], name="sync_item_once")]

    def __str__(self) -> str:
        return f"Skipped {self.key}: {self.problem}"
