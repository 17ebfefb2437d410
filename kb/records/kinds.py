"""The record of a bug, those of its parts, and those of errata, products and platforms."""

from datetime import date
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from kb.records.fields import Count, Distinct, Key, Log, Moment, Name, Plain, Text, Url
from kb.versions import Scheme

LOCAL_TRACKER = "local"


class BugKey(NamedTuple):
    tracker: str
    id: str


class Fact(Plain):
    """Something said about a bug, with where it was said."""

    source: Name = Field("", description="The key of the comment that it came from.")
    suggested: bool = Field(
        False, description="Only inferred: it decides nothing until a person confirms it."
    )
    restricted: bool = False


class SymptomRecord(Fact):
    """An error as it appears in logs. With `required` phrases or a `pattern` it is a signature."""

    text: Text = ""
    required: Distinct[Text] = ()
    forbidden: Distinct[Text] = ()
    pattern: Text = ""
    precedence: Count = Field(
        0, description="Of one tracker's numbered signatures that a log meets, only the lowest counts."
    )


class RemedyRecord(Fact):
    """Part of a comment that seems to tell a user what to do."""

    text: Annotated[Text, Field(min_length=1)]
    suggested: bool = True
    rank: Count = Field(1, description="1 is the likeliest to help.")


class DismissedErrorRecord(Fact):
    """An error that looks like the bug's, and that someone has found to be another."""

    text: Annotated[Text, Field(min_length=1)]


class FixRecord(Fact):
    url: Annotated[Url, Field(min_length=1)]
    upstream: bool = False
    note: Text = ""


class ErratumDetails(Plain):
    name: Key
    title: Text = ""
    url: Url = ""
    severity: Name = ""
    issued: date | None = None
    product: Name = ""
    release: Name = ""


class ErratumRecord(ErratumDetails, Fact):
    """An erratum as one of its bugs names it."""


class Advisory(ErratumDetails):
    """An erratum as its publisher describes it. Its bugs need not be in the base."""

    bugs: Distinct[BugKey] = ()


class PlatformRecord(Plain):
    name: Key
    aliases: Distinct[Key] = ()


class ReleaseRecord(Plain):
    version: Key
    released: date | None = None
    fixes: Distinct[BugKey] = Field((), description="The bugs, and changes such as pull/12, in its notes.")


class ProductRecord(Plain):
    name: Key
    aliases: Distinct[Key] = ()
    scheme: Scheme = Scheme.AUTOMATIC
    releases: Distinct[ReleaseRecord] = ()


class LinkRecord(Fact):
    """Reads "this bug is a duplicate of `id`". Without a tracker, `id` is in the bug's own."""

    kind: Literal["duplicate_of", "duplicated_by", "backport_of", "blocks", "depends_on", "related"]
    id: Key
    tracker: Name = ""

    @property
    def label(self) -> str:
        return self.kind.replace("_", " ")


class CommentRecord(Plain):
    key: Key
    author: Name = ""
    created: Moment | None = None
    body: Log = ""
    restricted: bool = False
    role: Literal["", "reporter", "maintainer", "bot"] = Field("", description="Its author's, if known.")
    likes: Count = Field(0, description="How many readers reacted to it with approval.")


class VerificationRecord(Fact):
    result: Literal["reproduced", "verified", "failed", "inconclusive"]
    method: Literal["manual", "automated", "ci_search", ""] = ""
    build: Name = ""
    platform: Name = ""
    tester: Name = ""
    performed: Moment | None = None
    steps: Text = ""
    evidence_links: Distinct[Url] = ()
    evidence_log: Log = ""
    window_hours: int | None = Field(None, ge=0, lt=2**31)
    runs: int | None = Field(None, ge=0, lt=2**31)
    hits: int | None = Field(None, ge=0, lt=2**31)
    retraction: Text = Field("", description="Why it was withdrawn. A retracted record decides nothing.")
    retracted_by: Name = ""
    retracted: Moment | None = None


def _best_first(remedies: tuple[RemedyRecord, ...]) -> tuple[RemedyRecord, ...]:
    return tuple(sorted(remedies, key=lambda remedy: remedy.rank))


class Record(Plain):
    """A field that is left out keeps its stored value. Left-out `symptoms` are found in the body."""

    id: Key
    tracker: Key = LOCAL_TRACKER
    title: Annotated[Text, Field(min_length=1)]
    body: Log = ""
    url: Url = ""
    product: Name = ""
    component: Name = ""
    status: Name = ""
    resolution: Name = ""
    severity: Name = ""
    qa_contact: Name = ""
    created: Moment | None = None
    updated: Moment | None = None
    restricted: bool = False

    environment: Text = ""
    cause: Text = ""
    workaround: Text = ""
    solution: Text = ""
    solved_by_configuration: bool = False

    affects: Distinct[Key] = ()
    fixed_in: Distinct[Key] = ()
    not_affected: Distinct[Key] = ()
    targets: Distinct[Key] = ()
    platforms: Distinct[Key] = ()
    symptoms: Distinct[SymptomRecord] = ()
    fixes: Distinct[FixRecord] = ()
    errata: Distinct[ErratumRecord] = ()
    links: Distinct[LinkRecord] = ()
    comments: Distinct[CommentRecord] = ()
    verifications: Distinct[VerificationRecord] = ()
    dismissed_errors: Distinct[DismissedErrorRecord] = ()
    suggested_remedies: Annotated[Distinct[RemedyRecord], AfterValidator(_best_first)] = ()
    suggested_fixed_in: Distinct[Key] = Field((), description="Shown, but no ground for a verdict.")

    @property
    def key(self) -> BugKey:
        return BugKey(self.tracker, self.id)
