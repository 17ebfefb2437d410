"""The header's search, its suggestions, and the results below the box."""

from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from kb.browsing.filters import BugFilter
from kb.search.summaries import summaries_of
from kb.search.words import prose
from kb.search.words.highlighting import TITLE_LENGTH, Highlighter
from kb.search.words.results import search
from kb.search.words.word_matches import LONGEST_QUESTION, WordsAnswer
from kb.views.browsing.lists import list_context

_PAGE_SIZE = 20
_SUGGESTIONS = 8
_SHORTEST_SUGGESTED, _LONGEST_SUGGESTED = 2, 200
_LONGEST_IN_ADDRESS = 200
# A longer request holds a log, and is passed on unread.
_LONGEST_REQUEST = 10_000


@csrf_exempt  # Searching changes nothing.
@require_http_methods(["GET", "HEAD", "POST"])
def from_header(request: HttpRequest) -> HttpResponse:
    """Redirects a search in words to an address that can be bookmarked, and posts any other on to the box."""
    home = reverse("home")
    text = _short_text(request).strip()
    is_plain = len(text) <= _LONGEST_IN_ADDRESS and "\n" not in text and prose.cleaned(text) == text
    if is_plain and prose.reads_as_words(text):
        return HttpResponseRedirect(f"{home}?{urlencode({'q': text})}", status=HTTPStatus.SEE_OTHER)
    return HttpResponseRedirect(home, preserve_request=True)


@csrf_exempt
@require_POST
def suggestions(request: HttpRequest) -> HttpResponse:
    text = _short_text(request)
    found = []
    if _SHORTEST_SUGGESTED <= len(text) <= _LONGEST_SUGGESTED:
        results = search(prose.cleaned(text), request.user, is_unfinished=not text[-1].isspace())
        bug_ids = [hit.bug_id for hit in results.hits[:_SUGGESTIONS]]
        bugs = summaries_of(bug_ids, request.user)
        spans = Highlighter(results.query).spans
        found = [(bugs[pk], spans(bugs[pk].title[:TITLE_LENGTH])) for pk in bug_ids if pk in bugs]
    return render(request, "search/suggestions.html", {"suggestions": found})


def results_context(request: HttpRequest, answer: WordsAnswer) -> dict[str, Any]:
    """Returns the browse page's list for an answer's words, with the address's filters and page."""
    asked = QueryDict(mutable=True)
    for name, values in request.GET.lists():
        if name in (*BugFilter.base_filters, "page"):
            asked.setlist(name, values)
    asked["q"] = words = " ".join(" ".join(answer.lines)[:LONGEST_QUESTION].split())
    found = BugFilter(asked, request.user)
    if problems := found.problems:
        found = BugFilter(asked := QueryDict(urlencode({"q": words})), request.user)
        found.is_valid()
    if answer.results.is_complete and answer.results.query.text == words:
        found.results = answer.results  # A second search would find no more.
    context = list_context(found, asked, _PAGE_SIZE)
    in_use = [each for name, each in zip(found.in_use, context["in_use"], strict=True) if name != "q"]
    return context | {"problems": problems, "in_use": in_use}


def _short_text(request: HttpRequest) -> str:
    is_short = int(request.META.get("CONTENT_LENGTH") or 0) <= _LONGEST_REQUEST
    return request.POST.get("text", "") if is_short else ""
