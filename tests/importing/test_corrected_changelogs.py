"""A changelog that is corrected takes back the fixed versions that it gave, and no others."""

import pytest

from kb.editing.bugs import change_bug
from kb.models import Bug, Release
from kb.writing import Author, merge
from tests.admin.test_admin import change_url, submit
from tests.importing.test_documents import ISSUES, LEASE, REPOSITORY, issue, known, record

OLDER = "## 2.4.1 - 2024-01-05\n### Fixed\n- The queue (#9)\n"


def notes(heading, entry="The lease (#7)"):
    return f"## {heading}\n### Fixed\n- {entry}\n"


def release(version, body):
    return {"tag_name": f"v{version}", "html_url": f"{REPOSITORY}/releases/tag/v{version}", **body}


@pytest.fixture
def changelog(command, tmp_path):
    def load(text):
        (path := tmp_path / "CHANGELOG.md").write_text(text)
        return command("import_bugs", path, "--tracker", REPOSITORY).out.strip()

    return load


@pytest.mark.parametrize("bugs_come_first", [True, False])
@pytest.mark.parametrize(
    ("corrected", "expected"),
    [
        (notes("2.4.3", "Another (#70)"), ()),
        (notes("2.4.3", "Workaround for #7"), ()),
        (notes("2.5.0") + notes("2.4.3", "Another (#70)"), ("2.5.0",)),
        (notes("2.4.4"), ("2.4.4",)),
        (notes("2.4.3 [YANKED]"), ()),
        (notes("Unreleased"), ()),
        (notes("2.5.0 (unreleased)"), ()),
        ("", ("2.4.3",)),
        (notes("2.3.9"), ("2.3.9", "2.4.3")),
    ],
)
def test_a_corrected_copy(corrected, expected, bugs_come_first, changelog, load):
    if bugs_come_first:
        load(ISSUES)
    changelog(notes("2.4.3") + OLDER)
    load(ISSUES)
    changelog(corrected + OLDER)
    assert (tuple(sorted(record("7").fixed_in)), record("9").fixed_in) == (expected, ("2.4.1",))
    assert load(ISSUES).out == "Bugs: 3 unchanged.\n"
    assert "Bugs" not in changelog(corrected + OLDER)


def test_the_verdict_follows_and_the_import_says_so(changelog, load, client):
    load(ISSUES)
    changelog(notes("2.4.3", "The lease (#7), the journal (#20)"))
    assert changelog(notes("2.4.3", "Another (#70)")) == "Bugs: 2 updated. Releases: 1."
    assert known(client, LEASE, version="2.4.3")[0]["version_verdict"]["status"] != "fixed"
    assert record("8").fixed_in == ()


def test_what_the_tracker_or_a_person_gave_stays(changelog, load, add_user):
    load([issue(7, milestone={"title": "2.4.3", "state": "closed"}), issue(9)])
    change_bug(Bug.objects.get(external_id="9"), add_user("editor"), lambda bug: bug.but(fixed_in=["2.4.3"]))
    changelog(notes("2.4.3", "Both (#7, #9)"))
    changelog(notes("2.4.3", "Another (#70)"))
    assert [record(each).fixed_in for each in "79"] == [("2.4.3",)] * 2


def test_a_correction_reaches_a_merged_bug(changelog, load):
    load(ISSUES)
    changelog(notes("2.4.3"))
    merge(Bug.objects.get(external_id="9"), Bug.objects.get(external_id="7"), Author("import"))
    changelog(notes("2.4.3", "Nothing"))
    assert record("9").fixed_in == ()


def test_the_file_and_the_release_page_each_correct_only_themselves(changelog, load):
    load(ISSUES)
    changelog(notes("2.4.3"))
    load(release("2.4.3", {"body": "See the changelog."}))
    load(release("2.4.3", {"body": "Fixes #7"}))
    changelog(notes("2.4.3", "Nothing"))
    load(release("2.4.3", {}))
    assert record("7").fixed_in == ("2.4.3",)
    load(release("2.4.3", {"body": "Nothing"}))
    assert record("7").fixed_in == ()


@pytest.mark.parametrize("order", [("2.4.3", "2.4.5"), ("2.4.5", "2.4.3")])
def test_of_two_release_pages_on_one_branch_the_later_counts(order, load):
    load(ISSUES)
    for version in order:
        load(release(version, {"body": "Fixes #7"}))
    assert record("7").fixed_in == ("2.4.5",)


def dates():
    return {str(each.released) for each in Release.objects.filter(version="2.4.3")}


@pytest.mark.parametrize("product", ["widget", "Widget Server"])
@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("2.4.3 - 2024-02-20", "2024-02-20"),
        ("2.4.3", "2024-02-02"),
        ("2.4.2 - 2024-01-20", "2024-02-02"),
        ("2.4.3 - 2024-02-02 [YANKED]", "None"),
    ],
)
def test_a_corrected_date(heading, expected, product, changelog, load):
    load([{"id": "7", "title": "The lease", "url": f"{REPOSITORY}/issues/7", "product": product}])
    changelog(notes("2.4.3 - 2024-02-02") + OLDER)
    changelog(notes(heading) + OLDER)
    assert dates() == {expected}


def test_a_date_from_the_release_page_or_from_a_person_stays(changelog, load, client_of):
    load(release("2.4.3", {"published_at": "2024-02-03T10:00:00Z"}))
    changelog(notes("2.4.3 - 2024-02-02"))
    assert dates() == {"2024-02-03"}
    row = Release.objects.get()
    submit(client_of("administrator"), change_url(row), {"released": "2024-02-04"})
    load(release("2.4.3", {"published_at": "2024-02-05T10:00:00Z", "body": ""}))
    assert dates() == {"2024-02-04"}


def test_two_projects_of_one_tracker_keep_their_own_dates(command, tmp_path):
    for key, day in (("WID", "2024-02-02"), ("GAD", "2024-03-03")):
        (path := tmp_path / "CHANGELOG.md").write_text(notes(f"2.4.3 - {day}", f"The lease ({key}-7)"))
        command("import_bugs", path, "--tracker", "https://jira.example.org")
    assert dates() == {"2024-02-02", "2024-03-03"}
