"""Runbooks, changelogs and rule files, from the command to the answer."""

import json
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command

from kb.editing.bugs import change_bug, record_for
from kb.models import Bug, Product, Release
from kb.models.visibility import Operator
from kb.writing import Author, merge
from tests.sources.test_runbooks import LEASE, QUOTA, RUNBOOK

pytestmark = pytest.mark.django_db
REPOSITORY = "https://github.com/acme/ledger"
CHANGELOG = "## 2.4.3 - 2024-03-05\n### Fixed\n- The lease (#7)\n### Changed\n- Smaller journals (#20)\n"


@pytest.fixture
def load(tmp_path):
    def load_(files, *options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        call_command(
            "import_bugs", *(tmp_path / name for name in files), *options, stdout=(out := StringIO())
        )
        return out.getvalue().strip()

    return load_


def record(bug_id):
    return record_for(Bug.objects.get(external_id=bug_id), Operator())


def known(client, text, **setup):
    matches = client.post("/api/v1/match", {"text": text} | setup, "application/json").json()["matches"]
    return [each for each in matches if each["confidence"] == "known"]


def page(*problems):
    return "# Known issues\n" + "".join(
        f"## {title}\n```\n{error}\n```\n### Workaround\n{remedy}\n" for title, error, remedy in problems
    )


LOST, FULL = ("Lease is lost", LEASE, "Restart it."), ("Disk is full", QUOTA, "Delete old logs.")


def test_a_runbook_answers_a_paste_and_follows_edits(load, client):
    assert load({"lease.md": RUNBOOK}) == "Bugs: 1 created."
    (match,) = known(client, LEASE, version="2.4.1")
    assert match["version_verdict"]["status"] == "affected"
    assert "systemctl restart" in match["bug"]["details"]["workaround"]
    assert load({"lease.md": RUNBOOK}) == "Bugs: 1 unchanged."
    edited = RUNBOOK.replace("Lease is lost", "Renewals time out").partition("## Workaround")[0]
    assert load({"lease.md": edited}) == "Bugs: 1 updated."
    bug = record("lease")
    assert (bug.title, bug.workaround, bug.fixed_in) == ("Renewals time out", "", ())


def test_a_retitled_problem_stays_the_same_bug(load):
    load({"issues.md": page(LOST, FULL)})
    retitled = page(FULL, ("Renewals time out", *LOST[1:]))
    assert load({"issues.md": retitled}) == "Bugs: 1 updated, 1 unchanged."
    assert load({"issues.md": retitled}) == "Bugs: 2 unchanged."
    assert record("issues#lease-is-lost").title == "Renewals time out"


def test_a_problem_that_leaves_its_page_is_withdrawn_until_it_returns(load, client):
    load({"issues.md": page(LOST, FULL)})
    load({"issues.md": page(FULL)})
    assert record("issues#lease-is-lost").resolution == "withdrawn"
    assert not known(client, LEASE)
    load({"issues.md": page(LOST, FULL)})
    assert record("issues#lease-is-lost").resolution == ""
    assert known(client, LEASE)


@pytest.mark.parametrize("together", [True, False])
def test_two_pages_of_one_name_leave_each_other_alone(together, load):
    files = {"a/issues.md": page(LOST), "b/issues.md": page(FULL)}
    for some in [files] if together else [{name: text} for name, text in files.items()]:
        load(some)
    assert load(dict(reversed(files.items()))) == "Bugs: 2 unchanged."
    assert not Bug.objects.filter(resolution="withdrawn")


def test_two_problems_of_one_title_are_two_bugs(load):
    text = page(LOST, (LOST[0], *FULL[1:]))
    assert load({"issues.md": text}) == "Bugs: 2 created."
    assert load({"issues.md": text}) == "Bugs: 2 unchanged."


def test_a_folder_is_read_without_its_pictures(tmp_path):
    (tmp_path / "lease.md").write_text(RUNBOOK)
    (tmp_path / "lease.png").write_bytes(b"\x89PNG\0\0\0")
    call_command("import_bugs", tmp_path, stdout=StringIO())
    assert Bug.objects.count() == 1


def issue(number, **fields):
    return {
        "number": number,
        "html_url": f"{REPOSITORY}/issues/{number}",
        "title": f"Trouble {number}",
        "body": LEASE if number == 7 else "",
        "state": "closed",
        "state_reason": "completed",
        "milestone": None,
    } | fields


ISSUES = [issue(7), issue(8, closedByPullRequestsReferences=[{"url": f"{REPOSITORY}/pull/20"}]), issue(9)]


@pytest.mark.parametrize("order", [["CHANGELOG.md", "issues.json"], ["issues.json", "CHANGELOG.md"]])
def test_a_changelog_gives_fixed_versions_whichever_comes_first(order, load, client):
    files = {"CHANGELOG.md": CHANGELOG, "issues.json": ISSUES}
    for name in [*order, "issues.json"]:
        load({name: files[name]}, "--tracker", REPOSITORY)
        if name == order[1]:
            assert [record(each).fixed_in for each in "789"] == [("2.4.3",), ("2.4.3",), ()]
    assert Release.objects.get(product__name="ledger", version="2.4.3").released == date(2024, 3, 5)
    assert known(client, LEASE, version="2.4.3")[0]["version_verdict"]["status"] == "fixed"


def test_a_changelog_says_what_it_did_and_spares_other_trackers(load, add_bug):
    other = add_bug(id="7", tracker="github.com/acme/other")
    load({"issues.json": ISSUES})
    assert load({"CHANGELOG.md": CHANGELOG}, "--tracker", "acme/ledger") == "Bugs: 2 updated. Releases: 1."
    assert load({"CHANGELOG.md": CHANGELOG}, "--tracker", "acme/ledger") == "Releases: 1."
    assert record_for(other, Operator()).fixed_in == ()


def test_a_version_that_a_person_took_off_stays_off(load, add_user):
    load({"CHANGELOG.md": CHANGELOG, "issues.json": ISSUES}, "--tracker", REPOSITORY)
    change_bug(Bug.objects.get(external_id="7"), add_user("editor"), lambda bug: bug.but(fixed_in=()))
    load({"CHANGELOG.md": CHANGELOG, "issues.json": ISSUES}, "--tracker", REPOSITORY)
    assert record("7").fixed_in == ()


def test_a_changelog_reaches_the_bug_that_another_was_merged_into(load):
    load({"issues.json": ISSUES})
    merge(Bug.objects.get(external_id="9"), Bug.objects.get(external_id="7"), Author("import"))
    load({"CHANGELOG.md": CHANGELOG}, "--tracker", REPOSITORY)
    assert record("9").fixed_in == ("2.4.3",)


def test_an_export_keeps_what_the_notes_say_of_absent_bugs(load):
    load({"CHANGELOG.md": CHANGELOG}, "--tracker", REPOSITORY)
    call_command("export_bugs", stdout=(exported := StringIO()))
    Product.objects.all().delete()
    load({"base.jsonl": exported.getvalue()})
    load({"issues.json": ISSUES})
    assert record("7").fixed_in == ("2.4.3",)


def edge(release, more=""):
    return (
        f"to: {release}\nfrom: 4[.]9[.].*\nname: LeaseLoss\nurl: https://issues.example.com/browse/LED-7\n"
        f"message: |-\n  Nodes lose their lease.\n{more}matchingRules:\n- type: PromQL\n  promql:\n    promql: up\n"
    )


def test_blocked_edges_add_up_to_one_risk_in_any_order(load):
    load({"c.yaml": edge("4.10.2", "fixedIn: 4.10.3\n")})
    load(
        {"a.yaml": edge("4.10.0+amd64"), "b.yaml": edge("4.10.1"), "old.yaml": "to: 4.1.1\nfrom: .*\n# Bad."}
    )
    risk = record("LeaseLoss")
    assert (sorted(risk.affects), risk.fixed_in) == (["4.10.0", "4.10.1", "4.10.2"], ("4.10.3",))
    assert (risk.product, risk.body) == ("OpenShift Container Platform", "Nodes lose their lease.")
    assert "```\nup\n```" in risk.environment
    assert (record("blocked-4.1.1").affects, record("blocked-4.1.1").body) == (("4.1.1",), "Bad.")


RULES = r"""apiVersion: v1
kind: ConfigMap
data:
  regexes: |
    - name: DiskQuota
      searchRegexStrings:
      - "Quota \'DISKS\' exceeded"
      - "no disks left"
      installFailingMessage: The disk quota is used up. Ask for more.
    - name: AnyQuota
      searchRegexStrings:
      - "Quota '[A-Z_]*' exceeded"
      installFailingMessage: Some quota is used up
"""


def test_install_rules_are_signatures_in_their_order(load, client):
    assert load({"rules.yaml": RULES}) == "Bugs: 2 created."
    assert [each.precedence for name in ("DiskQuota", "AnyQuota") for each in record(name).symptoms] == [
        1,
        1,
        2,
    ]
    for log, rule in (("error: quota 'CPUS' exceeded", "AnyQuota"), ("error: No Disks Left", "DiskQuota")):
        assert [each["bug"]["external_id"] for each in known(client, log)] == [rule]


def test_of_two_install_rules_that_match_the_first_wins_and_a_new_order_is_followed(load, client):
    def winners():
        return [each["bug"]["external_id"] for each in known(client, "error: Quota 'DISKS' exceeded")]

    load({"rules.yaml": RULES})
    assert winners() == ["DiskQuota"]
    head, disks, any_quota = RULES.split("    - name:")
    load({"rules.yaml": "    - name:".join([head, any_quota, disks])})
    assert winners() == ["AnyQuota"]
