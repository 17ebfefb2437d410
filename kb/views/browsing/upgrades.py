"""The upgrade page: the releases that one could move to, or what moving to one of them changes."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from kb.browsing.grouped_lists import by_effect
from kb.browsing.upgrades import plan_upgrade
from kb.browsing.vocabulary import HIDDEN
from kb.verdicts.by_verdict import UpgradeEffect
from kb.views.browsing.forms import UpgradeForm
from kb.views.browsing.sections import Section, form_page, query_of

_ROWS = 20
_EFFECTS = {
    UpgradeEffect.NEW: ("Newly met", "They affect {after}, and are not known to affect {before}."),
    UpgradeEffect.REMAINS: ("Remain", "They affect both {before} and {after}."),
    UpgradeEffect.LEFT: ("Left behind", "They affect {before}, and {after} is free of them."),
    UpgradeEffect.UNCLEAR: (
        "Unclear",
        "They affect {before}, and the record does not say whether {after} has them.",
    ),
}


@require_safe
def upgrade(request: HttpRequest) -> HttpResponse:
    form = UpgradeForm(request.GET, request.user)
    if not form.is_valid() or not (product := form.cleaned_data["product"]):
        return form_page(request, "upgrade", form)
    before, after, platform = (form.cleaned_data[name] for name in ("version", "to", "platform"))
    if not before:
        return form_page(request, "upgrade", form, branches=form.releases.by_branch)
    if not after:
        return form_page(
            request, "upgrade", form, plan=plan_upgrade(product, before.text, platform, request.user)
        )

    filters = {"product": product, "platform": platform, "version": before, "upgrade_to": after}
    groups = by_effect(form.releases, before, after, platform, _ROWS)
    sections = {
        effect.value: Section(
            title,
            query_of(**filters, change=effect, repeats=HIDDEN, sort="severity"),
            *groups[effect],
            note=note.format(before=before, after=after),
        )
        for effect, (title, note) in _EFFECTS.items()
        if effect != UpgradeEffect.UNCLEAR or groups[effect].total
    }
    return form_page(
        request,
        "upgrade",
        form,
        **form.cleaned_data,
        sections=sections,
        whole_branches=[each for each in (before, after) if each.is_line],
        is_downgrade=before.can_be_ordered_with(after) and after.key < before.key,
    )
