"""The other names by which well-known products and platforms go."""

import re
from collections.abc import Iterator
from functools import lru_cache

# In each row, the usual name comes first.
PLATFORMS = (
    ("Alibaba Cloud", "AlibabaCloud", "Alibaba", "AliCloud", "Aliyun"),
    ("AWS", "Amazon Web Services", "Amazon", "EC2"),
    ("Azure", "Microsoft Azure"),
    ("Azure Stack", "AzureStack", "Azure Stack Hub"),
    ("Bare metal", "BareMetal", "bare-metal"),
    ("GCP", "Google Cloud", "Google Cloud Platform", "GCE"),
    ("IBM Cloud", "IBMCloud"),
    ("Nutanix",),
    ("OpenStack", "RHOSP", "OSP", "Red Hat OpenStack Platform"),
    ("Oracle Cloud", "Oracle Cloud Infrastructure"),
    ("oVirt", "RHV", "RHEV", "Red Hat Virtualization"),
    ("PowerVS", "Power VS", "IBM Power Virtual Server"),
    ("vSphere", "VMware", "VMware vSphere"),
)
OPENSHIFT = (
    "OpenShift Container Platform",
    "Red Hat OpenShift Container Platform",
    "Red Hat OpenShift",
    "OpenShift",
    "OpenShift Bugs",
    "OCPBUGS",
    "OCP",
)
PRODUCTS = (OPENSHIFT,)
USUAL_PLATFORM_NAMES = {name.casefold(): row[0] for row in PLATFORMS for name in row}

# A bug that is recorded for one of these is recorded for every platform.
EVERY_PLATFORM = frozenset({"all", "all platforms", "any", "unspecified", "generic", "platform independent"})

_AFTER_NAME = re.compile(r"[ _:/@-]+(?:(?:version|release|build)[ :-]*)?(?=v?\d|[<>\[])", re.IGNORECASE)


@lru_cache(maxsize=4096)
def all_names(names: tuple[str, ...], well_known: tuple[tuple[str, ...], ...]) -> frozenset[str]:
    """These names and all that are known to mean the same, case-folded."""
    own = frozenset(name.casefold() for name in names)
    rows = (frozenset(map(str.casefold, row)) for row in well_known)
    return own.union(*(row for row in rows if row & own))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """One spelling to compare names by: "Metal-X", "metal x" and "MetalX" all give "metalx"."""
    return re.sub(r"[\s_-]+", "", name).casefold() or name


def split_name(version: str) -> Iterator[tuple[str, str]]:
    """Each way to part "Widget 2 1.2" or "widget-1.2" into a name and a version."""
    return ((version[: gap.start()], version[gap.end() :]) for gap in _AFTER_NAME.finditer(version))


def without_name(version: str, names: frozenset[str] | None) -> str:
    """Turns "Widget 1.2" or "widget-1.2" into 1.2. If `names` is None, any name is taken off."""
    ways = list(split_name(version))
    for name, rest in ways if names is None else reversed(ways):
        if names is None:
            is_own = not re.match(r"[vV]?\d|[<>\[(]", name) and "." in rest
        else:
            is_own = name_key(name) in map(name_key, names)
        if is_own:
            return rest
    return version
