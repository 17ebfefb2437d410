"""The routes for what runs show: sightings, regressions, the inbox and the week's overview."""

from datetime import date, datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from pydantic import PlainSerializer

from kb.accounts.guards import UserRequest, visible_bug
from kb.api.auth import requires
from kb.api.bugs import BugName
from kb.api.problems import PROBLEMS
from kb.records import Name
from kb.runs import inbox, periods, regressions
from kb.runs.overview import WeekInCi, week_in_ci
from kb.runs.sightings import Statistics, report_hit, statistics_of

router = Router(tags=["runs"])
_MOST = 100


class Period(Schema):
    days: int | None = Field(None, ge=1, le=max(periods.CHOICES), description="Up to today, in UTC.")


class Frequency(Schema):
    hits: int = Field(description="Runs in which the bug was seen.")
    failed_hits: int
    reports: int = Field(description="“I hit this too.” These are in no share.")
    runs: int
    failed_runs: int
    share_of_runs: float | None
    share_of_failed_runs: float | None


class BroadSymptom(Schema):
    text: str | None = Field(None, alias="symptom.text")
    passing_runs: int


class Sightings(Schema):
    first_seen: date
    last_seen: date
    total: Frequency
    by_day: dict[Annotated[date, PlainSerializer(lambda day: day.isoformat(), str)], Frequency]
    by_version: dict[str, Frequency]
    by_platform: dict[str, Frequency]
    too_broad: list[BroadSymptom]


class Hit(Schema):
    product: Name = ""
    version: Name = ""
    platform: Name = ""


class Counted(Schema):
    is_new: bool


class OpenRegression(Schema):
    bug: BugName = Field(alias="regression.bug")
    branch: str = Field(alias="regression.branch")
    raised: datetime = Field(alias="regression.raised")
    build: str = Field(alias="latest.target.build")
    runs: int
    people: int
    confirmed_by: int | None = Field(None, alias="confirmed_by.pk", description="The id of a verification.")
    last_day: date


class UnknownFailure(Schema):
    id: int = Field(alias="excerpt.pk")
    headline: str = Field(alias="excerpt.headline")
    text: str = Field(alias="excerpt.text")
    runs: int
    first_day: date
    last_day: date
    is_in_passing_runs: bool


class Hitter(Schema):
    bug: BugName
    frequency: Frequency


class Week(Schema):
    runs: int
    failed: int
    explained: int = Field(description="Failed runs with a known failure and no unknown one.")
    partly: int
    share_explained: float | None
    hitters: list[Hitter]
    regressions: list[OpenRegression]


@router.get("/bugs/{int:pk}/sightings", response={200: Sightings | None, **PROBLEMS})
def sightings(request: HttpRequest, pk: int, period: Query[Period]) -> Statistics | None:
    """How often the bug was seen, by default in 30 days. Null if it never was."""
    return statistics_of(visible_bug(request, pk), request.user, period.days or periods.MONTH)


@router.post("/bugs/{int:pk}/sightings", response={200: Counted, **PROBLEMS}, auth=requires())
def hit(request: UserRequest, pk: int, met: Hit) -> Counted:
    """“I hit this too.” It counts once a day for a version and a platform."""
    return Counted(is_new=report_hit(visible_bug(request, pk), request.user, **met.model_dump()))


@router.get("/regressions", response={200: list[OpenRegression], **PROBLEMS})
def open_regressions(request: HttpRequest) -> list[regressions.RegressionSummary]:
    """The newest 100 that are open."""
    return regressions.summaries(regressions.open_regressions_for(request.user)[:_MOST], request.user)


@router.get("/inbox", response={200: list[UnknownFailure], **PROBLEMS})
def unknown_failures(request: HttpRequest, period: Query[Period]) -> list[inbox.FailureGroup]:
    """The 100 most frequent groups of failures that no known bug explains, by default in 7 days."""
    since = periods.first_day(period.days or periods.WEEK)
    return inbox.groups_of(inbox.unexplained_tallies(request.user, since)[:_MOST], since)


@router.get("/overview", response={200: Week, **PROBLEMS})
def week(request: HttpRequest) -> WeekInCi:
    """The last seven days in CI."""
    return week_in_ci(request.user)
