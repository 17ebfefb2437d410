from django.urls import path

from kb.linked_pages import UPGRADE_ROUTE
from kb.views.browsing import downloads, errata_and_fixes, feeds, lists, releases, upgrades

urlpatterns = [
    path("bugs/", lists.browse, name="browse"),
    path("bugs.atom", feeds.feed, name="browse_atom"),
    path("bugs.csv", downloads.spreadsheet, name="browse_csv"),
    path("bugs.md", downloads.release_notes, name="browse_markdown"),
    path("errata/<int:pk>/", errata_and_fixes.erratum, name="erratum"),
    path("fixes/<int:pk>/", errata_and_fixes.fix, name="fix"),
    path("heat-map/", releases.heat_map_page, name="heat_map"),
    path("releases/", releases.release, name="release"),
    path(UPGRADE_ROUTE, upgrades.upgrade, name="upgrade"),
]
