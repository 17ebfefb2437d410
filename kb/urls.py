from django.contrib import admin
from django.urls import include, path

from kb.api import api
from kb.linked_pages import BUG_ROUTE
from kb.views import search
from kb.views.bug import bug_page
from kb.views.home import home
from kb.views.mcp import mcp

# Here rather than at the start of every process, since commands need no admin.
admin.autodiscover()

urlpatterns = [
    path("", home, name="home"),
    path("search/", search.from_header, name="search"),
    path("search/suggestions/", search.suggestions, name="suggestions"),
    path("api/v1/", api.urls),
    path("mcp", mcp, name="mcp"),
    path(BUG_ROUTE, bug_page, name="bug"),
    path("", include("kb.views.accounts.urls")),
    path("", include("kb.views.browsing.urls")),
    path("", include("kb.views.editing.urls")),
    path("", include("kb.views.importing.urls")),
    path("", include("kb.views.notifications.urls")),
    path("", include("kb.views.runs.urls")),
    path("", include("kb.views.verification.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "kb.views.error_replies.bad_request"
handler403 = "kb.views.error_replies.forbidden"
handler404 = "kb.views.error_replies.not_found"
handler500 = "kb.views.error_replies.server_error"
