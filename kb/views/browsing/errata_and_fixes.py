"""The pages of an erratum and of a fix: every bug that each covers."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from kb.models import Bug, Erratum, Fix
from kb.models.visibility import sees_restricted
from kb.views.browsing.sections import section

_MOST = 200


@require_safe
def erratum(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = request.user
    erratum = get_object_or_404(Erratum.objects.visible_to(viewer).select_related("release__product"), pk=pk)
    absent = erratum.bug_errata.filter(bug=None)
    context = {
        "erratum": erratum,
        "covered": section("Bugs that it covers", viewer, _MOST, erratum=erratum.name),
        "suggested": _suggested(erratum.bug_errata.visible_to(viewer)),
        "absent": absent if sees_restricted(viewer) else absent.filter(restricted=False),
    }
    return render(request, "browsing/erratum.html", context)


@require_safe
def fix(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = request.user
    fix = get_object_or_404(Fix.objects.visible_to(viewer), pk=pk)
    context = {
        "fix": fix,
        "covered": section("Bugs that it fixes", viewer, _MOST, fix=fix.url),
        "suggested": _suggested(fix.bug_fixes.visible_to(viewer)),
    }
    return render(request, "browsing/fix.html", context)


def _suggested(rows: QuerySet[Any]) -> QuerySet[Bug]:
    return Bug.objects.filter(pk__in=rows.filter(suggested=True).values("bug")).only("external_id", "title")[
        :_MOST
    ]
