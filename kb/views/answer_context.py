"""Builds the template context of the paste box and of an answer, for the home page and shared links."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest

from kb import starter
from kb.answers.customer_replies import customer_reply_to
from kb.answers.folded_log import fold_log
from kb.answers.full_report import report_of
from kb.answers.log_map import log_map_of, with_failures
from kb.limits import UPLOAD_LIMIT
from kb.notifications.systems import with_chosen_system
from kb.report import wording
from kb.report.grouping import by_importance
from kb.report.markdown import as_markdown
from kb.search.lookup import match
from kb.search.matches import Answer
from kb.search.words.word_matches import WordsAnswer
from kb.views.search import results_context

# A browser becomes very slow when a text box holds more than this.
BOX_LENGTH = 100_000
MOST_MATCHES = 20


class SetupForm(forms.Form):
    """Reads what the person runs. The paste is no field, since a form would refuse a log for one NUL."""

    product = forms.CharField(max_length=200, required=False)
    version = forms.CharField(max_length=200, required=False)
    platform = forms.CharField(max_length=200, required=False)


def box_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "examples": starter.examples(request.user),
        "upload_limit": UPLOAD_LIMIT,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "box_length": BOX_LENGTH,
    }


def paste_context(request: HttpRequest, text: str, stated: Mapping[str, Any]) -> dict[str, Any]:
    """Matches a paste, and returns the context of its answer. `stated` is as for `answer_context`."""
    answer = match(text.rstrip(), request.user, MOST_MATCHES)
    paste = "\n".join(answer.lines) if len(text) <= BOX_LENGTH else ""
    return answer_context(request, answer, stated) | {"paste": paste}


def answer_context(request: HttpRequest, answer: Answer, stated: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the context of match/answer.html.

    `stated` may hold the person's product, version and platform, or the id of one of their systems.
    """
    setup = SetupForm(with_chosen_system(stated, request.user))
    setup.full_clean()
    report = report_of(answer, request.user, site=request.build_absolute_uri("/"), **setup.cleaned_data)
    log = list(with_failures(fold_log(answer.lines, report), report.failures)) if answer.lines else []
    results = results_context(request, answer) if isinstance(answer, WordsAnswer) and report.total else None
    return {
        "answer": answer,
        "report": report,
        "results": results,
        "failures": by_importance(report),
        "setup": setup,
        "line_count": len(answer.lines),
        "log": log,
        "in_log": {wording.anchor(failure) for _, failure in log if failure},
        "log_map": log_map_of(report, answer.line_counts or {"": len(answer.lines)}),
        "customer_reply": customer_reply_to(report),
        "as_markdown": as_markdown(report),
    }
