import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.versions.in_logs import read_platform, read_versions
from kb.versions.names import PLATFORMS, PRODUCTS, all_names

OCP, PROVIDER = "OpenShift Container Platform", "Acme Terraform provider"
NAMES = {name: all_names((name,), PRODUCTS) for name in (OCP, PROVIDER, "ZOOKEEPER", "HIVE", "C++ (lib)")}
PLATFORM_NAMES = {row[0]: all_names(row, ()) for row in PLATFORMS}
NIGHTLY = "4.11.0-0.nightly-2022-04-24-085400"


@pytest.mark.parametrize(
    ("log", "product", "version"),
    [
        ("$ openshift-install version\n4.9.x\nPlatform: AWS", OCP, "4.9.x"),
        ("./openshift-install 4.10.5\nbuilt from commit abc", OCP, "4.10.5"),
        ('level=debug msg="OpenShift Installer v4.10.5"', OCP, "4.10.5"),
        ("Terraform v1.0.11\nAPI v1.23.0+2135ac2 up\nCluster version is 4.10.3.", OCP, "4.10.3"),
        (f"tar xf openshift-install-linux-{NIGHTLY}.tar.gz", OCP, NIGHTLY),
        (f"Client Version: {NIGHTLY}", OCP, NIGHTLY),
        ("image example.org/ocp-release:4.12.3-x86_64", OCP, "4.12.3-x86_64"),
        ("OCP 4.11 cluster\nOCP_VERSION=4.11.3", OCP, "4.11.3"),
        ('{"msg": "{\\"openshiftVersion\\": \\"4.14.0-rc.2\\"}"}', OCP, "4.14.0-rc.2"),
        ("Client environment:zookeeper.version=3.4.6-1569965, built on", "ZOOKEEPER", "3.4.6-1569965"),
        ("at a.B.c(B.java:1) ~[zookeeper-3.4.6.jar:3.4.6]", "ZOOKEEPER", "3.4.6"),
        ("Connected to: Apache Hive (version 2.1.0)", "HIVE", "2.1.0"),
        ("Hive 2.1.0 needs Hive 1.2 or later", "HIVE", "2.1.0"),
        ("C++ (lib) 1.2.3", "C++ (lib)", "1.2.3"),
        ("Terraform v1.9.3\n+ provider registry.terraform.io/acme/acme v0.37.0", PROVIDER, "0.37.0"),
        ('source  = "acme/acme"\n  version = "0.37.0"', PROVIDER, "0.37.0"),
        ("provider.terraform-provider-acme_v0.37.0: failed", PROVIDER, "0.37.0"),
    ],
)
def test_reads_a_version_that_follows_its_product(log, product, version):
    assert read_versions(log, NAMES) == {product: [version]}


@pytest.mark.parametrize(
    "log",
    [
        "Terraform v1.7.5\nVersion: 4.9\nKubernetes Version: v1.23.0",
        "openshift-sdn 4.3.1 and hive-storage-api-2.4.0.jar and spark-hive_2.11-2.4.0.jar and beehive 1.0",
        "See https://docs.openshift.com/container-platform/4.11/welcome",
        "This requires OpenShift 4.12. Fixed in Hive 2.3.0. Please upgrade to OpenShift 4.13.1.",
        "ZooKeeper 3.5+ is needed; ZooKeeper 3.9.1 is available",
        'source = "acme/acme"\n version = "~> 0.37"',
        "connecting to zookeeper 10.0.12.7:2181, then hive@192.168.1.1",
        "zookeeper: 0.25s, hive 12.5%, hive 1.5 GB",
        "It worked fine with Hive 0.9, until we upgraded from Hive 0.10. See HIVE-9336.1.patch",
        "loaded hive\n2.1 rows",
        "set initial cluster version 3.5.0",
    ],
)
def test_takes_no_other_number_for_a_version(log):
    assert read_versions(log, NAMES) == {}


def test_several_versions_are_all_kept():
    log = "Cluster version is 4.10.3\nCluster version is 4.11.0\nCluster version is 4.10.3"
    assert read_versions(log, NAMES) == {OCP: ["4.10.3", "4.11.0"]}


def test_an_openshift_build_is_not_another_products_version():
    assert read_versions(NIGHTLY, {"HIVE": NAMES["HIVE"]}) == {}


@pytest.mark.parametrize(
    ("log", "platform"),
    [
        ("Platform: AWS -- OSD", "AWS"),
        ("platform:\n  ovirt:\n    api_vip: 10.0.0.1", "oVirt"),
        ("platform=RHV", "oVirt"),
        ('{"platformType":"BareMetal"}', "Bare metal"),
        ("kubelet --cloud-provider=azure", "Azure"),
        ("Platform: Azure Stack Hub", "Azure Stack"),
        ("Platform: AWS\nPlatform: GCP", ""),
        ("Platform: awsome", ""),
        ("downloaded the aws client", ""),
    ],
)
def test_reads_a_stated_platform(log, platform):
    assert read_platform(log, PLATFORM_NAMES) == platform


@given(st.lists(st.sampled_from(["hive", " ", "version", "1.2", ".", "\n", "é", "\ud800", ":", "ocp", "-"])))
def test_what_is_read_stands_in_the_log(parts):
    log = "".join(parts)
    assert all(version in log for versions in read_versions(log, NAMES).values() for version in versions)
