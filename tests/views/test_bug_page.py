import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb import starter
from kb.models import Bug
from kb.templatetags.text import linked, markdown

pytestmark = pytest.mark.django_db


def test_the_chain_runs_from_the_upstream_commit_to_the_release(client):
    starter.load()
    page = client.get(Bug.objects.get(external_id="aws-network-interface").get_absolute_url()).text
    chain = page.partition('class="chain"')[2].partition("</ol>")[0]
    steps = [
        "terraform-provider-aws@4cdfe3e",
        "installer#5666",
        "CI search",
        "RHSA-2022:5069",
        "<strong>4.11.0",
    ]
    positions = [chain.index(step) for step in steps]
    assert positions == sorted(positions)


def test_restricted_parts_and_neighbours_stay_hidden(client, client_of, add_bug):
    hidden = add_bug(id="B", title="classified", restricted=True, links=[{"kind": "blocks", "id": "A"}])
    bug = add_bug(
        id="A",
        symptoms=[{"text": "classified", "restricted": True}],
        comments=[{"key": "1", "body": "classified", "restricted": True}],
        fixes=[{"url": "https://example.com/classified", "restricted": True}],
        errata=[{"name": "classified", "restricted": True}],
        links=[{"kind": "related", "id": "B"}],
    )
    insider = client_of(reads_restricted=True)
    for url in (bug.get_absolute_url(), f"/api/v1/bugs/{bug.pk}"):
        assert "classified" not in client.get(url).text
        assert "classified" in insider.get(url).text
    assert client.get(hidden.get_absolute_url()).status_code == 404
    assert client.get(f"/api/v1/bugs/{hidden.pk}").status_code == 404


def test_a_link_shows_from_both_ends(client, add_bug):
    original = add_bug(id="A", title="The first")
    duplicate = add_bug(id="B", title="The second", links=[{"kind": "duplicate_of", "id": "A"}])
    assert "This is a duplicate of" in client.get(duplicate.get_absolute_url()).text
    (relation,) = client.get(original.get_absolute_url()).context["relations"]
    assert relation[:3] == ("Duplicated by", "B: The second", duplicate.get_absolute_url())


def test_a_version_that_an_open_bug_plans_is_not_shown_as_fixed(client, add_bug):
    details = client.get(add_bug(status="Open", fixed_in=["2.0"]).get_absolute_url()).context["details"]
    assert (details.fixed_in, details.targets) == ([], ["2.0"])


def test_a_long_thread_keeps_its_end_open_and_the_rest_folded(client, add_bug):
    bug = add_bug(comments=[{"key": f"copy-{n}", "body": f"remark {n}"} for n in range(1, 6)])
    folded, _, shown = (
        client.get(bug.get_absolute_url()).text.partition("3 earlier")[2].partition("</details>")
    )
    assert re.findall(r"remark (\d)", folded) == ["1", "2", "3"]
    assert re.findall(r"Comment (\d)", shown) == ["4", "5"]


def test_an_empty_section_is_shown_only_to_those_who_can_fill_it(client, client_of, add_bug):
    address, sections = add_bug().get_absolute_url(), {"verifications", "sightings", "comments"}
    assert not sections & set(re.findall(r'<section id="(\w+)', client.get(address).text))
    assert sections <= set(re.findall(r'<section id="(\w+)', client_of(role="qa").get(address).text))


def test_more_parts_cost_no_more_queries(client, add_bug):
    def queries(count):
        bug = add_bug(
            fixes=[{"url": f"https://example.com/{n}"} for n in range(count)],
            errata=[{"name": f"E{n}", "product": "P", "release": f"1.{n}"} for n in range(count)],
            comments=[{"key": n} for n in range(count)],
            links=[{"kind": "related", "id": add_bug().external_id} for _ in range(count)],
        )
        with CaptureQueriesContext(connection) as captured:
            client.get(bug.get_absolute_url())
        return len(captured)

    assert queries(1) == queries(6)


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("List<String> is <none>", "<p>List&lt;String&gt; is &lt;none&gt;</p>"),
        ("<script>a()</script>", "<p>&lt;script&gt;a()&lt;/script&gt;</p>"),
        ("`a < b`", "<p><code>a &lt; b</code></p>"),
        ("# Title", "<h3>Title</h3>"),
        ("[a](javascript:b)", '<p><a rel="nofollow noopener noreferrer">a</a></p>'),
        ("![a](https://example.com/a.png)", "<p></p>"),
    ],
)
def test_markdown_is_sanitised_and_keeps_angle_brackets(source, html):
    assert markdown(source) == html


def test_a_very_long_field_is_plain_text():
    assert markdown("[<](" * 5000) == f"<pre>{'[&lt;](' * 5000}</pre>"


def test_only_web_addresses_become_links():
    link = '<a href="https://example.com/?a&amp;b" rel="nofollow noreferrer">https://example.com/?a&amp;b</a>'
    assert linked("<b> https://example.com/?a&b. ftp://c") == f"&lt;b&gt; {link}. ftp://c"


def test_what_does_not_apply_to_a_runbook_is_not_shown(client_of, add_bug):
    qa = client_of("qa")
    runbook = qa.get(add_bug(workaround="Restart it.").get_absolute_url()).text
    fixed = qa.get(add_bug(fixed_in=["1.2"]).get_absolute_url()).text
    for part in ("Not yet tested", "Is my version affected?"):
        assert (part in runbook, part in fixed) == (False, True)


def test_a_restricted_bug_offers_no_reply(client_of, add_bug):
    insider = client_of(reads_restricted=True)
    for restricted in (True, False):
        page = insider.get(add_bug(restricted=restricted).get_absolute_url()).text
        assert ("Reply for the customer" in page) != restricted
