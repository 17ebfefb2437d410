"""Parses JSON bodies, and refuses those with too many values."""

import json

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import HttpError
from ninja.parser import Parser
from ninja.types import DictStrAny

from kb.limits import VALUE_LIMIT
from kb.sources.formats.json_stream import has_too_many_values


def json_body(request: HttpRequest) -> DictStrAny:
    try:
        text = request.body.decode("utf-8-sig", "surrogatepass")
        if has_too_many_values(text):
            raise HttpError(413, f"The request holds over {VALUE_LIMIT:,} values.")
        document: DictStrAny = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HttpError(400, f"The body is not JSON: {error}.") from None
    return document


class _BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> DictStrAny:
        return json_body(request)


def limit_json_bodies(api: NinjaAPI) -> None:
    api.parser = _BoundedParser()

    @api.exception_handler(HttpError)
    def answer(request: HttpRequest, error: HttpError) -> HttpResponse:
        """Replies with the parser's own error, which Ninja would turn into "Cannot parse request body"."""
        cause = error.__cause__ if isinstance(error.__cause__, HttpError) else error
        return JsonResponse({"detail": str(cause)}, status=cause.status_code)
