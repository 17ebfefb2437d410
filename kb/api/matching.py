"""The match route. It takes a question as JSON, or a log as it is, and answers programs or people."""

from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import IO, Literal, cast

import pydantic
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError, ValidationError
from pydantic import TypeAdapter

from kb.answers.customer_replies import customer_reply_to
from kb.answers.full_report import report_of
from kb.answers.uploads import body_length, bundle_of
from kb.api.parsing import json_body
from kb.api.problems import PROBLEMS
from kb.files.bundle import Bundle, Upload
from kb.limits import REQUEST_LIMIT
from kb.logs.pasted_text import read_paste
from kb.records import Moment, Name
from kb.report.markdown import as_markdown
from kb.report.plain_text import as_plain_text
from kb.report.schema import Report
from kb.runs.job_answers import answer_files
from kb.search.lookup import match

router = Router(tags=["matching"])
_REPORT = TypeAdapter(Report)
_JSON = "application/json"
_FORMATS: dict[str, tuple[str, Callable[[Report], str | bytes]]] = {
    # Ninja would validate and copy every match again, which takes longer than finding them.
    "json": (_JSON, _REPORT.dump_json),
    "text": ("text/plain; charset=utf-8", as_plain_text),
    "markdown": ("text/markdown; charset=utf-8", as_markdown),
    "reply": ("text/plain; charset=utf-8", customer_reply_to),
}
_ACCEPTED = {_JSON: "json", "text/plain": "text", "text/markdown": "markdown"}


class MatchOptions(Schema):
    limit: int = Field(10, ge=1, le=50, description="The most matches to return.")
    product: Name | None = None
    version: Name | None = Field(None, description="The version that you run. Read from the log if left out.")
    platform: Name | None = None
    as_of: Moment | None = Field(None, description="Answer as if bugs created later did not exist.")
    format: Literal["json", "text", "markdown", "reply"] | None = Field(
        None, description="`reply` is for a customer. If left out, the `Accept` header chooses."
    )


class MatchQuestion(MatchOptions):
    text: str = Field(description="An error, a whole log of up to 25 MB, or a few words.")


_STRING = {"schema": {"type": "string"}}
_FILE = {"type": "string", "format": "binary"}
_BODIES = {
    _JSON: {"schema": MatchQuestion.model_json_schema()},
    "text/plain": _STRING,
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"file": {"type": "array", "items": _FILE}}}
    },
}


@router.post(
    "/match",
    response={200: Report, **PROBLEMS},
    url_name="match",
    openapi_extra={
        "requestBody": {"required": True, "content": _BODIES},
        "responses": {200: {"content": {"text/plain": _STRING, "text/markdown": _STRING}}},
    },
)
def match_text(request: HttpRequest, options: Query[MatchOptions]) -> HttpResponse:
    """Find the known bugs in a paste, which is neither stored nor logged. The body overrides the address."""
    question, bundle = _question(request, options)
    if bundle:
        answer = answer_files(bundle, request.user, question.limit, question.as_of)
    else:
        answer = match(read_paste(question.text), request.user, question.limit, question.as_of)
    report = report_of(
        answer,
        request.user,
        product=question.product or "",
        version=question.version or "",
        platform=question.platform or "",
        site=request.build_absolute_uri("/"),
    )
    accepted = request.get_preferred_type(list(_ACCEPTED)) or _JSON
    content_type, render = _FORMATS[question.format or _ACCEPTED[accepted]]
    return HttpResponse(render(report), content_type=content_type, headers={"Vary": "Accept"})


def _question(request: HttpRequest, options: MatchOptions) -> tuple[MatchQuestion, Bundle | None]:
    """Returns the question and the files that it is about, or None for files if it is about its own text."""
    if request.content_type == "multipart/form-data":
        files = [file for _, files in request.FILES.lists() for file in files]
        return _validated({"text": ""} | request.POST.dict(), options), bundle_of(files) if files else None
    is_small = body_length(request) <= REQUEST_LIMIT
    if request.content_type == _JSON or (is_small and _is_unlabelled_question(request)):
        return _validated(json_body(request), options), None
    body = BytesIO(request.body) if is_small else cast(IO[bytes], request)
    return _validated({"text": ""}, options), Bundle.of([Upload("", body)])


def _is_unlabelled_question(request: HttpRequest) -> bool:
    """Whether the body is a question in JSON under another content type, as `curl -d` sends it.

    A log in JSON is told apart by its fields.
    """
    if request.body.lstrip()[:1] == b"{":
        with suppress(HttpError):
            fields = set(json_body(request))
            return "text" in fields and fields <= set(MatchQuestion.model_fields)
    return False


def _validated(fields: object, options: MatchOptions) -> MatchQuestion:
    try:
        return MatchQuestion.model_validate(dict(options) | fields if isinstance(fields, dict) else fields)
    except pydantic.ValidationError as error:
        problems = error.errors(include_url=False, include_input=False, include_context=False)
        raise ValidationError(
            [{**each, "loc": ("body", "question", *each["loc"])} for each in problems]
        ) from None
