"""Two people at once: nobody's work is overwritten or dropped unseen."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.editing.conflicts import join_changes
from kb.models import Erratum
from kb.records import FixRecord, Record
from kb.writing.history import applied, differences
from tests.pages import form_in
from tests.stored import record_of

PULL = "https://forge.example.org/w/widget/pull/3"


@pytest.fixture
def one(client_of):
    return client_of("qa")


@pytest.fixture
def two(client_of):
    return client_of("qa")


def opened(client, bug, tab, button="Save"):
    return form_in(client.get(f"/bugs/{bug.pk}/{tab}/"), button)


def opened_item(client, bug, tab, button="Save"):
    address = f"/bugs/{bug.pk}/{tab}/"
    return form_in(client.get(address, {"item": client.get(address).context["rows"][0].key}), button)


def conflicts(page):
    return {each.label: each.theirs for each in page.context["form"].conflicts} if page.context else {}


def test_only_the_conflict_is_asked_about_and_the_rest_of_both_edits_is_kept(one, two, add_bug):
    bug = add_bug()
    form = opened(two, bug, "edit")
    opened(one, bug, "edit").send(one, cause="Their cause", severity="High")
    page = form.send(two, cause="My cause", workaround="Retry")
    assert "<del>Their cause</del><ins>My cause</ins>" in page.text
    assert f"changed by {one.user}" in page.text
    assert record_of(bug).workaround == ""
    form_in(page, "Save").send(two)
    record = record_of(bug)
    assert (record.cause, record.workaround, record.severity) == ("My cause", "Retry", "High")


def test_saving_again_overwrites_only_what_was_shown(one, two, add_bug):
    bug = add_bug()
    form = opened(two, bug, "edit")
    opened(one, bug, "edit").send(one, status="Closed", workaround="Restart it")
    page = form.send(two, status="In progress")
    assert conflicts(page) == {"Status": "Closed"}
    page = form_in(page, "Save").send(two, workaround="Wait")
    assert conflicts(page) == {"Workaround": "Restart it"}
    opened(one, bug, "edit").send(one, status="Verified")
    page = form_in(page, "Save").send(two)
    assert conflicts(page) == {"Status": "Verified"}
    form_in(page, "Save").send(two)
    assert (record_of(bug).status, record_of(bug).workaround) == ("In progress", "Wait")


@pytest.mark.parametrize(
    ("field", "start", "theirs", "mine", "is_asked", "result"),
    [
        ("fixed_in", ["1.2.1"], "1.2.2", "1.2.3", True, {"1.2.3"}),
        ("fixed_in", ["1.2.1"], "1.3.0", "2.0.0", True, {"2.0.0"}),
        ("fixed_in", ["1.2.1"], "1.3.0", "", True, set()),
        ("fixed_in", [], "1.2.2", "1.2.3", True, {"1.2.3"}),
        ("targets", ["1.0.1"], "1.0.1, 1.2.2", "1.0.1, 1.2.3", True, {"1.0.1", "1.2.3"}),
        ("platforms", ["AWS"], "GCP", "Azure", True, {"Azure"}),
        ("fixed_in", ["1.2.1"], "1.2.2", "1.2.2", False, {"1.2.2"}),
        ("fixed_in", [], "1.2.2", "1.3.1", False, {"1.2.2", "1.3.1"}),
        ("affects", ["1.0"], "1.0, 1.1", "0.9", False, {"1.1", "0.9"}),
        ("affects", [], "1.2.1", "1.2.2", False, {"1.2.1", "1.2.2"}),
    ],
)
def test_lists_add_up_unless_both_fill_one_place(
    one, two, add_bug, field, start, theirs, mine, is_asked, result
):
    bug = add_bug(**{field: start})
    form = opened(two, bug, "edit")
    opened(one, bug, "edit").send(one, **{field: theirs})
    page = form.send(two, **{field: mine})
    assert list(conflicts(page).values()) == [theirs] * is_asked
    if is_asked:
        form_in(page, "Save").send(two)
    assert set(getattr(record_of(bug), field)) == result


@pytest.mark.parametrize("is_form_stale", [True, False])
@pytest.mark.parametrize(
    ("tab", "name", "kept", "detail"),
    [
        ("fixes", {"url": PULL}, {"upstream": True}, "note"),
        ("errata", {"name": "WSA-1"}, {"severity": "Low"}, "title"),
    ],
)
def test_both_add_one_item(one, two, add_bug, tab, name, kept, detail, is_form_stale):
    bug = add_bug()
    form = opened(two, bug, tab)
    opened(one, bug, tab).send(one, **name, **kept, **{detail: "Theirs"})
    form = form if is_form_stale else opened(two, bug, tab)
    page = form.send(two, **name, **{detail: "Mine"})
    assert f"<del>{detail}: Theirs</del><ins>{detail}: Mine</ins>" in page.text
    form_in(page, "Save").send(two)
    (item,) = getattr(record_of(bug), tab)
    assert dict(item).items() >= (kept | {detail: "Mine"}).items()


def test_details_that_do_not_disagree_are_joined(one, two, add_bug):
    bug = add_bug(product="Widget")
    form = opened(two, bug, "errata")
    opened(one, bug, "errata").send(one, name="WSA-1", release="1.2")
    assert form.send(two, name="WSA-1", severity="High", product="widget").status_code == 302
    assert [(each.release, each.severity) for each in record_of(bug).errata] == [("1.2", "High")]


def test_an_erratum_of_another_bug_is_corrected_only_on_purpose(one, add_bug):
    other = add_bug(product="Widget", errata=[{"name": "WSA-1", "release": "1.2", "severity": "Low"}])
    bug = add_bug(product="Widget")
    page = opened(one, bug, "errata").send(one, name="WSA-1", release="1.3")
    assert "release: 1.2" in conflicts(page)["Erratum"]
    assert not bug.errata.exists()
    form_in(page, "Save").send(one)
    for each in (bug, other):
        assert [(e.release, e.severity) for e in record_of(each).errata] == [("1.3", "Low")]


def test_an_erratum_id_in_another_letter_case_is_the_same_erratum(one, add_bug):
    add_bug(product="Widget", errata=[{"name": "WSA-1", "release": "1.2"}])
    bug = add_bug(product="Widget")
    assert "Erratum" in conflicts(opened(one, bug, "errata").send(one, name="wsa-1", release="1.3"))
    for name in ("wsa-1", "Wsa-1"):
        opened(one, bug, "errata").send(one, name=name)
    assert [(each.name, each.release) for each in record_of(bug).errata] == [("WSA-1", "1.2")]


def test_the_letter_case_of_an_erratum_id_can_be_corrected(one, add_bug):
    bug = add_bug(errata=[{"name": "wsa-1"}])
    opened_item(one, bug, "errata").send(one, name="WSA-1")
    assert [each.name for each in record_of(bug).errata] == ["WSA-1"]


def test_the_api_refuses_an_addition_that_disagrees(client_of, add_bug):
    client = client_of("editor", token=True)
    bug = add_bug(errata=[{"name": "WSA-1", "severity": "Low"}], fixes=[{"url": PULL, "note": "Theirs"}])
    erratum = {"name": "WSA-1", "severity": "High"}
    for path, body, told in [
        (f"bugs/{bug.pk}/fixes", {"url": PULL, "note": "Mine"}, "note: Theirs"),
        (f"bugs/{add_bug().pk}/errata", erratum, "severity: Low"),
        ("bugs", {"title": "New", "errata": [erratum]}, "severity: Low"),
    ]:
        reply = client.post(f"/api/v1/{path}", body, "application/json")
        assert reply.status_code == 409
        assert told in reply.json()["detail"]
    assert Erratum.objects.get().severity == "Low"


def test_two_edits_of_one_item_keep_each_ones_details(one, two, add_bug):
    bug = add_bug(fixes=[{"url": PULL}])
    form = opened_item(two, bug, "fixes")
    opened_item(one, bug, "fixes").send(one, note="Theirs")
    form_in(form.send(two, upstream="on"), "Save").send(two)
    assert [(each.note, each.upstream) for each in record_of(bug).fixes] == [("Theirs", True)]


def test_an_item_that_was_changed_meanwhile_is_not_removed_unseen(one, two, add_bug):
    bug = add_bug(fixes=[{"url": PULL}])
    form = opened_item(two, bug, "fixes", "Remove")
    opened_item(one, bug, "fixes").send(one, note="Theirs")
    page = form_in(form.send(two), "Remove").send(two)
    assert "note: Theirs" in conflicts(page)["Fix"]
    form_in(page, "Remove it all the same").send(two)
    assert record_of(bug).fixes == ()


@pytest.mark.parametrize(
    ("tab", "button", "more"),
    [("duplicate", "Mark as a duplicate", {}), ("links", "Save", {"kind": "duplicate_of"})],
)
def test_both_mark_a_duplicate(one, two, add_bug, tab, button, more):
    bug, theirs, mine = add_bug(), add_bug(), add_bug()
    form = opened(two, bug, tab, button)
    opened(one, bug, tab, button).send(one, other=theirs.external_id, **more)
    page = form.send(two, other=mine.external_id, **more)
    assert theirs.external_id in str(conflicts(page))
    assert bug.links.get().target == theirs
    form_in(page, button).send(two)
    assert bug.links.get().target == mine


def test_an_original_that_the_page_shows_is_replaced_without_a_question(one, add_bug):
    theirs, mine = add_bug(), add_bug()
    bug = add_bug(links=[{"kind": "duplicate_of", "id": theirs.external_id}])
    undo = opened(one, bug, "duplicate", "Undo")
    opened(one, bug, "duplicate", "Mark as a duplicate").send(one, other=mine.external_id)
    assert conflicts(undo.send(one)) == {"Duplicate of": mine.external_id}
    assert bug.links.get().target == mine


def test_a_change_at_the_end_of_a_long_paragraph_is_shown(one, two, add_bug):
    paragraph = "Drain the node and wait for it. " * 35
    bug = add_bug(workaround=f"{paragraph}Then stop.")
    form = opened(two, bug, "edit")
    opened(one, bug, "edit").send(one, workaround=f"{paragraph}Then reboot.")
    page = form.send(two, workaround=f"{paragraph}Then retry.")
    assert all(f"Then <mark>{word}</mark>." in page.text for word in ("reboot", "retry"))
    history = one.get(f"/bugs/{bug.pk}/history/").text
    assert all(f"Then <mark>{word}</mark>." in history for word in ("stop", "reboot"))


_WORDS = st.sampled_from(["", "one", "two"])
_RECORDS = st.builds(
    Record,
    id=st.just("1"),
    title=st.just("Fails"),
    cause=_WORDS,
    fixed_in=st.lists(st.sampled_from(["1.2.1", "1.2.2", "1.3.1"]), unique=True),
    fixes=st.lists(
        st.builds(FixRecord, url=st.sampled_from([PULL, f"{PULL}4"]), note=_WORDS),
        unique_by=lambda fix: fix.url,
    ),
)


def statements(record):
    fixes = {(fix.url, note) for fix in record.fixes for note in ("", fix.note)}
    return {("cause", record.cause), *record.fixed_in, *fixes} - {("cause", "")}


@settings(max_examples=500)
@given(base=_RECORDS, theirs=_RECORDS, mine=_RECORDS)
def test_mine_always_lands_and_theirs_is_lost_only_in_a_conflict(base, theirs, mine):
    changes, found = join_changes(list(differences(base, mine)), base, theirs)
    result = applied(theirs, changes)
    assert len({fix.url for fix in result.fixes}) == len(result.fixes)
    assert statements(mine) - statements(base) <= statements(result)
    assert found or statements(theirs) - statements(base) <= statements(result)
