"""The site's sections, their tabs, and which of them is open."""

from collections.abc import Container
from typing import NamedTuple
from urllib.parse import urlencode

from django import template
from django.urls import reverse

register = template.Library()


class Tab(NamedTuple):
    """A tab of a section. `page` is the URL name that it leads to, and it is also open on those `within`."""

    label: str
    page: str
    within: tuple[str, ...] = ()
    permission: str = ""


class Link(NamedTuple):
    label: str
    url: str
    is_open: bool


class Navigation(NamedTuple):
    sections: list[Link]
    tabs: list[Link]  # Those of the open section.
    in_account: bool


_ADMINISTRATOR = "kb.administer"
_SECTIONS = {
    "Match": [Tab("Match", "home", ("shared_result",))],
    "Browse": [
        Tab("Bugs", "browse"),
        Tab("Heat map", "heat_map"),
        Tab("Releases", "release"),
        Tab("Upgrade", "upgrade"),
    ],
    "Systems": [
        Tab("Your systems", "systems", ("system", "add_system", "edit_system")),
        Tab("News", "news", ("bulletin",)),
        Tab("E-mail", "mail_settings"),
    ],
    "CI": [
        Tab("This week", "ci_overview"),
        Tab("Inbox", "inbox", ("failure", "attach_failure")),
        Tab("Regressions", "regressions"),
        Tab("Runs", "runs", ("run",)),
    ],
    "QA": [
        Tab("Queue", "qa_queue"),
        Tab("Sign-off", "sign_off", ("erratum_sign_off",)),
        Tab("How many runs?", "confidence"),
    ],
    "Import": [
        Tab("Import once", "import", permission="kb.change_bug"),
        Tab("Trackers", "trackers", ("add_tracker", "tracker"), _ADMINISTRATOR),
    ],
}
_ACCOUNT = [
    Tab("Your account", "account", ("password_change",)),
    Tab("Shared results", "shared_results"),
    Tab("People", "people", ("person", "invite_again"), _ADMINISTRATOR),
    Tab("Webhooks", "webhooks", ("edit_webhook",), _ADMINISTRATOR),
    Tab("Purge a secret", "purge", permission=_ADMINISTRATOR),
]


@register.simple_tag
def navigation(page: str, permissions: Container[str], product: object) -> Navigation:
    """Returns the links for the page with this URL name.

    A chosen product is kept across the tabs of Browse.
    """

    def links(tabs: list[Tab], query: str = "") -> list[Link]:
        return [
            Link(tab.label, reverse(tab.page) + query, page in (tab.page, *tab.within))
            for tab in tabs
            if not tab.permission or tab.permission in permissions
        ]

    sections = {label: allowed for label, tabs in _SECTIONS.items() if (allowed := links(tabs))}
    main = [Link(label, tabs[0].url, _any_open(tabs)) for label, tabs in sections.items()]
    if product:
        sections["Browse"] = links(_SECTIONS["Browse"], f"?{urlencode({'product': product})}")
    account = links(_ACCOUNT)
    tabs = next(filter(_any_open, [*sections.values(), account]), [])
    return Navigation(main, tabs if len(tabs) > 1 else [], _any_open(account))


def _any_open(links: list[Link]) -> bool:
    return any(link.is_open for link in links)
