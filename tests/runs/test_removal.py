from kb.models.runs import Excerpt, Run
from kb.runs import background, regressions
from kb.runs.overview import week_in_ci
from kb.runs.removal import remove_run
from kb.runs.sightings import statistics_of
from tests.pages import form_in
from tests.runs.ci import ANYONE, BUSY, STALLED, report, waiting


def test_a_removed_run_leaves_every_figure_as_it_was(bug, client_of):
    report(BUSY, build="1.2.1")
    report(build="1.2.1")
    before = statistics_of(bug, ANYONE, 7), week_in_ci(ANYONE)
    mistake, editor = report(BUSY, STALLED, build="1.2.6", platform="AWS"), client_of("editor")

    question = form_in(editor.get(mistake.get_absolute_url()), "Remove this run").send(editor)
    assert regressions.open_regressions_for(ANYONE).exists()
    form_in(question, "Remove").send(editor)
    background.catch_up()
    assert (statistics_of(bug, ANYONE, 7), week_in_ci(ANYONE)) == before
    assert not regressions.open_regressions_for(ANYONE).exists()
    assert [each.text for each in Excerpt.objects.exclude(text="")] == [BUSY]


def test_removing_twice_counts_once_and_the_run_can_be_reported_again(db):
    report()
    mistake = report(STALLED, url="https://ci.example.org/again")
    for _ in range(2):
        remove_run(mistake)
    assert week_in_ci(ANYONE).runs == 1
    report(STALLED, url="https://ci.example.org/again")
    assert (week_in_ci(ANYONE).runs, waiting()) == (2, [(STALLED, 1)])


def test_the_api_removes_a_run_for_an_editor(client_of):
    address = f"/api/v1/runs/{report().pk}"
    clients = [client_of(role, token=True) for role in ("reader", "editor", "editor")]
    assert [each.delete(address).status_code for each in clients] == [403, 204, 404]
    assert not Run.objects.exists()
