"""An error that is not known alone does not become known by standing beside a known one."""

import pytest

from kb.models.visibility import Operator
from kb.search.base import Base
from kb.search.decide.comparisons import Comparison
from kb.search.decide.look_alikes import LookAlikes
from kb.search.decide.vetoes import Veto
from kb.search.lookup import match_errors
from kb.search.matcher import Matcher
from kb.search.paste import Paste
from kb.search.rank.pairings import PasteSearch
from tests.logs.logs import ROUTINE

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:{}"
PLUGIN = 'Error: Failed to load plugin "{}" declared in config'
LOGGED = (
    "2024-05-06 07:00:01 ERROR [main] com.shop.Orders - Failed to process the order from the nightly queue"
)
NO_BASKET = "java.lang.NullPointerException: basket is null\n\tat shop.Basket.total(Basket.java:12)"
NO_POOL = "java.sql.SQLException: pool exhausted\n\tat db.Pool.take(Pool.java:12)"


def unexplained(*parts):
    return match_errors("\n".join(parts), Operator()).unexplained


@pytest.mark.parametrize(
    ("template", "recorded", "other"),
    [
        (REFUSED, 27017, 3000),
        ("error: dial tcp 10.0.0.1:{}: i/o timeout", 5432, 6379),
        ("Error: listen EADDRINUSE: address already in use :::{}", 9464, 5432),
        (PLUGIN, "sass", "tailwind"),
        ('npm ERR! could not load plugin "{}"', "sass", "tailwind"),
        ("fatal: unable to access https://{}.git", "github.com/acme/shop", "git.example.org/other/thing"),
        ("Error: Cannot find module '{}/lib/index'", "@acme/ui", "@other/core"),
        ("java.lang.ClassNotFoundException: {}.jdbc.Driver", "com.mysql", "org.mariadb"),
    ],
)
def test_a_look_alike_is_unexplained_beside_the_known_error(add_bug, template, recorded, other):
    error, look_alike = template.format(recorded), template.format(other)
    add_bug(body=error)
    assert (unexplained(error), unexplained(look_alike)) == (0, 1)
    assert unexplained(error, look_alike) == unexplained(look_alike, error) == 1
    assert unexplained(ROUTINE, error, ROUTINE, look_alike, ROUTINE) == 1


def test_a_look_alike_on_the_known_errors_line_is_unexplained(add_bug):
    add_bug(body=PLUGIN.format("sass"))
    assert unexplained(f"{PLUGIN.format('sass')}; {PLUGIN.format('tailwind')}") == 1


def test_a_summary_with_another_port_is_no_summary(add_bug):
    error = "MongoNetworkError: first attempt: socket connect ECONNREFUSED localhost:27017"
    add_bug(body=error)
    assert unexplained(error, "Error: socket connect ECONNREFUSED localhost:3000") == 1


def test_ports_that_name_no_service_are_one_failure(ask):
    (failure,) = ask("\n".join(map(REFUSED.format, (41234, 50112, 3000)))).failures
    assert failure.repeats == 3


def test_look_alikes_that_the_report_quotes_too_are_known(add_bug):
    both = PLUGIN.format("sass"), PLUGIN.format("tailwind")
    add_bug(body="\n".join(both))
    assert unexplained(*both) == 0


def test_any_number_of_look_alikes_that_are_known_alone_stay_known(add_bug):
    error = 'Error: snapshot of "{}" was abandoned since the quorum journal rolled over during compaction'
    add_bug(title="The quorum journal rolls over during compaction", body=error.format("orders"))
    names = [f"shard{a}{b}" for a in "ghijklmnopqr" for b in "ghijklmnopqr"]
    assert unexplained(error.format(names[0])) == unexplained(*map(error.format, ["orders", *names])) == 0


def test_a_repeat_without_the_number_that_a_signature_requires_is_unexplained(add_bug):
    error = "error: migration {} failed to apply"
    add_bug(symptoms=[{"text": error.format("0042"), "required": ["migration 0042"]}])
    assert unexplained(error.format("0042"), error.format("0042")) == 0
    assert unexplained(error.format("0042"), error.format("0057")) == 1


@pytest.mark.parametrize("in_report", ["\n", "\n\n"])
@pytest.mark.parametrize("in_paste", ["\n", "\n\n", "\n2024-05-06 07:00:02 ERROR "])
def test_a_loggers_line_is_known_only_above_the_bugs_own_exception(add_bug, known, in_report, in_paste):
    add_bug(
        id="orders",
        title="Failed to process the order from the nightly queue",
        body=LOGGED + in_report + NO_BASKET,
    )
    assert known(LOGGED + in_paste + NO_BASKET) == ["orders"]
    assert known(LOGGED + in_paste + NO_POOL) == []


def test_a_report_with_only_a_loggers_line_is_known_above_any_exception(add_bug, known):
    add_bug(id="orders", body=LOGGED)
    assert known(f"{LOGGED}\n\n{NO_POOL}") == ["orders"]


ADVICE = "This is a bug in the provider, which should be reported in the provider's own\nissue tracker."
REPLANNED = """When expanding the plan for acme_queue.{} to include new values
learned so far during apply, provider "example.org/acme/acme"
produced an invalid new value for .retention_digest: was
cty.StringVal("a"), but now cty.StringVal("b")."""
VANISHED = """Error: Provider produced inconsistent result after apply
When applying changes to acme_gateway.main, provider
"example.org/acme/acme" produced an unexpected new value for was
present, but now absent."""
PLAN_HEAD = "Error: Provider produced inconsistent final plan"


def with_stretch(monkeypatch, first, last):
    """As in a large base, where other bugs suggest the stretch, and crowd this one out for the look-alike."""
    parts_like = PasteSearch._parts_like

    def unless_crowded_out(search, passage):
        is_look_alike = passage.is_failure and "after apply" in passage.failure.headline
        return () if is_look_alike else parts_like(search, passage)

    monkeypatch.setattr(PasteSearch, "_parts_like", unless_crowded_out)
    monkeypatch.setattr(
        PasteSearch, "_stretches", lambda search: [search.paste.stretch(search.paste.logs[0], first, last)]
    )


def test_a_stretch_does_not_carry_a_bug_into_the_look_alike_below_its_error(add_bug, monkeypatch):
    add_bug(body=f"{PLAN_HEAD}\n\n{REPLANNED.format('jobs')}\n\n{ADVICE}")
    with_stretch(monkeypatch, 1, 7)
    monkeypatch.setattr(Comparison, "probability", 0.9)
    assert unexplained(PLAN_HEAD, "", REPLANNED.format("mail"), VANISHED, "", ADVICE) == 1


def test_a_stretch_does_not_carry_a_bug_into_the_error_whose_advice_it_takes_in(add_bug, monkeypatch):
    add_bug(body=f"{PLAN_HEAD}\n\n{REPLANNED.format('jobs')}\n\n{ADVICE}")
    with_stretch(monkeypatch, 6, 13)
    assert unexplained(VANISHED, "", ADVICE, PLAN_HEAD, "", REPLANNED.format("mail")) == 1


@pytest.mark.parametrize(("site", "veto"), [("Basket.total", None), ("Login.check", Veto.OUTDONE)])
def test_only_an_error_with_another_crash_site_must_also_be_known_alone(add_bug, monkeypatch, site, veto):
    error = "java.lang.IllegalStateException: the ledger shard was sealed twice\n\tat shop.{}(Shop.java:12)"
    add_bug(body=error.format("Basket.total"))
    matcher = Matcher(Base(Operator()))
    search, (comparison,) = matcher.compare(Paste([matcher.read([error.format(site)])]))
    comparison.veto = None
    monkeypatch.setattr(Comparison, "probability", 0.9)
    LookAlikes(lambda alone: [], search.report_words).veto_unless_known_alone([comparison])
    assert comparison.veto == veto


def test_two_halves_of_one_symptom_are_no_look_alikes_of_each_other(add_bug, monkeypatch):
    error = (
        "Error: the ledger shard was sealed twice while compacting its journal\n"
        "Error: pantry lease expired before any controller renewed it in {}"
    )
    add_bug(symptoms=[{"text": error.format("time")}])
    matcher = Matcher(Base(Operator()))
    search, comparisons = matcher.compare(Paste([matcher.read([error.format("that zone")])]))
    halves = [each for each in comparisons if not each.pairing.passage.is_stretch]
    for half in halves:
        half.veto = None
    monkeypatch.setattr(Comparison, "probability", 0.9)
    LookAlikes(lambda alone: [], search.report_words).veto_unless_known_alone(halves)
    assert [half.veto for half in halves] == [None, None]


LISTS_OF_CAUSES = [
    "Error: failed to load the pantry's settings\n\nCaused by:\n    0: {}\n    1: {}",
    "Error: failed to load the pantry's settings\nCaused by:\n    0: {}\n    1: {}\n\nStack backtrace:\n"
    "   0: pantry::settings::load\n   1: pantry::start::run\n   2: main",
    "Error:\n   0: failed to load the pantry's settings\n   1: {}\n   2: {}\n\nLocation:\n   src/main.rs:9",
    "Error: failed to load the pantry's settings\n\nCaused by these errors (recent errors listed first):\n"
    "  1: {}\n  2: {}",
    "Error: failed to load the pantry's settings\n\nCaused by:\n    0: {}\n       in two lines\n    1: {}",
    "Error:   × failed to load the pantry's settings\n  ├─▶ {}\n  ╰─▶ {}",
    "  × Failed to load the pantry's settings\n  ├─▶ {}\n  ╰─▶ {}",
]


@pytest.mark.parametrize("chain", LISTS_OF_CAUSES)
@pytest.mark.parametrize(
    "causes",
    [
        ("failed to open the file", "Permission denied (os error 13)"),
        ("failed to parse the file", "stream did not contain valid UTF-8"),
    ],
)
def test_a_list_of_other_causes_is_another_error(add_bug, chain, causes):
    recorded = chain.format("failed to parse the file", "duplicate key listener in table server")
    add_bug(body=recorded)
    other = chain.format(*causes)
    assert [unexplained(recorded), unexplained(other), unexplained(recorded, other)] == [0, 1, 1]
