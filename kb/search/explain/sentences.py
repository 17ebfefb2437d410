"""Says in one sentence why a failure is a bug, or why it is only like it."""

from kb.search.decide.comparisons import Comparison
from kb.search.decide.findings import Finding
from kb.search.decide.vetoes import Veto
from kb.search.matches import Confidence

_VETOES = {
    Veto.OTHER_CODE: "The message is alike, but its code is another, so it is another error.",
    Veto.OTHER_SERVICE: "The message is alike, but its port is that of another service.",
    Veto.OTHER_NAME: "The message is alike, but it names another module, package, command or symbol.",
    Veto.OTHER_SUBJECT: "The message is alike, but it is about something else.",
    Veto.OTHER_ENDING: "The message begins alike, but it ends in another cause.",
    Veto.OTHER_SITE: "The message is a common one, and yours is thrown from another place.",
    Veto.OTHER_EXCEPTION: "The report has this line too, but with another exception under it.",
    Veto.OTHER_CAUSE: "The report quotes this line too, but under another error than yours.",
    Veto.OUTDONE: "The log holds this bug's own error too, and this one differs from it.",
    Veto.SAYS_NOTHING: "They share only lines that any such failure prints.",
    Veto.UNCONFIRMED: "The symptom is alike, but it is unconfirmed or has a signature that is not met.",
    Veto.FORBIDDEN: "The message is alike, but the log holds a phrase that rules this bug out.",
    Veto.DISMISSED: "Someone has recorded that this error is not this bug.",
}


def explanation(finding: Finding) -> str:
    is_known = finding.confidence == Confidence.KNOWN
    if not isinstance(finding.basis, Comparison):
        return "The log meets this bug's signature" + (
            "." if is_known else ", but another bug's is more specific."
        )
    features = finding.basis.features
    if is_known:
        return _why_known(features)
    return _VETOES[finding.basis.veto] if finding.basis.veto else _why_not(features)


def _why_known(features: dict[str, float]) -> str:
    site = (
        ", and it is thrown from the same place"
        if features["same_site"] and not features["other_site"]
        else ""
    )
    if features["identical"]:
        return f"This is the bug's own error, word for word apart from numbers and ids{site}."
    if min(features["symptom_template"], features["failure_template"]) > 0.9:
        return f"This is the bug's own error, with your names in it{site}."
    return f"This says what the bug's own error says, with other text around it{site}."


def _why_not(features: dict[str, float]) -> str:
    is_all_shared = min(features["symptom_held"], features["failure_held"]) > 0.9
    reasons = (
        (features["named_missing"] > 0.5, "it lacks what the bug's title names"),
        (features["other_site"] > 0, "it is thrown from another place"),
        (is_all_shared and features["rivals"] > 0, "other bugs quote it too"),
        (is_all_shared, "it says too little to be sure"),
        (features["failure_held"] > 0.9, "the bug's error goes on where yours ends"),
    )
    return f"The message is alike, but {next((why for applies, why in reasons if applies), 'only in part')}."
