import pytest

from kb.models import Bug
from kb.search.lookup import match
from tests.stored import record_of

ERROR = "Error: attaching volume data to node worker failed: device /dev/xvdf is busy"
OTHER_ERROR = "panic: certificate rotation stalled because the signer queue is full"
PULL = "https://forge.example.org/w/widget/pull/3"


@pytest.fixture
def editor(client_of):
    return client_of("editor")


@pytest.fixture
def bug(add_bug):
    return add_bug(symptoms=[{"text": ERROR}], body="First line\r\nSecond line  \n", affects=["1.0, beta"])


def fields(page):
    """What a browser would send for the page's form."""
    return {each.name: each.value() for each in page.context["form"] if each.value() not in (None, False)}


def first_item(client, url):
    return f"{url}?item={client.get(url).context['rows'][0].key}"


def test_a_draft_is_redacted_and_shows_likely_duplicates(editor, bug):
    draft = {
        "draft": "",
        "symptom": f'{ERROR}\npassword: "Aaaa1-Bbbb2-Cccc3"',
        "affects": "1.2",
        "platforms": "AWS",
    }
    page = editor.post("/bugs/add/", draft)
    assert "Bbbb2" not in page.text
    assert [each.bug for each in page.context["duplicates"]] == [bug]
    assert fields(page).items() >= {"title": ERROR, "affects": "1.2", "platforms": "AWS"}.items()
    assert Bug.objects.count() == 1


def test_a_typed_in_duplicate_is_shown_before_it_is_saved(editor, bug):
    page = editor.post("/bugs/add/", {"title": "Again", "symptom": ERROR, "affects": "4.9 4.10.3, 4.11"})
    assert Bug.objects.count() == 1
    editor.post("/bugs/add/", fields(page))
    assert record_of(Bug.objects.get(title="Again")).affects == ("4.9", "4.10.3", "4.11")


def test_this_is_that_bug_makes_the_next_paste_known(editor, bug):
    assert match(OTHER_ERROR, editor.user).verdict != "known"
    reply = editor.post(f"/bugs/{bug.pk}/symptoms/", {"text": OTHER_ERROR, "from_paste": "1"})
    assert reply["Location"] == bug.get_absolute_url()
    assert [(m.bug, m.confidence) for m in match(OTHER_ERROR, editor.user).matches] == [(bug, "known")]


def test_saving_an_untouched_form_changes_nothing(editor, bug):
    url = f"/bugs/{bug.pk}/edit/"
    assert "Nothing was changed" in editor.post(url, fields(editor.get(url)), follow=True).text


def test_an_item_that_someone_removed_keeps_what_was_typed(editor, bug):
    url = first_item(editor, f"/bugs/{bug.pk}/symptoms/")
    form = fields(editor.get(url))
    editor.post(url, form | {"remove": ""})
    page = editor.post(url, form | {"required": "is busy"})
    assert (fields(page)["required"], record_of(bug).symptoms) == ("is busy", ())
    editor.post(url, fields(page))
    assert [(each.text, each.required) for each in record_of(bug).symptoms] == [(ERROR, ("is busy",))]


def test_a_refused_form_keeps_what_was_typed(editor, bug):
    form = {"revision": 1, "title": "Kept", "workaround": "Long *advice*", "url": "javascript:alert(1)"}
    page = editor.post(f"/bugs/{bug.pk}/edit/", form)
    assert "Long *advice*" in page.text
    assert list(page.context["form"].errors) == ["url"]


def test_markdown_is_previewed_safely_and_not_saved(editor, bug):
    text = "**Retry** <script>x</script>"
    whole = editor.post(
        f"/bugs/{bug.pk}/edit/", {"revision": 1, "title": "T", "workaround": text, "preview": ""}
    )
    part = editor.post("/bugs/preview/", {"field": "workaround", "workaround": text})
    for page in (whole, part):
        assert "<strong>Retry</strong> &lt;script&gt;" in page.text
    assert not bug.changes.exists()


@pytest.mark.parametrize(
    ("log", "told"), [("the device is busy", "log shows"), ("all is well", "does not show")]
)
def test_a_signature_is_tried_on_a_log(editor, bug, log, told):
    page = editor.post(f"/bugs/{bug.pk}/symptoms/", {"pattern": r"device \w+ busy", "log": log, "try": ""})
    assert told in page.text
    assert bug.symptoms.count() == 1


@pytest.mark.parametrize(
    "form",
    [{"required": "is busy"}, {"pattern": r"\w+: \w+"}, {"pattern": r"device \S+ is busy"}, {"text": ERROR}],
)
def test_a_symptom_that_matches_another_bug_is_questioned(editor, bug, add_bug, form):
    other = add_bug()
    assert editor.post(f"/bugs/{other.pk}/symptoms/", form).context["trial"].also_matches == [bug]
    assert not other.symptoms.exists()
    editor.post(f"/bugs/{other.pk}/symptoms/", form | {"insist": "on"})
    assert other.symptoms.exists()


@pytest.mark.parametrize(
    ("form", "field"), [({"pattern": "(?=x)"}, "pattern"), ({"forbidden": "x"}, "__all__")]
)
def test_a_symptom_that_cannot_work_is_refused(editor, bug, form, field):
    assert list(editor.post(f"/bugs/{bug.pk}/symptoms/", form).context["form"].errors) == [field]


def test_a_fix_is_named_by_its_pull_request_and_confirms_a_suggestion(editor, add_bug):
    bug = add_bug(fixes=[{"url": PULL, "note": "Adds a retry", "suggested": True}])
    editor.post(f"/bugs/{bug.pk}/fixes/", {"url": f"{PULL}/files#diff-1"})
    assert [(f.url, f.note, f.suggested) for f in record_of(bug).fixes] == [(PULL, "Adds a retry", False)]


def test_an_erratum_is_added_corrected_and_cleared(editor, add_bug):
    bug = add_bug(product="Widget")
    editor.post(f"/bugs/{bug.pk}/errata/", {"name": "WSA-1", "release": "1.2", "severity": "Low"})
    url = first_item(editor, f"/bugs/{bug.pk}/errata/")
    editor.post(url, fields(editor.get(url)) | {"release": "1.3", "severity": ""})
    assert [(e.product, e.release, e.severity) for e in record_of(bug).errata] == [("Widget", "1.3", "")]


def test_a_link_is_added_and_changed(editor, bug, add_bug):
    other = add_bug()
    editor.post(
        f"/bugs/{bug.pk}/links/", {"kind": "related", "other": f"http://localhost{other.get_absolute_url()}"}
    )
    url = first_item(editor, f"/bugs/{bug.pk}/links/")
    editor.post(url, fields(editor.get(url)) | {"kind": "blocks"})
    assert [(link.kind, link.target) for link in bug.links.all()] == [("blocks", other)]


def test_a_duplicate_leads_to_its_original_until_it_is_undone(editor, bug, add_bug):
    original = add_bug()
    editor.post(f"/bugs/{bug.pk}/duplicate/", {"other": original.external_id})
    assert match(ERROR, editor.user).matches[0].bug == original
    for other, message in ((bug, "Undo that first"), (original, "itself")):
        assert message in editor.post(f"/bugs/{original.pk}/duplicate/", {"other": other.external_id}).text
    editor.post(f"/bugs/{bug.pk}/duplicate/", {"undo": ""})
    assert match(ERROR, editor.user).matches[0].bug == bug


def test_undoing_also_removes_the_originals_side_of_the_link(editor, bug, add_bug):
    original = add_bug(links=[{"kind": "duplicated_by", "id": bug.external_id}])
    editor.post(f"/bugs/{bug.pk}/duplicate/", {"undo": ""})
    assert not original.links.exists()


def test_the_history_names_each_author_and_change(editor, client, bug):
    url = f"/bugs/{bug.pk}/edit/"
    editor.post(url, fields(editor.get(url)) | {"title": "Volume <b>stays</b> busy"})
    editor.post(f"/bugs/{bug.pk}/comment/", {"body": "Seen again."})
    page = client.get(f"/bugs/{bug.pk}/history/").text
    assert "<del>Something fails</del><ins>Volume &lt;b&gt;stays&lt;/b&gt; busy</ins>" in page
    assert "<ins>Seen again.</ins>" in page
    assert page.count(editor.user.username) == 2


def test_an_erratum_corrected_on_one_bug_is_not_undone_from_another(editor, add_bug):
    bugs = [add_bug(errata=[{"name": "WSA-1", "severity": "Low"}]) for _ in range(2)]
    urls = [first_item(editor, f"/bugs/{bug.pk}/errata/") for bug in bugs]
    forms = [fields(editor.get(url)) for url in urls]
    editor.post(urls[0], forms[0] | {"severity": "High"})
    assert "severity: High" in editor.post(urls[1], forms[1] | {"title": "Fixes"}).text
    assert record_of(bugs[1]).errata[0].severity == "High"
