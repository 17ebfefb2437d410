"""The tables that lists and verdicts read. kb.browsing.index derives them, in the writer's transaction."""

import secrets
from collections.abc import Iterable
from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q

from kb.models.bugs import Bug
from kb.models.catalog import NamedQuerySet, Product
from kb.models.fixes import Erratum
from kb.models.prepared import FixedQuery, Rows
from kb.models.visibility import Operator, Viewer, sees_restricted

_FLAGS = ("for_insiders", "for_public", "is_repeat")
_CODES = ("state_code", "component_code", "platforms_code")
STATE_COLUMNS = ("status", "resolution", "severity", "has_fix", "has_erratum", "qa")

EVERY_PLATFORM_ID = 0


def on_platforms(platform_ids: Iterable[int]) -> Q:
    """Selects the listings that name one of these platforms, all platforms, or none."""
    wanted = {*platform_ids, EVERY_PLATFORM_ID}
    return Q(*(Q(platforms__contains=f",{pk},") for pk in sorted(wanted)), _connector=Q.OR)


class VersionRecord(models.Model):
    """What is known of a bug's versions. Bugs with equal evidence share one, which keeps its spans few."""

    digest = models.BigIntegerField(primary_key=True)
    evidence = models.TextField(default="{}", help_text="As JSON.")
    seen_in = models.TextField(default="", help_text="One version on each line, in order, for lists to show.")
    fixed_in = models.TextField(default="", help_text="Likewise, the releases that shipped a fix.")
    rules = models.SmallIntegerField(
        default=0, db_index=True, help_text="Edition of the rules that judged it."
    )

    def __str__(self) -> str:
        return str(self.digest)


class ListingQuerySet(models.QuerySet["Listing"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self.filter(for_insiders=True) if sees_restricted(viewer) else self.filter(for_public=True)

    def without_repeats(self) -> Self:
        return self.filter(is_repeat=False)


class Listing(models.Model):
    """What lists filter, count and sort a bug by.

    A bug has two listings where restricted facts make a difference: one for insiders and one for the public.
    """

    bug = models.ForeignKey(Bug, models.CASCADE, db_index=False, related_name="listings")
    for_insiders = models.BooleanField()
    for_public = models.BooleanField()
    family = models.BigIntegerField(null=True, help_text="Shared by bugs that are backports or duplicates.")
    is_repeat = models.BooleanField(
        default=False, help_text="A backport or duplicate that adds no version or platform to its family."
    )
    record = models.ForeignKey(VersionRecord, models.DO_NOTHING, db_index=False, related_name="listings")

    product = models.ForeignKey(Product, models.CASCADE, null=True, db_index=False, related_name="listings")
    component = models.CharField(max_length=200)
    platforms = models.TextField(help_text="Ids as in ',3,7,', so that counting needs no join. 0 is all.")
    status = models.TextField()
    resolution = models.TextField(default="")
    severity = models.TextField()
    has_fix = models.BooleanField()
    has_erratum = models.BooleanField()
    qa = models.CharField(max_length=20)

    # These repeat the columns above as the ids of CodedValue rows.
    state_code = models.IntegerField(help_text="For the product and the STATE_COLUMNS together.")
    component_code = models.IntegerField()
    platforms_code = models.IntegerField()

    created = models.DateTimeField()
    updated = models.DateTimeField()
    severity_rank = models.SmallIntegerField()
    first_seen = models.BinaryField(null=True)
    first_fixed = models.BinaryField(null=True)

    objects = ListingQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["family"], name="listing_family", condition=Q(family__isnull=False)),
            models.Index(fields=["created", "bug"], name="listing_created"),
            models.Index(fields=["updated", "bug"], name="listing_updated"),
            # A filter by version starts from its records, and finds here all that a list counts and sorts by.
            # SQLite reaches the first columns of an index sooner, so the most used ones come first.
            models.Index(
                fields=[
                    *("record", "product", *_FLAGS, "bug", *_CODES, "severity_rank", "created"),
                    *("platforms", "component", *STATE_COLUMNS),
                ],
                name="listing_record",
            ),
            models.Index(
                fields=["product", "severity_rank", "bug", "record", "platforms", "platforms_code", *_FLAGS],
                name="listing_severity",
            ),
            # The counts of the whole base, and those of a search's results, need only this narrow index.
            models.Index(fields=["bug", *_FLAGS, *_CODES], name="listing_bug"),
        ]

    def __str__(self) -> str:
        return f"Listing of bug {self.bug_id}"


class CodedValue(models.Model):
    """A value that listings refer to by a number, which is this row's id. See kb.browsing.codes."""

    id = models.AutoField(primary_key=True)
    column = models.CharField(max_length=20, help_text="The column of Listing that holds the code.")
    text = models.TextField(help_text="The value as JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "text"], name="coded_value_unique")]

    def __str__(self) -> str:
        return self.text


class ListingStamp(models.Model):
    """One row, whose number is drawn anew whenever a listing changes. It tells when a count is outdated."""

    number = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.number)

    @staticmethod
    def renew() -> None:
        """Draws a new number. It is random, because a counter would repeat after a rollback or a restore."""
        stamp = ListingStamp(pk=1, number=secrets.randbits(63))
        ListingStamp.objects.bulk_create(
            [stamp], update_conflicts=True, unique_fields=["id"], update_fields=["number"]
        )


def products_with_bugs(viewer: Viewer) -> NamedQuerySet[Product]:
    return Product.objects.filter(Exists(Listing.objects.visible_to(viewer).filter(product=OuterRef("pk"))))


def products_on_record(viewer: Viewer) -> NamedQuerySet[Product]:
    """Returns the products that have bugs, and those whose releases ship errata for the bugs of others."""
    return Product.objects.filter(pk__in=[pk for (pk,) in _IDS_ON_RECORD[sees_restricted(viewer)]()])


def _ids_on_record(viewer: Viewer) -> Rows:
    bugs = Listing.objects.visible_to(viewer).filter(product=OuterRef("pk"))
    errata = Erratum.objects.visible_to(viewer).filter(release__product=OuterRef("pk"))
    return Product.objects.filter(Exists(bugs) | Exists(errata)).values_list("pk")


# Most lists ask, and the ORM takes far longer to build this query than the database to answer it.
_IDS_ON_RECORD = {
    True: FixedQuery(lambda: _ids_on_record(Operator())),
    False: FixedQuery(lambda: _ids_on_record(AnonymousUser())),
}


class VersionSpan(models.Model):
    """A range of versions, from the key `start` up to `end`, in which a record's bugs have one verdict."""

    record = models.ForeignKey(VersionRecord, models.CASCADE, db_index=False, related_name="spans")
    lane = models.TextField(help_text="The scheme and stream whose versions it spans.")
    branch = models.BinaryField(default=b"", help_text="Key of the one branch that it lies in, if any.")
    start = models.BinaryField()
    end = models.BinaryField()
    exposure = models.CharField(max_length=20)
    rests_on = models.BinaryField(null=True, help_text="Key of the fix whose date could change the verdict.")

    class Meta:
        indexes = [
            models.Index(
                fields=["lane", "exposure", "branch", "start", "end", "record", "rests_on"],
                name="span_lookup",
            ),
            # Unless this index holds every column, SQLite scans span_lookup once for each listing.
            models.Index(
                fields=["record", "lane", "exposure", "branch", "start", "end", "rests_on"],
                name="span_record",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.exposure} in {self.lane}"


class NamedVersion(models.Model):
    """A release or a branch that a record names."""

    record = models.ForeignKey(VersionRecord, models.CASCADE, db_index=False, related_name="named_versions")
    text = models.CharField(max_length=200)
    key = models.BinaryField()
    ships_fix = models.BooleanField()
    is_only_planned = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["record"], name="named_version_record"),
            models.Index(
                fields=["text", "ships_fix", "is_only_planned", "record"], name="named_version_text"
            ),
            models.Index(fields=["key", "ships_fix", "record"], name="named_version_key"),
        ]

    def __str__(self) -> str:
        return self.text
