"""Finds where a bug was seen: platforms, the product's versions, and other programs' versions."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb.records import Record
from kb.sources.mining.builds import VERSION, dated_builds, versions_in
from kb.sources.mining.posts import Post
from kb.versions import branch_of
from kb.versions.names import USUAL_PLATFORM_NAMES

_PLATFORM = re.compile(
    # A tag may run words together, as in "[OCPonRHV]".
    r"(?:(?<![\w./-])|(?<=[A-Z]on))"
    rf"(?i:{'|'.join(sorted(USUAL_PLATFORM_NAMES, key=len, reverse=True))})(?![\w/]|[.-]\w)"
)
_PLATFORM_LINE = re.compile(r"(?im)^[#* -]*+(?:cloud )?(?:platform|provider)s?[* ]*(?::|$)\s*(.{1,200})")
_EXCLUDES = re.compile(r"(?i)\b(?:not|non|except|but|works|unlike)\b.*")
_VERSION_LABEL = re.compile(
    r"(?im)^[#*$ -]*+(?P<program>[\w./-]++ )?version"
    r"(?:-release number[^:\n]*|\(s\)|s| affected| used| or git rev)?"
    r"[* ]*(?::|$| (?=v?\d))[*`\s]*(?:\$.*\s+)?(?P<rest>.{1,200})"
)
_PINNED_PROVIDER = re.compile(
    r'source\s*=\s*"(?P<source>[\w-]+/(?P<name>[\w-]+))"\s+version\s*=\s*"=? ?(\d[\w.-]*)"'
)
_OTHER_PROGRAM = re.compile(
    rf"\b([A-Z][A-Za-z]+)(?: version)?(?: (?:is|to|latest))* [\"\u201c`]?(?=v?\d+\.\d+\.\d){VERSION.pattern}"
)


class Pin(NamedTuple):
    product: str
    version: str


def find_platforms(record: Record) -> list[str]:
    """The platforms in the title and a "Platform:" line. Prose is not read: it also names unaffected ones."""
    statements = (_EXCLUDES.sub("", text) for text in (record.title, *_PLATFORM_LINE.findall(record.body)))
    return [USUAL_PLATFORM_NAMES[name.casefold()] for text in statements for name in _PLATFORM.findall(text)]


def find_affected(record: Record) -> Iterator[str]:
    """The product's versions that the description names.

    If the tracker gives branches, only those on them.
    """
    branches = {branch_of(version) for version in record.affects} - {""}
    labelled = list(_labelled_versions(record))
    builds = dated_builds(Post(record.body).prose) if branches and not labelled else []
    # If two builds are named, one may be the last that worked, so neither counts.
    for version in labelled or (builds if len(builds) == 1 else []):
        adds_detail = version.removesuffix(".x").removesuffix(".z") not in branches
        if not branches or (branch_of(version) in branches and adds_detail):
            yield version


def _labelled_versions(record: Record) -> Iterator[str]:
    own_words = {"affected", "product", *re.findall(r"[a-z]{3,}", record.product.lower())}

    def is_product(name: str) -> bool:
        words = set(re.findall(r"[a-z]{2,}", VERSION.split(name)[0].lower())) - {"version"}
        return not words or bool(words & own_words)

    for label in _VERSION_LABEL.finditer(record.body):
        if is_product(label["program"] or "") and is_product(label["rest"]):
            yield from versions_in(label["rest"])[:1]


def find_pin(posts: Iterable[Post], symptoms: str) -> Pin | None:
    """The version of a Terraform provider that the errors name. Then the provider is the product."""
    pins = (pin for post in posts for pin in _PINNED_PROVIDER.finditer(post.text))
    blamed = (Pin(f"terraform-provider-{pin['name']}", pin[3]) for pin in pins if pin["source"] in symptoms)
    return next(blamed, None)


def find_environment(posts: Iterable[Post], symptoms: str) -> str:
    """The versions that people give for programs that the errors name."""
    named = (found for post in posts for found in _OTHER_PROGRAM.findall(post.prose))
    lowered = symptoms.lower()
    return ", ".join(dict.fromkeys(f"{name} {version}" for name, version in named if name.lower() in lowered))
