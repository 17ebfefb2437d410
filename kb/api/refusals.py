"""Turns what the product's functions and forms refuse into replies, for every route alike."""

from functools import partial
from typing import TypeVar

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError

from kb.editing.conflicts import ConflictError
from kb.editing.history import label_of, lines_of
from kb.editing.refusals import QuestionedError, RefusedError
from kb.logs.pasted_text import TOO_LARGE, LogTooLargeError, UnreadableLogError
from kb.runs.recording import InvalidRunError
from kb.writing.purging import PurgeError

Form = TypeVar("Form", bound=BaseForm)
_STATUSES: dict[type[Exception], int] = {
    PermissionDenied: 403,
    ConflictError: 409,
    QuestionedError: 409,
    RequestDataTooBig: 413,
    LogTooLargeError: 413,
    UnreadableLogError: 422,
    RefusedError: 422,
    InvalidRunError: 422,
    PurgeError: 422,
}


def add_refusal_handlers(api: NinjaAPI) -> None:
    def reply(status: int, request: HttpRequest, error: object) -> HttpResponse:
        return api.create_response(request, {"detail": _detail(error)}, status=status)

    for kind, status in _STATUSES.items():
        api.add_exception_handler(kind, partial(reply, status))


def _detail(error: object) -> str:
    match error:
        case PermissionDenied():
            return str(error) or "You lack the role for this."
        case RequestDataTooBig():
            return TOO_LARGE
        case ConflictError():
            held = "".join(
                f" {label_of(field)} on record: “{'; '.join(lines_of(theirs))[:300]}”."
                for field, theirs, _ in error.conflicts[:5]
            )
            return f"{error}{held} Read the bug again, and send your change as a PATCH of that revision."
        case QuestionedError():
            shown = "".join(f" Line {line.number}: {line.text[:300]}" for line in error.lines[:1])
            return f"{error} Send it with `insist` to record it all the same.{shown}"
    return str(error)


def require_valid(form: Form) -> Form:
    if not form.is_valid():
        problems = (f"{field}: {why}" for field, errors in form.errors.items() for why in errors)
        raise HttpError(422, " ".join(problem.removeprefix("__all__: ") for problem in problems))
    return form
