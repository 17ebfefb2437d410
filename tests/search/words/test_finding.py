import pytest
from django.contrib.auth.models import AnonymousUser
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.models.visibility import Operator
from kb.search.words import candidates, terms
from kb.search.words.results import search


@pytest.fixture
def bugs(add_bug):
    add_bug(id="routes", title="Routes vanish", body="The cloud_route_table is gone since 4.11.2.")
    add_bug(
        id="slow",
        title="Table of routes is slow",
        body="A route\ntable with NullPointerException, see CVE-2024-1234.",
    )
    add_bug(
        id="size",
        title="Größe of the café is wrong",
        workaround="Drain the node.",
        suggested_remedies=[{"text": "Cordon it first."}],
        symptoms=[{"text": "quota exceeded", "required": ["gizmo"]}],
        comments=[
            {"key": "1", "body": "Seen with multipath at commit 9fceb02d0ae598e95dc970b74767f19372d61af8."},
            {"key": "2", "body": "Customer Initech.", "restricted": True},
        ],
    )
    add_bug(id="etcd", title="etcd loses its leader", body="The agent is unauthorized. Its behavior is odd.")
    add_bug(id="pods", title="Pod stuck terminating after an upgrade", body="kubelet doesn't answer")
    add_bug(id="zh", title="导出发票时数据库连接超时")
    add_bug(id="ja", title="サーバーへの接続がタイムアウトする", body="Redisクラスタ")


FORGIVEN = {
    "pods terminate upgrades": ["pods"],
    "etcd lost leaders": ["etcd"],
    "unauthorised behaviour": ["etcd"],
    "pods stuck on tuesdays": ["pods"],
    "termniating": ["pods"],
    "terminatng": ["pods"],
    "ypgrade": ["pods"],
    "leadder": ["etcd"],
    "grosse cafe": ["size"],
    "cafe\u0301": ["size"],
    "ＥＴＣＤ": ["etcd"],
}
IDENTIFIERS = {
    "route_table": ["routes"],
    "RouteTable": ["routes"],
    "cloud_route_table": ["routes"],
    "NullPointer": ["slow"],
    "NullPoi": ["slow"],
    "pointerexception": ["slow"],
    "nullpointerexception": ["slow"],
    "kube": ["pods"],
    "9fceb02d": ["size"],
    "CVE-2024-1234": ["slow"],
    "CVE-2024-9999": [],
    "4.11": ["routes"],
    "v4.11.2": ["routes"],
    "4.11.3": [],
    "4.1": [],
    "123": [],
}
UNSPACED = {
    "数据库": ["zh"],
    "发票 超时": ["zh"],
    "库": ["zh"],
    "数据库超时": ["zh"],
    "タイムアウト": ["ja"],
    "redis": ["ja"],
    "ｸﾗｽﾀ": ["ja"],
}
PHRASES = {
    '"route table"': ["slow"],
    "“ROUTE  TABLE”": ["slow"],
    '"table route"': [],
    '"route tables"': [],
    '"its leade"': [],
    '"its leader" routes': ["etcd"],
    '"据库连接"': ["zh"],
    '"Initech"': [],
}
PLACES = {
    "drain node": ["size"],
    "multipath": ["size"],
    "quota": ["size"],
    "gizmo": ["size"],
    "cordon": ["size"],
    "Initech": [],
}
SYNTAX = {
    "';DROP--%": [],
    "NEAR(a* OR": [],
    "etcd' | !x:* \\": ["etcd"],
    "the": [],
    '"': [],
    ".bug": [],
    "!initech": [],
}


@pytest.mark.parametrize("cases", [FORGIVEN, IDENTIFIERS, UNSPACED, PHRASES, PLACES, SYNTAX])
def test_what_each_text_finds(bugs, find, cases):
    assert {text: find(text) for text in cases} == cases


def test_the_reader_is_told_what_was_corrected_and_what_no_bug_has(bugs):
    assert search("termniating zebra", AnonymousUser()).notices == [
        "Searched for “terminating” as well as “termniating”.",
        "No bug has “zebra”.",
    ]


def test_a_word_that_the_base_has_is_not_corrected(add_bug, find):
    add_bug(id="mount", title="mount hangs")
    add_bug(id="count", title="count is wrong")
    assert find("mount") == ["mount"]


def test_two_words_narrow_the_results_where_a_bug_has_both(add_bug, find):
    for name, title in {"both": "etcd leader", "one": "etcd disk", "other": "leader board"}.items():
        add_bug(id=name, title=title)
    assert find("etcd leader") == ["both"]
    assert sorted(find("disk board")) == ["one", "other"]


def test_an_unfinished_word_is_completed(bugs, add_bug, find):
    add_bug(id="term", title="A term ends")
    assert find("term") == ["term"]
    assert sorted(find("term", is_unfinished=True)) == ["pods", "term"]
    for end in range(len("stuck te"), len("stuck terminating") + 1):
        assert find("stuck terminating"[:end], is_unfinished=True)[0] == "pods"


def test_restricted_text_is_found_only_by_those_who_may_read_it(bugs, add_bug, find):
    add_bug(id="hidden", title="Embargoed overflow", restricted=True)
    cases = {
        "Initech": "size",
        "initehc": "size",
        "inite": "size",
        '"customer initech"': "size",
        "embargoed": "hidden",
    }
    for text, found in cases.items():
        assert (find(text), find(text, Operator())) == ([], [found])
    assert search("embargod", AnonymousUser()).notices == ["No bug has “embargod”."]


def test_restricted_text_moves_nobody_else_s_scores(bugs, add_bug):
    before = search("route table", AnonymousUser()).hits
    add_bug(title="Route route route", restricted=True)
    assert search("route table", AnonymousUser()).hits == before


def test_a_bug_with_every_word_is_found_where_the_words_are_too_common_to_read(add_bug, find, monkeypatch):
    add_bug(id="old", title="Trouble", body="disk network", created="2001-01-01T00:00Z")
    for number in range(6):
        add_bug(title=["disk", "network"][number % 2], created="2020-01-01T00:00Z")
    monkeypatch.setattr(candidates, "MOST_POSTINGS", 0)
    assert find("disk network") == find('"disk network"') == ["old"]


def test_a_cut_list_says_so_and_keeps_the_newest(add_bug, find, monkeypatch):
    for year in (2021, 2023, 2020, 2022):
        add_bug(id=f"of-{year}", title="disk", created=f"{year}-01-01T00:00Z")
    monkeypatch.setattr(candidates, "MOST_POSTINGS", 0)
    monkeypatch.setattr(candidates, "MOST_HOLDERS", 2)
    assert (find("disk"), search("disk", Operator()).is_complete) == (["of-2023", "of-2022"], False)
    everything = search("disk", Operator(), every_holder=True)
    assert (everything.total, everything.is_complete) == (4, True)


def test_lists_that_are_too_long_are_intersected_for_their_newest_part(add_bug, find, monkeypatch):
    for year in range(2020, 2024):
        add_bug(id=f"of-{year}", title="disk", body="network", created=f"{year}-01-01T00:00Z")
    monkeypatch.setattr(candidates, "MOST_POSTINGS", 4)
    monkeypatch.setattr(candidates, "MOST_INTERSECTED", 4)
    assert (find("disk network"), search("disk network", Operator()).is_complete) == (
        ["of-2023", "of-2022"],
        False,
    )
    assert len(find("disk network", every_holder=True)) == 4


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters='\0"“”„'), max_size=30))
def test_any_title_finds_its_own_bug(add_bug, text):
    bug = add_bug(title=f"Widget {text}")
    assert bug.pk in search(bug.title, Operator()).bug_ids


@given(st.text())
def test_no_term_can_break_out_of_a_full_text_query(text):
    for term in terms.count_terms(text):
        assert term.split() == [term]
        assert all(each.isalnum() or each == "." for each in term if each.isascii())


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("mail", "fail"), ("printer", "pointer"), ("hangs", "changes"), ("etcd", "etc")],
)
def test_a_real_word_that_the_base_lacks_is_no_slip(add_bug, find, typed, stored):
    add_bug(title=stored)
    assert find(typed) == []


@pytest.mark.parametrize(("typed", "meant"), [("ovrit", "ovirt"), ("dsik", "disk"), ("chagnes", "changes")])
def test_a_slip_is_corrected_to_a_word_or_a_name(add_bug, typed, meant):
    add_bug(title="oVirt changes a disk")
    assert search(typed, AnonymousUser()).notices == [f"Searched for “{meant}” as well as “{typed}”."]


def test_vague_words_alone_find_nothing_for_a_question_that_has_others(add_bug, find):
    add_bug(id="A", title="Disk is not working")
    assert (find("mail not working"), find("not working")) == ([], ["A"])


def test_a_phrase_is_found_however_many_better_bugs_have_only_its_words(add_bug, find, monkeypatch):
    monkeypatch.setattr("kb.search.words.results.ENOUGH_PHRASE_HOLDERS", 1)
    for _ in range(3):
        add_bug(title="Leader lost")
    add_bug(id="A", body="filler " * 300 + "lost leader")
    assert find('"lost leader"') == ["A"]
    assert not search('"leader lost"', AnonymousUser()).is_complete
