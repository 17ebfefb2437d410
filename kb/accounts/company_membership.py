"""Decides from a provider's claims whether a person belongs to the company that owns an email domain."""

from typing import Any

Claims = dict[str, Any]
GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")
# Entra ID files every personal Microsoft account under this tenant.
_PERSONAL_TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad"


def why_not_a_member(claims: Claims, domain: str) -> str | None:
    """Returns the reason to refuse this person, for the server's log, or None."""
    domain = domain.strip().removeprefix("@").lower()
    if "tid" in claims and "email_verified" not in claims:
        return _why_not_in_tenant(claims, domain)
    if not _is_in(domain, claims.get("email")):
        return f"the address is not in {domain}"
    if not _is_true(claims.get("email_verified")):
        return "the provider has not verified the address"
    # Anyone can open a personal Google account with a work address, and keep it after leaving.
    if (claims.get("iss") in GOOGLE_ISSUERS or "hd" in claims) and str(claims.get("hd")).lower() != domain:
        return f"the Google account is not managed by {domain}"
    return None


def _why_not_in_tenant(claims: Claims, domain: str) -> str | None:
    """Returns the reason to refuse an Entra ID account, or None.

    Entra ID does not verify `email`. The issuer is one tenant, which vouches for its own members only.
    """
    if claims["tid"] == _PERSONAL_TENANT:
        return "it is a personal Microsoft account"
    if _is_true(claims.get("xms_edov")) and _is_in(domain, claims.get("email")):
        return None
    if claims.get("idp", claims.get("iss")) != claims.get("iss") or str(claims.get("acct")) == "1":
        return "the account is a guest of the tenant"
    names = [claims.get("upn"), claims.get("preferred_username")]
    if "xms_edov" not in claims:
        names.append(claims.get("email"))
    return None if any(_is_in(domain, name) for name in names) else f"the account is not in {domain}"


def _is_in(domain: str, address: object) -> bool:
    return str(address).lower().endswith(f"@{domain}")


def _is_true(claim: object) -> bool:
    """Whether a flag is set. Some providers send their flags as text."""
    return str(claim).lower() in ("true", "1")
