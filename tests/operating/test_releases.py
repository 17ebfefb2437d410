"""The bases of earlier releases open, on either database, with all that they held."""

import gzip
import json

import pytest
from django.conf import global_settings
from django.core.management import CommandError

from kb.models import Bug, Change, User
from kb.models.runs import Run, Sighting
from tests.operating import integrity
from tests.operating.make_release import ERROR, PASSWORD, RELEASES

VERSIONS = sorted(path.name.removesuffix(".sqlite3.gz") for path in RELEASES.glob("*.sqlite3.gz"))
pytestmark = pytest.mark.django_db(transaction=True)


def holds(new, old):
    """A later release may export more fields."""
    if isinstance(old, dict):
        return all(holds(new.get(name), value) for name, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_there_is_a_release():
    assert VERSIONS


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
    assert (qa := User.objects.get(username="qa-1", tokens__name="nightly CI")).check_password(PASSWORD)
    assert Change.objects.get(user=qa, field="workaround").new == "Restart the ledger."
    assert (Run.objects.count(), Sighting.objects.count()) == (2, 1)
    assert client.post("/api/v1/match", {"text": ERROR}, "application/json").json()["verdict"] == "known"
    assert list(integrity.faults()) == []
    with pytest.raises(CommandError, match="not empty"):
        command("restore", base)
    assert Bug.objects.count() == 6
