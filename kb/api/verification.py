from typing import Annotated, Any, Literal

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from pydantic import ConfigDict

from kb.accounts.guards import UserRequest, visible_bug, visible_verification
from kb.api.auth import requires
from kb.api.bugs import BugName
from kb.api.problems import CONFLICTS, PROBLEMS
from kb.api.refusals import require_valid
from kb.editing import verifying
from kb.models import Erratum, Verification
from kb.models.verification import QaState
from kb.records import Key, Log, Moment, Name, Text, Url, VerificationRecord
from kb.verification import confidence, sign_off
from kb.verification.forms import QueueForm, SignOffForm
from kb.verification.queue import bugs_awaiting_qa
from kb.verification.states import standings

router = Router(tags=["verification"])
_QA = requires("kb.add_verification")
Count = Annotated[int, Field(ge=0, lt=2**31)]


class NewVerification(Schema):
    """It is recorded under the caller's name."""

    model_config = ConfigDict(extra="forbid")

    result: Literal["reproduced", "verified", "failed", "inconclusive"]
    method: Literal["manual", "automated", "ci_search"]
    build: Key
    platform: Name = ""
    performed: Moment | None = Field(None, description="Now, if left out.")
    steps: Text = ""
    evidence_links: list[Url] = []
    evidence_log: Log = ""
    window_hours: Count | None = None
    runs: Count | None = None
    hits: Count | None = None
    restricted: bool = False
    insist: bool = Field(False, description="Record it although it is questioned.")


class Recorded(VerificationRecord):
    id: int
    proof: str = Field(description="What its clean runs prove, if it counts any.")


class Retraction(Schema):
    reason: Text


class CellState(Schema):
    branch: str
    platform: str | None = Field(None, alias="platform.name")
    state: QaState
    decided_by: int | None = Field(None, alias="decided_by.pk", description="The id of a verification.")


class BugVerifications(Schema):
    state: QaState
    cells: list[CellState]
    records: list[Recorded]


class BugState(Schema):
    bug: BugName
    qa_contact: str = Field(alias="bug.qa_contact")
    state: QaState
    cells: list[CellState]


class QueueFilters(Schema):
    product: str = ""
    version: str = Field("", description="A release or a branch.")
    platform: str = ""
    qa_contact: str = ""
    page: int = Field(1, ge=1)


class Queue(Schema):
    count: int
    pages: int
    rows: list[BugState]


class SignOff(Schema):
    verified: int
    failed: int
    untested: int
    rows: list[BugState]


class CleanRuns(Schema):
    rate: float = Field(ge=1e-6, le=1, description="The share of runs that hit the bug: 0.0017 for 0.17%.")
    runs: Count = 0


class Proof(Schema):
    confidence: float
    runs_needed: int = Field(description="For 95% confidence.")


def _recorded(check: Verification, rate: confidence.Rate | None) -> Recorded:
    return Recorded(**dict(verifying.as_record(check)), id=check.pk, proof=confidence.proof_of(check, rate))


def _one(request: HttpRequest, check: Verification) -> Recorded:
    return _recorded(check, confidence.rate_of(check.bug, request.user))


@router.get("/bugs/{int:pk}/verifications", response={200: BugVerifications, **PROBLEMS})
def list_verifications(request: HttpRequest, pk: int) -> dict[str, object]:
    """A bug's records, and the QA state that they add up to on each branch and platform."""
    bug = visible_bug(request, pk)
    standing, rate = standings([pk], request.user)[pk], confidence.rate_of(bug, request.user)
    checks = bug.verifications.visible_to(request.user).select_related("platform")
    return {
        "state": standing.state,
        "cells": standing.cells,
        "records": [_recorded(each, rate) for each in checks],
    }


@router.post("/bugs/{int:pk}/verifications", response={201: Recorded, **CONFLICTS}, auth=_QA)
def record_verification(request: UserRequest, pk: int, body: NewVerification) -> Status[Recorded]:
    """The reply is 409 for a record that looks like a mistake, such as a pass whose log shows the bug."""
    bug, record = visible_bug(request, pk), VerificationRecord.model_validate(body.dict())
    return Status(201, _one(request, verifying.record_verification(bug, record, request.user, body.insist)))


@router.post("/verifications/{int:pk}/retraction", response={200: Recorded, **PROBLEMS}, auth=_QA)
def retract_verification(request: UserRequest, pk: int, body: Retraction) -> Recorded:
    check = visible_verification(request, pk)
    verifying.retract(check, body.reason, request.user)
    return _one(request, check)


@router.post("/verifications/{int:pk}/confirmation", response={200: Recorded, **PROBLEMS}, auth=_QA)
def confirm_verification(request: UserRequest, pk: int) -> Recorded:
    """Make a record that an import only suggested count."""
    check = visible_verification(request, pk)
    verifying.confirm(check, request.user)
    return _one(request, check)


@router.get("/qa/queue", response={200: Queue, **PROBLEMS})
def read_queue(request: HttpRequest, filters: Query[QueueFilters]) -> dict[str, object]:
    """Fixes that await verification, 100 to a page."""
    form = require_valid(QueueForm(filters.dict(), viewer=request.user))
    pages = Paginator(bugs_awaiting_qa(request.user, **form.cleaned_data), 100)
    bug_ids = list(pages.page(filters.page)) if filters.page <= pages.num_pages else []
    return {
        "count": pages.count,
        "pages": pages.num_pages,
        "rows": sign_off.bug_standings(
            bug_ids, request.user, form.cleaned_data["version"], form.cleaned_data["product"]
        ),
    }


@router.get("/qa/sign-off", response={200: SignOff, **PROBLEMS})
def sign_off_release(request: HttpRequest, product: str, version: str) -> Any:
    form = require_valid(SignOffForm({"product": product, "version": version}, viewer=request.user))
    return sign_off.release_sign_off(**form.cleaned_data, viewer=request.user)


@router.get("/qa/sign-off/erratum", response={200: SignOff, **PROBLEMS})
def sign_off_erratum(request: HttpRequest, name: Key) -> Any:
    erratum = get_object_or_404(Erratum.objects.visible_to(request.user).named(name))
    return sign_off.erratum_sign_off(erratum, request.user)


@router.get("/qa/confidence", response={200: Proof, **PROBLEMS})
def weigh_clean_runs(request: HttpRequest, clean: Query[CleanRuns]) -> dict[str, float]:
    rate = confidence.Rate(clean.rate)
    return {"confidence": rate.confidence(clean.runs), "runs_needed": rate.runs_needed}
