"""The caller's own systems, watches and news."""

from datetime import datetime
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from kb.accounts.guards import UserRequest, visible_bug
from kb.api.auth import requires
from kb.api.problems import PROBLEMS
from kb.api.refusals import require_valid
from kb.models.watches import Notice, System, Watch, WatchEvent
from kb.notifications import watches
from kb.notifications.forms import SystemForm, WatchForm
from kb.records import Name

router = Router(tags=["watches"], auth=requires())
_NOTICES_A_PAGE = 200


class SystemChanges(Schema):
    name: Name = ""
    product: Name = ""
    version: Name = ""
    platform: Name = ""
    watched: bool = True
    tells_team: bool = Field(False, description="Its news also goes to the webhooks.")


class SavedSystem(SystemChanges):
    id: int

    @staticmethod
    def resolve_watched(system: System) -> bool:
        return system.is_watched


class WatchRequest(Schema):
    version: Name = Field("", description="Limits the news of fixes and regressions to its branch.")


class BugWatch(WatchRequest):
    bug_id: int


class NewsPosition(Schema):
    after: int = Field(0, ge=0, lt=2**63)


class NoticeEntry(Schema):
    id: int
    time: datetime = Field(validation_alias="bulletin.created")
    event: WatchEvent
    bug_id: int
    external_id: str = Field(validation_alias="bug.external_id")
    title: str = Field(validation_alias="bug.title")
    version: str = Field(description="The release with the fix, or the branch that regressed.")
    system_id: int | None = Field(validation_alias="watch.system_id")


@router.get("/systems", response={200: list[SavedSystem], **PROBLEMS})
def list_systems(request: UserRequest) -> Any:
    return System.objects.visible_to(request.user)


@router.post("/systems", response={201: SavedSystem, **PROBLEMS})
def add_system(request: UserRequest, body: SystemChanges) -> Status[Any]:
    return Status(201, require_valid(SystemForm(body.dict(), owner=request.user)).save())


@router.patch("/systems/{int:system_id}", response={200: SavedSystem, **PROBLEMS})
def change_system(request: UserRequest, system_id: int, body: SystemChanges) -> System:
    """Fields that are left out stay as they are, so a deployment can send just its new `version`."""
    system = get_object_or_404(System.objects.visible_to(request.user), pk=system_id)
    data = forms.model_to_dict(system) | {"watched": system.is_watched} | body.dict(exclude_unset=True)
    return require_valid(SystemForm(data, instance=system, owner=request.user)).save()


@router.delete("/systems/{int:system_id}", response={204: None, **PROBLEMS})
def remove_system(request: UserRequest, system_id: int) -> Status[None]:
    get_object_or_404(System.objects.visible_to(request.user), pk=system_id).delete()
    return Status(204, None)


@router.get("/watches", response={200: list[BugWatch], **PROBLEMS})
def list_watched_bugs(request: UserRequest) -> Any:
    return watches.watched_bugs(request.user).order_by("pk")


@router.put("/bugs/{int:bug_id}/watch", response={200: BugWatch, **PROBLEMS})
def watch_bug(request: UserRequest, bug_id: int, body: WatchRequest) -> Watch:
    bug = visible_bug(request, bug_id)
    version = require_valid(WatchForm(body.dict(), bug=bug, viewer=request.user)).cleaned_data["version"]
    return watches.watch_bug(request.user, bug, version)


@router.delete("/bugs/{int:bug_id}/watch", response={204: None, **PROBLEMS})
def stop_watching_bug(request: UserRequest, bug_id: int) -> Status[None]:
    watches.stop(request.user.watches.filter(bug=visible_bug(request, bug_id)))
    return Status(204, None)


@router.get("/news", response={200: list[NoticeEntry], **PROBLEMS})
def list_news(request: UserRequest, position: Query[NewsPosition]) -> Any:
    """The oldest 200 notices whose `id` is above `after`. Reading them here marks none as read."""
    notices = Notice.objects.visible_to(request.user).filter(pk__gt=position.after).order_by("pk")
    joined = notices.select_related("bulletin", "bug", "watch").defer("bug__body", "watch__known")
    return joined[:_NOTICES_A_PAGE]
