"""The settings for signing in; kb.settings takes them all."""

import os
import re
from datetime import timedelta
from importlib.util import find_spec

from django.core.exceptions import ImproperlyConfigured

from kb import environment

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# Counted by name and address together, so that a stranger cannot lock a person out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "kb.views.access.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False
AXES_WHITELIST_CALLABLE = "kb.accounts.middleware.tries_no_password"

OIDC_ISSUER = os.environ.get("KB_OIDC_ISSUER", "")
OIDC_RP_CLIENT_ID = os.environ.get("KB_OIDC_CLIENT_ID", "")
OIDC_RP_CLIENT_SECRET = os.environ.get("KB_OIDC_CLIENT_SECRET", "")
OIDC_EMAIL_DOMAIN = os.environ.get("KB_OIDC_EMAIL_DOMAIN", "")
OIDC_RP_SIGN_ALGO = "RS256"
OIDC_RP_SCOPES = "openid email profile"
OIDC_USE_PKCE = True
OIDC_TOKEN_USE_BASIC_AUTH = True
OIDC_TIMEOUT = 10
_OPEN_TO_ALL = (
    r"(?i)https://(?:accounts\.google\.com|gitlab\.com|appleid\.apple\.com"
    r"|login\.microsoftonline\.com/(?:common|consumers|organizations|9188040d-[\w-]+))(?:/|$)"
)
if OIDC_ISSUER:
    if not find_spec("mozilla_django_oidc"):
        raise ImproperlyConfigured("KB_OIDC_ISSUER needs the oidc extra: pip install 'knownbugs[oidc]'")
    if not (OIDC_RP_CLIENT_ID and OIDC_RP_CLIENT_SECRET):
        raise ImproperlyConfigured("KB_OIDC_ISSUER needs KB_OIDC_CLIENT_ID and KB_OIDC_CLIENT_SECRET.")
    if re.match(_OPEN_TO_ALL, OIDC_ISSUER) and not (OIDC_EMAIL_DOMAIN or environment.flag("KB_PUBLIC")):
        raise ImproperlyConfigured(
            "Anyone can open an account at this KB_OIDC_ISSUER, and could then read the base. Set "
            "KB_OIDC_EMAIL_DOMAIN to your domain, or to * if the provider admits only your own people."
        )
    AUTHENTICATION_BACKENDS.append("kb.accounts.oidc.CompanyBackend")
