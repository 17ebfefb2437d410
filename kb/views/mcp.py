"""The /mcp address, at which AI agents call the tools of kb.agents."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from kb.agents import SDK_MISSING, has_sdk
from kb.agents.local import LocalTools


@csrf_exempt  # The tools change nothing, and other sites are refused by their Origin.
@require_POST
def mcp(request: HttpRequest) -> HttpResponse:
    site = request.build_absolute_uri("/").rstrip("/")
    if request.headers.get("Origin", site) not in (site, settings.SITE_URL):
        return JsonResponse({"detail": "Pages of other sites may not call this address."}, status=403)
    if not has_sdk():
        return JsonResponse({"detail": SDK_MISSING}, status=501)

    # The SDK takes a second to import, which only a process that serves agents should spend.
    from kb.agents.relay import relay

    headers = {
        name: value
        for name, value in request.headers.items()
        if name in ("Accept", "Content-Type") or name.startswith("Mcp-")
    }
    reply = relay(LocalTools(request.user, site).ask, headers, request.body)
    return HttpResponse(reply.content, reply.headers.get("Content-Type"), reply.status_code)
