"""A bug's page."""

from typing import NamedTuple

from django.db.models.expressions import RawSQL
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kb.accounts.guards import visible_bug
from kb.answers.customer_replies import customer_reply_about
from kb.answers.details import details_of
from kb.editing.symptom_warnings import unmatched_symptoms_note
from kb.linked_pages import bug_path
from kb.models import Bug, BugLink
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer
from kb.report.schema import BugDetails

_Kind = BugLink.Kind
_FROM_THE_OTHER_SIDE: dict[str, str] = {
    _Kind.DUPLICATE_OF: _Kind.DUPLICATED_BY.label,
    _Kind.DUPLICATED_BY: _Kind.DUPLICATE_OF.label,
    _Kind.BACKPORT_OF: "Backported as",
    _Kind.BLOCKS: _Kind.DEPENDS_ON.label,
    _Kind.DEPENDS_ON: _Kind.BLOCKS.label,
    _Kind.RELATED: _Kind.RELATED.label,
}


class Relation(NamedTuple):
    """A link as the page shows it. If the other bug is not in the base, it has no `url`."""

    label: str
    name: str
    url: str
    suggested: bool


@require_safe
def bug_page(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = request.user
    bug = visible_bug(request, pk)
    relations = _relations(bug, viewer)
    verified = bug.verifications.visible_to(viewer).standing().filter(result="verified")
    details = details_of([bug], viewer)[pk]
    version = request.GET.get("version", "").strip()[:200]
    context = {
        "bug": bug,
        "details": details,
        "has_fix": bool(details.fixes or details.errata or details.fixed_in),
        "asks_for_version": bool(version) or _depends_on_version(details),
        "customer_reply": customer_reply_about(bug, version),
        "is_written_up": bool(bug.cause or bug.solution),
        "symptoms": (symptoms := list(bug.symptoms.visible_to(viewer))),
        "left_unmatched": unmatched_symptoms_note(symptoms, bug.body),
        "fixes": bug.fixes.visible_to(viewer).select_related("fix"),
        "errata": bug.errata.visible_to(viewer).select_related("erratum__release"),
        "verified": verified.defer("evidence_log", "steps"),
        "comments": list(bug.comments.visible_to(viewer)),
        "relations": relations,
        "originals": [
            each for each in relations if each.label == _Kind.DUPLICATE_OF.label and not each.suggested
        ],
    }
    return render(request, "bug/page.html", context)


def _depends_on_version(details: BugDetails) -> bool:
    """Whether it is worth asking for a version. Otherwise every version would get the verdict "unknown"."""
    return (
        bool(details.affects or details.fixed_in or details.targets) and not details.solved_by_configuration
    )


def _relations(bug: Bug, viewer: Viewer) -> list[Relation]:
    relations = [
        Relation(_Kind(kind).label, f"{name}: {title}", bug_path(pk), suggested)
        if pk
        else Relation(_Kind(kind).label, stated_name, "", suggested)
        for kind, suggested, stated_name, pk, name, title in _own_links([bug.pk], viewer)
    ]
    for kind, suggested, pk, name, title in _incoming_links([bug.pk], viewer):
        relations.append(Relation(_FROM_THE_OTHER_SIDE[kind], f"{name}: {title}", bug_path(pk), suggested))
    return list(dict.fromkeys(relations))


@PreparedQuery
def _own_links(ids: RawSQL, viewer: Viewer) -> Rows:
    links = BugLink.objects.visible_to(viewer).filter(bug__in=ids)
    return links.values_list(
        "kind", "suggested", "external_id", "target", "target__external_id", "target__title"
    )


@PreparedQuery
def _incoming_links(ids: RawSQL, viewer: Viewer) -> Rows:
    links = BugLink.objects.visible_to(viewer).filter(target__in=ids)
    return links.values_list("kind", "suggested", "bug", "bug__external_id", "bug__title")
