"""The pages about releases: the heat map, and one release."""

from math import ceil
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from kb.browsing.grouped_lists import by_platform
from kb.browsing.heat_map import Heat, heat_map
from kb.browsing.vocabulary import EVERY_PLATFORM_LABEL, HIDDEN, NONE
from kb.models import Erratum
from kb.views.browsing.forms import HeatMapForm, ReleaseForm
from kb.views.browsing.sections import Section, form_page, query_of, section

_HEAT_LEVELS = 5
_FIXED_ROWS, _ROWS_A_PLATFORM = 40, 10
_EACH_ONCE = {"repeats": HIDDEN, "sort": "severity"}


class HeatCell(NamedTuple):
    bugs: int
    inferred: int
    level: str
    query: str

    @property
    def recorded(self) -> int:
        return self.bugs - self.inferred


@require_safe
def heat_map_page(request: HttpRequest) -> HttpResponse:
    form = HeatMapForm(request.GET, request.user)
    if not form.is_valid() or not (product := form.cleaned_data["product"]):
        return form_page(request, "heat_map", form)
    branch = form.cleaned_data["branch"] and form.cleaned_data["branch"].branch
    heat = heat_map(form.releases, branch)
    hottest = max([1, *(each.bugs for _, row in heat.by_platform for each in row)])
    most_in_all = max([1, *(each.bugs for each in heat.in_all)])
    asked = [query_of(**{"version" if branch else "branch": column}) for column in heat.columns]

    def cells(row: list[Heat], most: int, platform: str = "") -> list[HeatCell]:
        start = query_of(product=product, platform=platform, repeats=HIDDEN)
        return [
            HeatCell(*each, str(ceil(_HEAT_LEVELS * each.bugs / most)), f"{start}&{query}")
            for query, each in zip(asked, row, strict=True)
        ]

    rows = [
        (str(platform or EVERY_PLATFORM_LABEL), cells(row, hottest, str(platform or NONE)))
        for platform, row in heat.by_platform
    ]
    in_all = cells(heat.in_all, most_in_all)
    return form_page(
        request,
        "heat_map",
        form,
        product=product,
        branch=branch,
        heat=heat,
        # One row is no map, so the page then draws a bar for each column.
        rows=[*rows, ("All bugs", in_all)] if len(rows) > 1 else [],
        bars=list(zip(heat.columns, in_all, strict=True)),
        longest=most_in_all,
    )


@require_safe
def release(request: HttpRequest) -> HttpResponse:
    viewer = request.user
    form = ReleaseForm(request.GET, viewer)
    if not form.is_valid() or not (product := form.cleaned_data["product"]):
        return form_page(request, "release", form)
    if not (version := form.cleaned_data["version"]):
        branches, of_product = form.releases.by_branch, query_of(product=product)
        return form_page(request, "release", form, product=product, branches=branches, of_product=of_product)

    filters = {"product": product, "version": version, **_EACH_ONCE}
    known = [
        Section(f"On {platform}", query_of(**filters, specific_to=platform), *group)
        if platform
        else Section(EVERY_PLATFORM_LABEL, query_of(**filters, platform=NONE), *group)
        for platform, group in by_platform(form.releases, version, _ROWS_A_PLATFORM).items()
    ]
    errata = Erratum.objects.visible_to(viewer).filter(release__in=form.releases.rows_within(version))
    return form_page(
        request,
        "release",
        form,
        product=product,
        version=version,
        errata=errata.order_by("issued", "name"),
        known=known,
        all_known=query_of(**filters),
        fixed=section("What it fixed", viewer, _FIXED_ROWS, product=product, fixed_in=version, **_EACH_ONCE),
    )
