"""A look-up loads only what it needs, and what it leaves out still works."""

import os
import subprocess
import sys

import pytest
from django.contrib.staticfiles import finders
from django.test.utils import override_script_prefix
from django.urls import reverse
from django.utils.module_loading import import_string

from kb import linked_pages
from kb.apps import RECEIVERS

ERROR = "Error: Provider produced inconsistent result after apply\nRoot resource was present, but now absent."


def test_match_loads_neither_the_site_nor_the_writer(tmp_path):
    own = {"KB_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "kb.settings"}
    run = {"env": os.environ | own, "text": True, "capture_output": True}
    subprocess.run([sys.executable, "manage.py", "load_starter"], check=True, **run)
    command = [sys.executable, "-X", "importtime", "manage.py", "match", "--format=json", "--version=4.10.3"]
    ended = subprocess.run(command, input=ERROR, **run)
    assert '"/bugs/' in ended.stdout
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "kb.search.matcher" in loaded
    assert not loaded & {"kb.api", "kb.views", "kb.admin.bugs", "kb.writing", "ninja", "requests"}


@pytest.mark.parametrize("prefix", ["/", "/kb/"])
def test_linked_pages_are_where_the_urlconf_has_them(prefix):
    query = {"product": "A & B", "version": "1.0+b2"}
    with override_script_prefix(prefix):
        assert linked_pages.bug_path(7) == reverse("bug", args=[7])
        assert linked_pages.run_path(7) == reverse("run", args=[7])
        assert linked_pages.upgrade_path(query) == reverse("upgrade", query=query)


@pytest.mark.parametrize("path", [path for paths in RECEIVERS.values() for path in paths])
def test_each_receiver_exists(path):
    assert callable(import_string(path))


def test_the_api_documentation_needs_no_other_site(db, client):
    page = client.get("/api/v1/docs").text
    assert 'src="/static/ninja/swagger-ui-bundle.js"' in page
    assert "https://" not in page
    assert finders.find("ninja/swagger-ui-bundle.js")
