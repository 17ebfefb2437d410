from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from kb.models import Bug
from kb.models.verification import QaState
from kb.verification.confidence import proof_of, rate_of
from kb.verification.matrix import matrix_of
from kb.verification.states import standings

register = template.Library()

_TONES: dict[str, str] = {
    QaState.VERIFIED: "good",
    QaState.FAILED: "bad",
    QaState.PARTIAL: "warn",
    QaState.REPRODUCED: "info",
}


@register.filter
def qa_badge(state: str) -> SafeString:
    """Renders the badge of a QA state, or of a verification's result."""
    return format_html('<span class="badge {}">{}</span>', _TONES.get(state, ""), QaState(state).label)


@register.inclusion_tag("verification/_records.html", takes_context=True)
def verifications(context: template.Context, bug: Bug) -> dict[str, Any]:
    viewer = context["request"].user
    records = bug.verifications.visible_to(viewer).select_related("platform").defer("evidence_log").reverse()
    standing = standings([bug.pk], viewer)[bug.pk] if records else None
    rate = rate_of(bug, viewer) if any(check.runs for check in records) else None
    return {
        "bug": bug,
        "perms": context["perms"],
        "state": standing.state if standing else QaState.UNTESTED,
        "matrix": matrix_of(standing) if standing and standing.checks else None,
        "suggestions": sum(check.suggested and not check.retraction for check in records),
        "records": [(check, proof_of(check, rate)) for check in records],
    }
