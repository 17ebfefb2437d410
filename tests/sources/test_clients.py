import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.sources.bugzilla.search import BugzillaSearch
from kb.sources.github.client import api_address
from tests.sources.reading import one


@pytest.mark.parametrize(
    ("repository", "api"),
    [
        ("https://github.com/acme/widget", "https://api.github.com"),
        ("https://Acme.ghe.com/acme/widget", "https://api.acme.ghe.com"),
        ("https://git.example.com/acme/widget", "https://git.example.com/api/v3"),
    ],
)
def test_where_github_has_its_api(repository, api):
    assert api_address(repository) == api


@pytest.mark.parametrize(
    ("repository", "text", "is_fix"),
    [
        ("acme/widget", "Fixes #1", True),
        ("acme/widget", "Fixes #12", False),
        ("acme/widget", "Fixes other/repo#1", False),
        ("acme/widget", "Closes https://github.com/other/repo/issues/1, see #1", False),
        ("other/repo", "Fixes #1, see acme/widget#1", False),
        ("other/repo", "Fixes #7 and fixes: Acme/Widget#1", True),
        ("other/repo", "Resolves https://github.com/acme/widget/issues/1", True),
    ],
)
def test_pull_request_must_close_this_repositorys_issue(repository, text, is_fix):
    pull = {
        "body": text,
        "html_url": f"https://github.com/{repository}/pull/5",
        "pull_request": {"merged_at": "2024"},
    }
    issue = {"number": 1, "title": "Stalls", "html_url": "https://github.com/acme/widget/issues/1"}
    assert bool(one(issue | {"timeline": [{"source": {"issue": pull}}]}).fixes) == is_fix


@given(st.dictionaries(st.integers(1, 30), st.sampled_from(["OP", "CP", "noop", "product", "component"])))
def test_custom_search_becomes_one_group_without_gaps(rows):
    parameters = BugzillaSearch(
        "j_top=OR&" + "&".join(f"f{n}={field}" for n, field in rows.items())
    ).parameters
    count = sum(bool(re.fullmatch(r"f\d+", name)) for name in parameters)
    fields = [parameters[f"f{number}"][0] for number in range(1, count + 1)]
    depths = [fields[:end].count("OP") - fields[:end].count("CP") for end in range(1, count + 1)]
    assert all(depths[:-1])
    assert not any(depths[-1:])
    assert "j_top" not in parameters
    assert [each for each in fields if each[0].islower()] == [
        field for _, field in sorted(rows.items()) if field in ("product", "component")
    ]
