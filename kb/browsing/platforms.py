"""The platforms that the pages about releases offer."""

from django.db.models import Exists, OuterRef, QuerySet

from kb.models import Bug, Platform
from kb.models.browsing import EVERY_PLATFORM_ID
from kb.models.visibility import Viewer


def platforms_with_bugs(viewer: Viewer) -> QuerySet[Platform]:
    return Platform.objects.filter(Exists(Bug.objects.visible_to(viewer).filter(platforms=OuterRef("pk"))))


def platforms_by_id() -> dict[int, Platform | None]:
    """Returns the platforms by id in the order of their names, after None for "tied to no platform"."""
    return {EVERY_PLATFORM_ID: None} | {platform.pk: platform for platform in Platform.objects.all()}
