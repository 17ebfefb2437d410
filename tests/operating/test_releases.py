"""The bases of earlier releases open, on either database, with all that they held."""

import gzip
import json

import pytest
from django.conf import global_settings
from django.core.management import CommandError

from kb import __version__
from kb.models import Bug, Change, User
from kb.models.runs import Run, Sighting
from kb.models.watches import Notice
from tests.operating import integrity
from tests.operating.make_release import ERROR, LOOK_ALIKE, PASSWORD, RELEASES

VERSIONS = sorted(path.name.removesuffix(".sqlite3.gz") for path in RELEASES.glob("*.sqlite3.gz"))
pytestmark = pytest.mark.django_db(transaction=True)


def holds(new, old):
    """A later release may export more fields."""
    if isinstance(old, dict):
        return all(holds(new.get(name), value) for name, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def check_what_0_2_0_added(client, qa):
    client.force_login(qa)
    assert [system.description for system in qa.systems.all()] == ["Widget 2.4.1"]
    assert qa.watches.filter(stopped=False).count() == 2
    assert Notice.objects.visible_to(qa).filter(event="workaround").count() == 2
    match = client.post("/api/v1/match", {"text": LOOK_ALIKE}, "application/json").json()["matches"][0]
    assert match["dismissed"]
    record = client.get(f"/api/v1/bugs/{match['bug']['id']}").json()
    assert [remedy["text"] for remedy in record["suggested_remedies"]] == ["Set the clock."]
    assert record["suggested_fixed_in"] == ["2.3.9"]


def test_this_release_has_its_base():
    assert {"0.1.0", __version__} <= set(VERSIONS)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_release_opens(version, tmp_path, command, client, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    base = tmp_path / "kb.sqlite3"
    base.write_bytes(gzip.decompress((RELEASES / f"{version}.sqlite3.gz").read_bytes()))
    stored = base.read_bytes()
    command("restore", base)
    assert base.read_bytes() == stored

    with gzip.open(RELEASES / f"{version}.jsonl.gz") as exported:
        assert holds([*map(json.loads, command("export_bugs").splitlines())], [*map(json.loads, exported)])
    qa = User.objects.get(username="qa-1", tokens__name="nightly CI")
    assert qa.check_password(PASSWORD)
    assert Change.objects.get(user=qa, field="workaround").new == "Restart the ledger."
    assert (Run.objects.count(), Sighting.objects.count()) == (2, 1)
    assert client.post("/api/v1/match", {"text": ERROR}, "application/json").json()["verdict"] == "known"
    if version != "0.1.0":
        check_what_0_2_0_added(client, qa)
    assert list(integrity.faults()) == []
    with pytest.raises(CommandError, match="not empty"):
        command("restore", base)
    assert Bug.objects.count() == 6
