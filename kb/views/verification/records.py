from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest, needs, visible_bug, visible_verification
from kb.editing import verifying
from kb.editing.refusals import QuestionedError, RefusedError
from kb.models import Verification
from kb.verification.confidence import Rate, proof, proof_of, rate_of
from kb.verification.states import standings
from kb.versions.names import PLATFORMS
from kb.views.editing.fields import SuggestingInput
from kb.views.editing.saving import show_refusal
from kb.views.verification.forms import ConfidenceForm, RetractionForm, VerificationForm

_SHOWN_LOG = 200_000


@needs("kb.add_verification")
def verify(request: UserRequest, pk: int) -> HttpResponse:
    bug, question = visible_bug(request, pk), None
    standing = standings([pk], request.user)[pk]
    initial = {"platform": standing.platforms[0]} if len(standing.platforms) == 1 else {}
    form = VerificationForm(
        request.POST or None, request.FILES or None, user=request.user, initial=initial | request.GET.dict()
    )
    form.fields["platform"].widget = SuggestingInput(
        [*map(str, standing.platforms)] or [each[0] for each in PLATFORMS]
    )
    if form.is_valid():
        try:
            check = verifying.record_verification(bug, form.record(), request.user, "insist" in request.POST)
        except RefusedError as error:
            show_refusal(form, error)
        except QuestionedError as error:
            question = error
        else:
            messages.success(request, "The verification is recorded.")
            return redirect(check)
    context = {"bug": bug, "form": form, "question": question, "rate": rate_of(bug, request.user)}
    return render(request, "verification/verify.html", context)


@require_safe
def record_page(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, visible_verification(request, pk), RetractionForm())


def _page(request: HttpRequest, check: Verification, form: RetractionForm) -> HttpResponse:
    rate = rate_of(check.bug, request.user)
    log = check.evidence_log[-_SHOWN_LOG:]
    context = {
        "bug": check.bug,
        "check": check,
        "form": form,
        "proof": proof_of(check, rate),
        "symptom_lines": verifying.symptom_lines(check.bug, log, request.user),
        "log": log,
        "is_cut": len(log) < len(check.evidence_log),
    }
    if check.platform and not check.retraction and request.user.has_perm("kb.add_verification"):
        same = {"result": check.result, "build": check.build, "method": check.method, "platform": ""}
        same |= {"restricted": "on"} if check.restricted else {}
        context["next_platform"] = reverse("verify", args=[check.bug_id], query=same)
    return render(request, "verification/record.html", context)


@require_safe
def evidence_log(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(visible_verification(request, pk).evidence_log, "text/plain; charset=utf-8")


@needs("kb.add_verification")
@require_POST
def retract(request: UserRequest, pk: int) -> HttpResponse:
    check, form = visible_verification(request, pk), RetractionForm(request.POST)
    if form.is_valid():
        try:
            verifying.retract(check, form.cleaned_data["reason"], request.user)
            return redirect(check)
        except RefusedError as error:
            show_refusal(form, error)
    return _page(request, check, form)


@needs("kb.add_verification")
@require_POST
def confirm(request: UserRequest, pk: int) -> HttpResponse:
    check = visible_verification(request, pk)
    try:
        verifying.confirm(check, request.user)
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect(check)


@require_safe
def confidence(request: HttpRequest) -> HttpResponse:
    form = ConfidenceForm(request.GET or None)
    answer = form.is_valid() and proof(form.cleaned_data["runs"] or 0, Rate(form.cleaned_data["rate"] / 100))
    return render(request, "verification/confidence.html", {"form": form, "answer": answer})
