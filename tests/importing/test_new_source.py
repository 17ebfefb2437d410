from pathlib import Path

from kb.models import Bug
from kb.sources.kinds import all_kinds


def test_the_manuals_example_of_a_new_source_works(load, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text()
    declaration = {}
    exec(manual.partition("```python\n")[2].partition("```")[0], declaration)
    monkeypatch.setitem(all_kinds(), "helpdesk", declaration["KIND"])
    replies = [{"number": 1, "text": "Workaround: restart the ledger"}]
    ticket = {"ticket_number": 7, "subject": "Stalls", "text": "", "is_private": False, "replies": replies}
    assert load(ticket).out == "Bugs: 1 created.\n"
    assert "restart the ledger" in Bug.objects.get(tracker="helpdesk").workaround.lower()
    assert load(ticket, "--tracker", "help.example.com").out == "Bugs: 1 unchanged.\n"
