"""The one rule for who may read what."""

from typing import Self, TypeAlias, TypeVar

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models

Row = TypeVar("Row", bound=models.Model)


class Operator:
    """Whoever runs a command on the server. They can open the database, so nothing is kept from them."""

    def has_perm(self, permission: str) -> bool:
        return True


Viewer: TypeAlias = AbstractUser | AnonymousUser | Operator


def sees_restricted(viewer: Viewer) -> bool:
    return not isinstance(viewer, AnonymousUser) and viewer.has_perm("kb.view_restricted")


class BugPartQuerySet(models.QuerySet[Row]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self if sees_restricted(viewer) else self.filter(restricted=False, bug__restricted=False)


class StoredFact(models.Model):
    """Something said about a bug, with where it was said."""

    source = models.CharField(max_length=200, blank=True, help_text="Key of the comment that it came from.")
    suggested = models.BooleanField(default=False, help_text="Decides nothing until a person confirms it.")
    restricted = models.BooleanField(default=False)

    objects = BugPartQuerySet.as_manager()

    class Meta:
        abstract = True
