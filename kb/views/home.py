"""The home page: the box to paste into, and the answer below it."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from kb.answers.base_overview import overview_of_base
from kb.answers.uploads import bundle_of
from kb.logs.pasted_text import TOO_LARGE, LogTooLargeError, UnreadableLogError, read_paste
from kb.runs.job_answers import answer_files
from kb.views.answer_context import BOX_LENGTH, MOST_MATCHES, answer_context, box_context, paste_context


@csrf_exempt  # Matching changes nothing.
@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    context = box_context(request)
    status = HTTPStatus.OK
    try:
        if request.method == "POST":
            context |= _posted(request)
        elif example := context["examples"].get(request.GET.get("example", "")):
            context |= paste_context(request, example.text, request.GET)
        elif words := request.GET.get("q"):
            context |= paste_context(request, read_paste(words), request.GET)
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
    """Returns the context of the answer to the posted files or, if there are none, to the posted text."""
    if not (files := request.FILES.getlist("file")):
        return paste_context(
            request, read_paste(request.POST.get("text", "").replace("\r\n", "\n")), request.POST
        )
    answer = answer_files(bundle_of(files), request.user, MOST_MATCHES)
    # The box can take the place of the files only if it holds all that they did.
    is_all_shown = len(answer.lines) <= BOX_LENGTH and not (
        answer.unread or any(each.test for each in answer.failures)
    )
    paste = "\n".join(answer.lines) if is_all_shown else ""
    return answer_context(request, answer, request.POST) | {
        "paste": paste if len(paste) <= BOX_LENGTH else ""
    }
