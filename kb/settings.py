"""Settings come from the environment; docs/deployment.md lists them."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from kb import databases, environment, mail_server
from kb.accounts.settings import *  # noqa: F403
from kb.limits import REQUEST_LIMIT

django_stubs_ext.monkeypatch()

# A wheel keeps templates and static files inside the package; a checkout keeps them beside it.
_root = Path(__file__).resolve().parent.parent
CHECKOUT = _root if (_root / "manage.py").exists() and (_root / "templates").is_dir() else None
# The API's documentation page uses django-ninja's files. As an installed app, every command would import it.
_ninja = find_spec("ninja")
NINJA_DIR = Path(str(_ninja and _ninja.origin)).parent
_asset_folders = [CHECKOUT, NINJA_DIR] if CHECKOUT else [NINJA_DIR]
DATA_DIR = environment.data_dir(CHECKOUT)
SECRET_KEY = environment.secret_key(DATA_DIR)

SITE_URL = environment.site_url()
PUBLIC = environment.flag("KB_PUBLIC")
# Whether other machines can reach the site. `serve` also turns it on for any address but loopback.
EXPOSED = bool(SITE_URL)
EXCERPT_DAYS = environment.number("KB_EXCERPT_DAYS", default=90, least=1, most=3650)
PROXIES = environment.number("KB_PROXIES", default=0, least=0, most=9)
ANONYMOUS_RATE = environment.number("KB_ANONYMOUS_RATE", default=60, least=1, most=1_000_000)

ALLOWED_HOSTS = [".localhost", "127.0.0.1", "[::1]"]
if _host := urlsplit(SITE_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # HSTS for subdomains, and the browsers' preload list, would bind other sites of the same domain.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}
# Logs stay in memory, so no paste reaches the disk.
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = REQUEST_LIMIT
DATA_UPLOAD_MAX_NUMBER_FILES = 5000  # The import page takes a whole folder.

INSTALLED_APPS = [
    "kb",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
]
MIDDLEWARE = [
    "kb.views.health.health_check",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "kb.views.submissions.repeated_forms.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "kb.accounts.middleware.TokenMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "kb.views.submissions.interrupted_forms.InterruptedFormMiddleware",
    "kb.views.access.ReadingGate",
    "kb.views.throttling.Throttle",
    "kb.views.replica_reads.ReplicaReads",
]
ROOT_URLCONF = "kb.urls"
WSGI_APPLICATION = "kb.wsgi.application"
CSRF_FAILURE_VIEW = "kb.views.submissions.interrupted_forms.stale_form"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [folder / "templates" for folder in _asset_folders],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "kb.views.form_rendering.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [folder / "static" for folder in _asset_folders]
WHITENOISE_USE_FINDERS = True

DATABASES = databases.configured(DATA_DIR)
DATABASE_ROUTERS = ["kb.operating.replica.Router"] if len(DATABASES) > 1 else []
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

globals().update(mail_server.configured())

AUTH_USER_MODEL = "kb.User"

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "kb.operating.log_format.DiscreetFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}},
}
