from collections.abc import Iterator
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from kb.models import Erratum
from kb.verification import sign_off
from kb.verification.forms import QueueForm, SignOffForm
from kb.verification.queue import bugs_awaiting_qa
from kb.views.spreadsheets import csv_response


@require_safe
def queue(request: HttpRequest) -> HttpResponseBase:
    form = QueueForm(request.GET, viewer=request.user)
    if not form.is_valid():
        return render(request, "verification/queue.html", {"form": form}, status=400)
    asked = form.cleaned_data
    page = Paginator(bugs_awaiting_qa(request.user, **asked), 50).get_page(request.GET.get("page"))
    rows = sign_off.bug_standings(list(page), request.user, asked["version"], asked["product"])
    context = {"form": form, "page": page, "rows": rows}
    return render(request, "verification/queue.html", context)


@require_safe
def release_sign_off(request: HttpRequest) -> HttpResponseBase:
    form = SignOffForm(request.GET or None, viewer=request.user)
    if not form.is_valid():
        return render(
            request, "verification/sign_off.html", {"form": form}, status=400 if form.errors else 200
        )
    product, version = form.cleaned_data["product"], form.cleaned_data["version"]
    report = sign_off.release_sign_off(product, version, request.user)
    return _report(request, f"{product} {version}", report, form=form)


@require_safe
def erratum_sign_off(request: HttpRequest, pk: int) -> HttpResponseBase:
    erratum = get_object_or_404(Erratum.objects.visible_to(request.user), pk=pk)
    return _report(request, erratum.name, sign_off.erratum_sign_off(erratum, request.user), erratum=erratum)


def _report(
    request: HttpRequest, subject: str, report: sign_off.SignOffReport, **context: Any
) -> HttpResponseBase:
    if request.GET.get("format") == "csv":
        return csv_response(f"sign-off-{slugify(subject.replace('.', '-'))}.csv", _table(request, report))
    page = Paginator(report.rows, 1000).get_page(request.GET.get("page"))
    return render(
        request, "verification/sign_off.html", context | {"subject": subject, "report": report, "page": page}
    )


def _table(request: HttpRequest, report: sign_off.SignOffReport) -> Iterator[list[str]]:
    """Yields the headings of the CSV file, and a row for each bug and platform."""
    yield [
        *("id", "title", "severity", "qa_contact", "state", "url"),
        *("branch", "platform", "platform_state", "build", "tester", "performed"),
    ]
    for bug, state, cells, _ in report.rows:
        address = request.build_absolute_uri(bug.get_absolute_url())
        about = [bug.external_id, bug.title, bug.severity, bug.qa_contact, state.label, address]
        for cell in cells:
            test = ["", "", ""]
            if check := cell.decided_by:
                test = [check.build, check.tester, str(check.performed.date()) if check.performed else ""]
            yield [*about, cell.branch, str(cell.platform or ""), cell.state.label, *test]
