"""The platforms that QA knows of."""

from django.db.models import Exists, OuterRef

from kb.models import Bug, Platform, Verification
from kb.models.catalog import NamedQuerySet
from kb.models.visibility import Viewer


def platforms_on_record(viewer: Viewer) -> NamedQuerySet[Platform]:
    """Returns the platforms that a bug or a verification names."""
    listed = Bug.objects.visible_to(viewer).filter(platforms=OuterRef("pk"))
    tested = Verification.objects.visible_to(viewer).filter(platform=OuterRef("pk"))
    return Platform.objects.filter(Exists(listed) | Exists(tested))
