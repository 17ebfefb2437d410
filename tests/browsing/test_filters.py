import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import QueryDict

from kb.browsing import conditions
from kb.browsing.filters import BugFilter
from kb.browsing.lists import list_bugs
from kb.models.browsing import Listing

pytestmark = pytest.mark.usefixtures("widgets")


def test_each_filter(listed):
    cases = [
        ({}, "cache login clock route disk"),
        ({"product": "widget", "q": "clock"}, "clock"),
        ({"platform": "ovirt"}, "cache login clock route"),
        ({"platform": "(none)"}, "cache login"),
        ({"specific_to": "ovirt"}, "clock route"),
        ({"resolution": "errata"}, "cache route disk"),
        ({"platform": ["AWS", "(none)"]}, "cache login clock disk"),
        ({"version": "1.10.1"}, "clock route disk"),
        ({"version": "1.10.2"}, "clock"),
        ({"branch": "1.11"}, "login clock"),
        ({"product": "Widget", "fixed_in": "1.10.2"}, "route disk"),
        ({"product": "Widget", "fixed_in": "1.10"}, "cache route disk"),
        ({"component": "storage"}, "login disk"),
        ({"status": "In Progress"}, "login clock"),
        ({"severity": ["urgent", "HIGH"]}, "clock disk"),
        ({"has_fix": "yes", "has_erratum": "no"}, "cache"),
        ({"qa": "verified"}, "cache"),
        ({"erratum": "wsa-1"}, "route disk"),
        ({"fix": "https://forge.example.org/w/widget/pull/3"}, "route disk"),
        ({"sort": "severity"}, "clock disk route cache login"),
        ({"sort": "seen"}, "disk cache clock route login"),
        ({"sort": "fixed"}, "cache disk route clock login"),
    ]
    for filters, ids in cases:
        assert listed(**filters) == ids.split(), filters


@pytest.mark.parametrize(
    "query",
    [
        "",
        "status=closed&platform=AWS",
        "version=1.10.1&product=Widget&has_fix=yes&component=Storage",
        "version=1.10.1&product=Widget&platform=AWS&certainty=inferred",
    ],
)
def test_a_count_is_the_length_of_the_list_that_its_choice_gives(listed, add_bug, query):
    add_bug(product="OpenShift", affects=["1.10"], fixed_in=["1.11.0"], component="Storage")
    found = BugFilter(filters := QueryDict(query), AnonymousUser())
    assert found.is_valid()
    result = list_bugs(found)
    if "component" in filters:
        assert [choice.label for choice in result.facets[0].choices] == ["OpenShift", "Widget"]
    assert result.count == len(listed(**filters.dict())) > 0
    for facet in result.facets:
        for choice in facet.choices:
            assert choice.count == len(listed(**filters.dict() | {facet.name: choice.value})), (
                facet.name,
                choice,
            )


def test_an_unknown_value_gets_a_message(client, add_bug):
    add_bug(product="Hidden", platforms=["Mainframe"], status="Embargoed", restricted=True)
    cases = {
        "product=Nope": "product named “Nope”",
        "product=Hidden": "product named “Hidden”",
        "platform=Mainframe": "platform named “Mainframe”",
        "status=Embargoed": "status “Embargoed”",
        "component=Nope": "component “Nope”",
        "severity=%00": "Null characters",
        "version=latest": "“latest” cannot be read as a version",
        "version=1.x": "Give the whole version",
        "has_fix=maybe": "Use yes or no",
        "qa=great": "“great” is not a choice",
        "sort=luck": "luck is not one of the available choices",
        "erratum=Nope": "no erratum named “Nope”",
        "fixed_in=1.10.2": "also needs: product",
        "product=Widget&version=1.9&upgrade_to=1.10.0-0.ci-2022-01-01-000000&change=new": "Give a release",
    }
    for query, message in cases.items():
        for path in ("/bugs/", "/bugs.csv", "/bugs.md", "/bugs.atom", "/api/v1/bugs"):
            response = client.get(f"{path}?{query}")
            assert response.status_code == 400, (path, query)
            assert message in (response.json()["detail"] if "api" in path else response.text), (path, query)


def test_a_long_list_of_ids_selects_just_those_bugs(widgets, monkeypatch):
    monkeypatch.setattr(conditions, "_SHORT_LIST", 0)
    monkeypatch.setattr(conditions, "_LOOKUP_COST", float("inf"))
    wanted = {widgets["disk"].pk, widgets["clock"].pk}
    assert (
        set(Listing.objects.filter(conditions.of_bugs(list(wanted))).values_list("bug", flat=True)) == wanted
    )
