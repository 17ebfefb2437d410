from kb.models import (  # noqa: F401
    browsing,
    deliveries,
    discussion,
    last_change,
    release_notes,
    runs,
    search,
    submissions,
    trackers,
    watches,
    words,
)
from kb.models.accounts import User
from kb.models.bugs import AffectedVersion, Bug, BugLink, Comment, Symptom
from kb.models.catalog import Platform, Product, Release
from kb.models.fixes import BugErratum, BugFix, Erratum, Fix
from kb.models.history import Change
from kb.models.verification import Verification

__all__ = [
    "AffectedVersion",
    "Bug",
    "BugErratum",
    "BugFix",
    "BugLink",
    "Change",
    "Comment",
    "Erratum",
    "Fix",
    "Platform",
    "Product",
    "Release",
    "Symptom",
    "User",
    "Verification",
]
