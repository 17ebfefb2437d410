"""A bug's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kb.accounts.guards import visible_bug
from kb.answers.customer_replies import customer_reply_about
from kb.answers.details import details_of
from kb.answers.relations import relations_of
from kb.editing.symptom_warnings import unmatched_symptoms_note
from kb.report.schema import BugDetails


@require_safe
def bug_page(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = request.user
    bug = visible_bug(request, pk)
    relations = relations_of(bug, viewer)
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
        "originals": [each for each in relations if each.names_original],
    }
    return render(request, "bug/page.html", context)


def _depends_on_version(details: BugDetails) -> bool:
    """Whether it is worth asking for a version. Otherwise every version would get the verdict "unknown"."""
    return (
        bool(details.affects or details.fixed_in or details.targets) and not details.solved_by_configuration
    )
