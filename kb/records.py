"""The plain record: one bug as every source yields it, the writer stores it and an export prints it."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kb.limits import FIELD_LIMIT, LOG_LIMIT
from kb.versions import Scheme

LOCAL_TRACKER = "local"
Item = TypeVar("Item")


def _storable(value: Any) -> Any:
    """Returns text without NUL, which PostgreSQL refuses, or lone surrogates, which both databases do."""
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else value


def _web_address(url: str) -> str:
    if url and not url.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return url


def _in_utc(moment: datetime) -> datetime:
    """Returns the time in UTC, to the millisecond as the API prints it, so sending it back is no change."""
    moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is out of range") from None


_Storable = BeforeValidator(_storable)
Log = Annotated[str, Field(max_length=LOG_LIMIT), _Storable]
Text = Annotated[str, Field(max_length=FIELD_LIMIT), _Storable]
Name = Annotated[str, Field(max_length=200), _Storable]
Key = Annotated[str, Field(min_length=1, max_length=200), _Storable]
Url = Annotated[str, Field(max_length=2000), _Storable, AfterValidator(_web_address)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Distinct = Annotated[tuple[Item, ...], AfterValidator(lambda items: tuple(dict.fromkeys(items)))]


class BugKey(NamedTuple):
    tracker: str
    id: str


class Plain(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _treat_null_as_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data

    def but(self, **changes: Any) -> Self:
        """Returns a validated copy with some fields changed."""
        return self.model_validate({name: getattr(self, name) for name in self.model_fields_set} | changes)

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """Returns it with `rewrite` applied to all its text, at any depth, except the keys of bugs."""
        changes = {
            name: new
            for name, old in vars(self).items()
            if old and name not in ("id", "tracker") and name in self.model_fields_set
            if (new := self.rewritten_value(name, old, rewrite)) != old
        }
        return self.model_copy(update=changes) if changes else self

    @classmethod
    def rewritten_value(cls, field: str, value: Any, rewrite: Callable[[str], str]) -> Any:
        """Rewrites one field's value within its limit, as a marker may be longer than the secret."""
        match value:
            case str():
                return rewrite(value)[: _longest_texts(cls)[field]]
            case Plain():
                return value.rewritten(rewrite)
            case tuple() if not isinstance(value, BugKey):
                items = tuple([cls.rewritten_value(field, item, rewrite) for item in value])
                return value if items == value else tuple(dict.fromkeys(items))
        return value


@cache
def _longest_texts(kind: type[Plain]) -> dict[str, int | None]:
    fields = kind.model_json_schema()["properties"]
    return {name: field.get("items", field).get("maxLength") for name, field in fields.items()}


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
