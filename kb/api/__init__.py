"""The JSON API under /api/v1/. Each subject has a module with a `router`, which is added here.

The routes call the same functions as the pages. `auth` says who may call one, `parsing` limits JSON bodies,
`refusals` turns exceptions into replies, and `problems` declares those replies. The docstrings of routes and
schemas are published at /api/v1/docs.
"""

from django.conf import settings
from ninja import NinjaAPI, Swagger

from kb.api import accounts, browsing, bugs, editing, matching, runs, sightings, verification, watches
from kb.api.parsing import limit_json_bodies
from kb.api.refusals import add_refusal_handlers


class OfflineSwagger(Swagger):
    """Serves the API's documentation with local scripts.

    Ninja, not being an installed app, would use a CDN.
    """

    template_cdn = str(settings.NINJA_DIR / "templates" / Swagger.template)


api = NinjaAPI(title="Known Bugs", version="1", urls_namespace="api", docs=OfflineSwagger())
api.add_router("", matching.router)
api.add_router("", bugs.router)
api.add_router("", browsing.router)
api.add_router("", accounts.router)
api.add_router("", editing.router)
api.add_router("", verification.router)
api.add_router("", runs.router)
api.add_router("", sightings.router)
api.add_router("", watches.router)
add_refusal_handlers(api)
limit_json_bodies(api)
