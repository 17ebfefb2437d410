import pytest
from django.contrib.auth.models import AnonymousUser

from kb.answers.version_advice import VersionAdvice, assess
from kb.models import Bug
from kb.search.matches import Answer, Confidence, Match

pytestmark = pytest.mark.django_db


@pytest.fixture
def bug(add_bug):
    return add_bug(
        product="OpenShift Container Platform", affects=["4.9"], fixed_in=["4.11.0"], platforms=["oVirt"]
    )


def assessed(bug, log="It failed.", confidence=Confidence.KNOWN, **given):
    match = Match(bug, confidence, 1.0)
    assessment = assess(Answer(log.splitlines(), [match]), AnonymousUser(), **given)
    return assessment, assessment.of(match)


def test_no_version_means_no_verdict_and_next_to_no_work(bug, django_assert_max_num_queries):
    bug = Bug.objects.select_related("product").get()
    with django_assert_max_num_queries(2):
        assert assessed(bug)[1] == VersionAdvice()


@pytest.mark.parametrize(
    ("version", "confidence", "label", "is_regression", "advises_upgrade"),
    [
        ("4.9.17", "known", "affected", False, True),
        ("4.9.17", "similar", "affected", False, False),
        ("4.11.2", "known", "fixed", True, False),
        ("4.11.2", "similar", "fixed", False, False),
        ("4.12.0", "known", "probably fixed", False, False),
    ],
)
def test_what_a_match_means(bug, version, confidence, label, is_regression, advises_upgrade):
    assessment, finding = assessed(bug, confidence=confidence, version=version)
    assert finding.verdict.label == label
    assert finding.possible_regression == assessment.possible_regression == is_regression
    assert ("Upgrade to 4.11.0" in finding.advice) == advises_upgrade


def test_the_log_says_where_it_ran_and_a_person_can_correct_it(bug):
    log = "Terraform v1.0.11\nopenshift-install 4.9.17\nPlatform: RHV"
    assessment, finding = assessed(bug, log)
    setup = assessment.setup
    assert (setup.product, setup.version, setup.platform) == (bug.product.name, "4.9.17", "oVirt")
    assert (setup.read, finding.verdict.label) == ({"product", "version", "platform"}, "affected")
    assessment, finding = assessed(bug, log, version="4.11.0", product="ocp")
    assert (assessment.setup.read, finding.verdict.label) == ({"platform"}, "fixed")


def test_a_log_with_several_versions_gets_no_verdict(bug):
    assessment, finding = assessed(bug, "Cluster version is 4.10.3\nCluster version is 4.11.0")
    assert (assessment.setup.candidates, finding.verdict) == (("4.10.3", "4.11.0"), None)


@pytest.mark.parametrize("typed", ["metal x", "MetalX", " METAL_X "])
def test_a_product_is_known_however_it_is_typed(add_bug, typed):
    bug = add_bug(product="Metal-X", affects=["2.1.0"])
    assert assessed(bug, product=typed, version="2.1.0")[1].verdict.label == "affected"
    assert assessed(bug, "Metal-X 2.1.0 started", product=typed)[1].verdict.label == "affected"


def test_another_products_version_is_not_taken(bug, add_bug):
    add_bug(product="Terraform")
    assessment, finding = assessed(bug, "Terraform v4.11.2")
    assert (assessment.setup.version, finding.verdict) == ("", None)
    _, finding = assessed(bug, product="Terraform", version="4.11.2")
    assert (finding.verdict.label, finding.possible_regression) == ("unknown", False)


@pytest.mark.parametrize(
    ("given", "note"),
    [
        ({"platform": "rhv"}, ""),
        ({"platform": "AWS"}, "Recorded only for oVirt, not for AWS."),
        ({"log": "platform: azure"}, "Recorded only for oVirt, not for Azure."),
    ],
)
def test_a_bug_for_another_platform_says_so(bug, given, note):
    assert assessed(bug, **given)[1].platform_note == note
