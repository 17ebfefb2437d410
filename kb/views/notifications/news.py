"""The pages on which a person reads what their watches have heard."""

from collections.abc import Iterable
from typing import NamedTuple

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from kb.accounts.guards import UserRequest
from kb.models import User
from kb.models.watches import Bulletin, Notice
from kb.notifications.digests import NewsGroup, digest_of

_MESSAGES, _ITEMS_IN_LIST, _ITEMS_A_PAGE = 10, 5, 100


class NewsMessage(NamedTuple):
    bulletin: Bulletin
    groups: list[NewsGroup]
    is_new: bool


@login_required
@require_safe
def news_list(request: UserRequest) -> HttpResponse:
    page = Paginator(Bulletin.objects.visible_to(request.user), _MESSAGES).get_page(request.GET.get("page"))
    context = {"page": page, "news": _open(page, request.user, _ITEMS_IN_LIST)}
    return render(request, "notifications/news.html", context)


@login_required
@require_safe
def bulletin_page(request: UserRequest, pk: int) -> HttpResponse:
    bulletin = get_object_or_404(Bulletin.objects.visible_to(request.user), pk=pk)
    notices = Notice.objects.visible_to(request.user).filter(bulletin=bulletin)
    longest = max((group.total for group in digest_of(notices, most=0)), default=0)
    page = Paginator(range(longest), _ITEMS_A_PAGE).get_page(request.GET.get("page"))
    news = _open([bulletin], request.user, _ITEMS_A_PAGE, start=(page.number - 1) * _ITEMS_A_PAGE)
    return render(request, "notifications/news.html", {"page": page, "news": news, "is_whole": True})


def _open(bulletins: Iterable[Bulletin], reader: User, most: int, start: int = 0) -> list[NewsMessage]:
    """Returns the reader's part of each bulletin, and marks it as read."""
    news = []
    for bulletin in bulletins:
        notices = Notice.objects.visible_to(reader).filter(bulletin=bulletin)
        if is_new := notices.filter(read=False).exists():
            notices.update(read=True)
        news.append(NewsMessage(bulletin, digest_of(notices, most, start), is_new))
    return news
