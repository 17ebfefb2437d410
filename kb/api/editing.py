from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from pydantic import ConfigDict

from kb.accounts.guards import UserRequest, visible_bug
from kb.api import browsing, bugs
from kb.api.auth import requires
from kb.api.bugs import BugName
from kb.api.problems import CONFLICTS, PROBLEMS
from kb.editing import bugs as editing
from kb.editing.duplicates import set_original
from kb.editing.links import find_bug
from kb.editing.refusals import RefusedError
from kb.editing.symptom_preview import preview_symptom
from kb.models import Bug
from kb.records import DismissedErrorRecord, ErratumRecord, FixRecord, Log, Name, Record, SymptomRecord, Text
from kb.sources.mining.fixes import change_url
from kb.writing.history import restricted

_EDITOR = requires("kb.change_bug")
router = Router(tags=["editing"], auth=_EDITOR)
_PAGE_SIZE = 100


class NewBug(Record):
    """A plain record. The bug gets the next local id."""

    model_config = ConfigDict(extra="forbid")

    id: Name = Field("", description="Ignored.")


class BugChanges(NewBug):
    """Fields that are left out stay as they are. A list replaces the one that you read."""

    title: Annotated[Text, Field(min_length=1)] = Field(default_factory=str)
    revision: int = Field(ge=1, lt=2**31, description="The one that you read.")


class Saved(BugName):
    revision: int


class NewComment(Schema):
    body: Text = Field(pattern=r"\S")
    restricted: bool = False


class Original(Schema):
    original: Text = Field(max_length=2000, description="Its id in its tracker, or the address of its page.")


class TrialRequest(Schema):
    symptom: SymptomRecord
    log: Log = ""


class ShownLine(Schema):
    number: int
    text: str


class TrialResult(Schema):
    lines: list[ShownLine] | None = Field(description="Where the log shows the symptom. Null without a log.")
    also_matches: list[BugName]
    warnings: list[str]


class HistoryEntry(Schema):
    revision: int
    made: datetime
    author: str
    field: str
    old: Any
    new: Any


def _authored_items(record: Record) -> set[object]:
    """Returns the comments and verifications in a form that ignores `restricted`, which alone may change."""
    return {restricted(item) for item in (*record.comments, *record.verifications)}


def _with_body_applied(body: NewBug, record: Record) -> Record:
    changed = record.but(
        **{name: getattr(body, name) for name in body.model_fields_set - {"id", "tracker", "revision"}}
    )
    if _authored_items(changed) != _authored_items(record):
        raise RefusedError("Comments and verifications have their own routes, and are never edited.")
    return changed


# One path is served by one router, so these two join the routers that read bugs.
@browsing.router.post("/bugs", response={201: Saved, **CONFLICTS}, auth=_EDITOR, tags=["editing"])
def add_bug(request: UserRequest, body: NewBug) -> Status[Bug]:
    return Status(
        201, editing.create_bug(_with_body_applied(body, Record(id="new", title=body.title)), request.user)
    )


@bugs.router.patch(
    "/bugs/{int:pk}", response={200: Saved, **CONFLICTS}, auth=_EDITOR, tags=["editing"], url_name="bug"
)
def change_bug(request: UserRequest, pk: int, body: BugChanges) -> Bug:
    """Your changes join any made since `revision`. If both touch one field or item, the reply is 409."""
    bug = visible_bug(request, pk)
    return editing.change_bug(
        bug, request.user, lambda record: _with_body_applied(body, record), body.revision
    ).bug


def _add(request: UserRequest, pk: int, field: str, item: object) -> Bug:
    return editing.add_item(visible_bug(request, pk), field, item, request.user).bug


@router.post("/bugs/{int:pk}/symptoms", response={200: Saved, **CONFLICTS})
def add_symptom(request: UserRequest, pk: int, body: SymptomRecord) -> Bug:
    return _add(request, pk, "symptoms", body)


@router.post("/bugs/{int:pk}/symptoms/trial", response={200: TrialResult, **PROBLEMS})
def try_a_symptom(request: UserRequest, pk: int, body: TrialRequest) -> Any:
    """Try a symptom or a signature on a log and on the other bugs. Nothing is saved."""
    return preview_symptom(visible_bug(request, pk), body.symptom, body.log, request.user)._asdict()


@router.post("/bugs/{int:pk}/dismissed_errors", response={200: Saved, **CONFLICTS})
def dismiss_error(request: UserRequest, pk: int, body: DismissedErrorRecord) -> Bug:
    """Say that an error is not this bug. It is never again known as this bug, in pastes or in runs."""
    return _add(request, pk, "dismissed_errors", body)


@router.post("/bugs/{int:pk}/fixes", response={200: Saved, **CONFLICTS})
def add_fix(request: UserRequest, pk: int, body: FixRecord) -> Bug:
    return _add(request, pk, "fixes", body.but(url=change_url(body.url) or body.url))


@router.post("/bugs/{int:pk}/errata", response={200: Saved, **CONFLICTS})
def add_erratum(request: UserRequest, pk: int, body: ErratumRecord) -> Bug:
    return _add(request, pk, "errata", body)


@router.post("/bugs/{int:pk}/comments", response={200: Saved, **PROBLEMS})
def add_comment(request: UserRequest, pk: int, body: NewComment) -> Bug:
    return editing.add_comment(visible_bug(request, pk), body.body, request.user, body.restricted).bug


@router.put("/bugs/{int:pk}/duplicate", response={204: None, **PROBLEMS})
def mark_as_duplicate(request: UserRequest, pk: int, body: Original) -> Status[None]:
    bug = visible_bug(request, pk)
    set_original(bug, find_bug(body.original, bug, request.user), request.user)
    return Status(204, None)


@router.delete("/bugs/{int:pk}/duplicate", response={204: None, **PROBLEMS})
def undo_duplicate(request: UserRequest, pk: int) -> Status[None]:
    set_original(visible_bug(request, pk), None, request.user)
    return Status(204, None)


@router.get("/bugs/{int:pk}/history", response={200: list[HistoryEntry], **PROBLEMS}, auth=None)
def read_history(request: HttpRequest, pk: int, page: Annotated[int, Field(ge=1, le=10**6)] = 1) -> Any:
    """Newest first, 100 to a page."""
    changes = visible_bug(request, pk).changes.visible_to(request.user).reverse()
    return changes[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
