"""Error replies: a page for people, JSON under /api/."""

import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from kb.accounts.middleware import is_from_a_program
from kb.faults import DATABASE_FAULTS
from kb.limits import MEGABYTE, UPLOAD_LIMIT
from kb.logs.pasted_text import TOO_LARGE


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        remedy = (
            "Open it at the address in KB_URL."
            if settings.SITE_URL
            else "Set KB_URL to serve it by this name."
        )
        return HttpResponse(f"This server does not answer to that name. {remedy}\n", "text/plain", status=400)
    if isinstance(exception, RequestDataTooBig):
        return _problem(request, 413, "Too large", TOO_LARGE)
    return _problem(request, 400, "Bad request", "The request was malformed or cut short.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    explanation = str(exception) or "Your role does not allow this. An administrator can change it."
    return _problem(request, 403, "Not allowed", explanation)


def foreign_form(request: HttpRequest) -> HttpResponse:
    explanation = "Nothing was saved, as it did not come from this site's own page. Open that page again."
    return _problem(request, 403, "The form was not accepted", explanation)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _problem(request, 404, "Not found", "There is nothing at this address, or it is restricted.")


def too_large_upload(request: HttpRequest) -> HttpResponse:
    explanation = (
        f"The upload is over the limit of {UPLOAD_LIMIT // MEGABYTE} MB. Pack it, or use the match command."
    )
    return _problem(request, 413, "Too large", explanation)


def come_back_later(request: HttpRequest, explanation: str, seconds: int) -> HttpResponse:
    response = _problem(request, 429, "Too many requests", explanation)
    response["Retry-After"] = seconds
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), DATABASE_FAULTS):
        explanation = "The database is out of reach, busy or full. Try again shortly."
        response = _problem(request, 503, "Not available", explanation, for_viewer=False)
        response["Retry-After"] = 5
        return response
    explanation = "The server failed to answer. Its log has the cause."
    return _problem(request, 500, "Something went wrong", explanation, for_viewer=False)


def _problem(
    request: HttpRequest, status: int, title: str, explanation: str, for_viewer: bool = True
) -> HttpResponse:
    """Returns an error as JSON or as a page. Without `for_viewer`, it needs no session and so no database."""
    if is_from_a_program(request):
        return JsonResponse({"detail": explanation}, status=status)
    if (
        status in (413, 429, 503) and request.headers.get("HX-Target") == "answer"
    ):  # The paste stays in its box.
        return render(None, "match/answer.html", {"problem": explanation}, status=status)
    context = {"title": title, "explanation": explanation}
    return render(request if for_viewer else None, "problem.html", context, status=status)
