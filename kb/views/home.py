"""The box to paste into, and the answer below it."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from kb import starter
from kb.answers.base_overview import overview_of_base
from kb.answers.customers import reply_to
from kb.answers.folded_log import fold
from kb.answers.full_report import report_of
from kb.answers.log_map import map_of, with_failures
from kb.answers.uploads import bundle_of
from kb.limits import UPLOAD_LIMIT
from kb.logs.pasted_text import TOO_LARGE, LogTooLargeError, UnreadableLogError, read_paste
from kb.notifications.systems import with_chosen_system
from kb.report import wording
from kb.report.grouping import by_importance
from kb.report.markdown import as_markdown
from kb.runs.job_answers import answer_files
from kb.search.lookup import match
from kb.search.matches import Answer
from kb.views.search import results_context

# A browser crawls when a text box holds more than this.
_BOX_LENGTH = 100_000
_RESULTS = 20


class SetupForm(forms.Form):
    """What the person runs. The paste is read apart, since a form would refuse a log for one stray NUL."""

    product = forms.CharField(max_length=200, required=False)
    version = forms.CharField(max_length=200, required=False)
    platform = forms.CharField(max_length=200, required=False)


@csrf_exempt  # Matching changes nothing.
@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    context = box_context(request)
    status = HTTPStatus.OK
    try:
        if request.method == "POST":
            context |= _posted(request)
        elif example := context["examples"].get(request.GET.get("example", "")):
            context |= answer_context(request, example.text, request.GET)
        elif words := request.GET.get("q"):
            context |= answer_context(request, read_paste(words), request.GET)
        else:
            context["overview"] = overview_of_base(request.user)
    except RequestDataTooBig:
        context["problem"], status = TOO_LARGE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    except LogTooLargeError as error:
        context["problem"], status = str(error), HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    except UnreadableLogError as error:
        context["problem"], status = str(error), HTTPStatus.UNPROCESSABLE_ENTITY
    template = "match/answer.html" if request.headers.get("HX-Request") else "match/home.html"
    return render(request, template, context, status=status)


def _posted(request: HttpRequest) -> dict[str, Any]:
    if not (files := request.FILES.getlist("file")):
        return answer_context(
            request, read_paste(request.POST.get("text", "").replace("\r\n", "\n")), request.POST
        )
    answer = answer_files(bundle_of(files), request.user, _RESULTS)
    # The box can take the place of the files only if it holds all that they did.
    is_all_shown = len(answer.lines) <= _BOX_LENGTH and not (
        answer.unread or any(each.test for each in answer.failures)
    )
    paste = "\n".join(answer.lines) if is_all_shown else ""
    return shown_answer(request, answer, request.POST) | {"paste": paste * (len(paste) <= _BOX_LENGTH)}


def box_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "examples": starter.examples(request.user),
        "upload_limit": UPLOAD_LIMIT,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "box_length": _BOX_LENGTH,
    }


def answer_context(request: HttpRequest, text: str, stated: Mapping[str, Any]) -> dict[str, Any]:
    """`stated` may hold the person's product, version and platform."""
    answer = match(text.rstrip(), request.user, _RESULTS)
    paste = "\n".join(answer.lines) if len(text) <= _BOX_LENGTH else ""
    return shown_answer(request, answer, stated) | {"paste": paste}


def shown_answer(request: HttpRequest, answer: Answer, stated: Mapping[str, Any]) -> dict[str, Any]:
    setup = SetupForm(with_chosen_system(stated, request.user))
    setup.full_clean()
    report = report_of(answer, request.user, site=request.build_absolute_uri("/"), **setup.cleaned_data)
    log = list(with_failures(fold(answer.lines, report), report.failures)) if answer.lines else []
    return {
        "answer": answer,
        "report": report,
        "results": results_context(request, "\n".join(answer.lines)) if report.total else None,
        "failures": by_importance(report),
        "setup": setup,
        "line_count": len(answer.lines),
        "log": log,
        "in_log": {wording.anchor(failure) for _, failure in log if failure},
        "log_map": map_of(report, answer.line_counts or {"": len(answer.lines)}),
        "customer_reply": reply_to(report),
        "as_markdown": as_markdown(report),
    }
