import re
from collections.abc import Iterable
from itertools import groupby

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.guards import UserRequest
from kb.answers.folded_log import FoldedPart
from kb.logs.pasted_text import UnreadableLogError
from kb.models.runs import SharedResult
from kb.redaction.redact import MARKER
from kb.report.schema import Line
from kb.runs import sharing
from kb.runs.saved_answers import SavedAnswer
from kb.runs.sharing import Draft
from kb.views.access import is_exposed
from kb.views.answer_context import SetupForm, answer_context, box_context, paste_context


@login_required
@never_cache
@sensitive_post_parameters()
def shared_results(request: UserRequest) -> HttpResponse:
    """Lists one's own links. A POST shows what a new one would hold, and with `confirm` adds it."""
    if request.method == "POST":
        try:
            return _preview_or_share(request, _posted_draft(request))
        except UnreadableLogError as error:
            messages.error(request, str(error))
    own = request.user.shared_results.defer("text", "answer").annotate(start=Left("text", 200))
    page = Paginator(own.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "runs/shared_list.html", {"page": page})


def _posted_draft(request: HttpRequest) -> Draft:
    setup = SetupForm(request.POST)
    setup.full_clean()
    if signed := request.POST.get("answer"):
        return Draft.of_answer(signed, **setup.cleaned_data)
    return Draft.of_paste(request.POST.get("text", ""), **setup.cleaned_data)


def _preview_or_share(request: UserRequest, posted: Draft) -> HttpResponse:
    others = list(filter(None, map(str.strip, request.POST.get("remove", "").splitlines())))
    # A misspelt secret would stay in, so the sender is told of it before anything is saved.
    not_found = [text for text in others if text not in posted.all_text]
    draft = posted.without_secrets(others)
    if "confirm" in request.POST and not not_found:
        return redirect(sharing.share(draft, request.user))
    context = {
        "draft": draft,
        "lines": [Line(number, text, _markers_in(text)) for number, text in draft.lines],
        "markers": MARKER in draft.all_text,
        "not_found": not_found,
        "needs_sign_in": is_exposed(request) and not settings.PUBLIC,
    }
    return render(request, "runs/share_preview.html", context)


def _markers_in(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(found.span() for found in re.finditer(re.escape(MARKER), text))


@require_safe
def shared_result(request: HttpRequest, key: str) -> HttpResponse:
    shared = get_object_or_404(SharedResult, key=key)
    stated = {"product": shared.product, "version": shared.version, "platform": shared.platform}
    context = {
        "shared": shared,
        "link": request.build_absolute_uri(shared.get_absolute_url()),
        "may_delete": sharing.may_delete(shared, request.user),
    }
    if not shared.answer:
        context |= box_context(request) | paste_context(request, shared.text, stated)
        return render(request, "runs/shared.html", context)
    answer = SavedAnswer.model_validate(shared.answer).answer_for(request.user, shared.created)
    shown = answer_context(request, answer, stated | request.GET.dict())
    return render(request, "runs/shared_answer.html", context | shown | {"log": _unfolded(shown["log"])})


def _unfolded(log: Iterable[tuple[FoldedPart, object]]) -> list[tuple[FoldedPart, object]]:
    """Shows folded parts as omitted, since a saved answer does not keep the lines between its failures."""
    parts: list[tuple[FoldedPart, object]] = []
    for is_open, group in groupby(log, lambda part: part[0].state == "open"):
        run = list(group)
        parts += run if is_open else [(FoldedPart("omitted", sum(part.length for part, _ in run), []), None)]
    return parts


@login_required
@require_POST
def delete(request: UserRequest, key: str) -> HttpResponse:
    shared = get_object_or_404(SharedResult, key=key)
    if not sharing.may_delete(shared, request.user):
        raise PermissionDenied("Only whoever shared it, or an administrator, can delete it.")
    shared.delete()
    messages.success(request, "The link is deleted, with its paste.")
    return redirect("shared_results")
