"""Settings. Everything that an operator may change comes from the environment."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import environ
from filelock import FileLock

env = environ.Env()

# No library calls an address that the operator has not named.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout, beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = (
    Path(env.str("HANDFUL_DATA", default="") or "~/.handful").expanduser().resolve()
)
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key(path: Path) -> str:
    with FileLock(DATA_DIR / "secret-key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


_given_key = env.str("HANDFUL_SECRET_KEY", default="")
SECRET_KEY_FILE = None if _given_key else DATA_DIR / "secret-key"
SECRET_KEY = _stored_secret_key(SECRET_KEY_FILE) if SECRET_KEY_FILE else _given_key
DEBUG = env.bool("HANDFUL_DEBUG", default=False)

# Where other people reach it, directly or through a reverse proxy on this machine.
PUBLIC_URL = env.str("HANDFUL_URL", default="").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or _public.path):
    raise SystemExit("HANDFUL_URL must look like https://labels.example.org")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
USES_HTTPS = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SECURE_SSL_REDIRECT = USES_HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = USES_HTTPS
SECURE_HSTS_SECONDS = env.int("HANDFUL_HSTS_SECONDS", default=365 * 86400 * USES_HTTPS)
PROXY_ADDRESS = env.str("HANDFUL_PROXY", default="") or "127.0.0.1"

INSTALLED_APPS = [
    "annotator",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    # Not rest_framework: only its HTML pages need that, and their tags load it all.
]
MIDDLEWARE = [
    "annotator.monitoring.probes.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.monitoring.requests.record_requests",
    "annotator.middleware.content_security_policy",
    "annotator.limits.limit_size",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.limits.limit_rate",
    "django_htmx.middleware.HtmxMiddleware",
    "annotator.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
FORM_RENDERER = "annotator.forms.base.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotator.templatetags.handful",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "handful.sqlite3",
    "OPTIONS": {
        # A deferred transaction that turns into a write fails at once as "locked".
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
    },
}
DATABASES = {
    "default": (env.db() if env.str("DATABASE_URL", default="") else SQLITE)
    | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = env.str("BROKER_URL", default="")

MEDIA_ROOT = DATA_DIR / "files"
_bucket = urlsplit(env.str("STORAGE_URL", default=""))
if any(_bucket) and (_bucket.scheme != "s3" or not _bucket.netloc):
    raise SystemExit("STORAGE_URL must look like s3://bucket or s3://bucket/folder")
BUCKET = {
    "BACKEND": "annotator.storage.bucket.BucketStorage",
    "OPTIONS": {"bucket_name": _bucket.netloc, "location": _bucket.path.strip("/")},
}
FOLDER = {"BACKEND": "annotator.storage.folder.FolderStorage"}
STORAGES = {
    "default": BUCKET if _bucket.netloc else FOLDER,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step.
WHITENOISE_MAX_AGE = 0  # File names carry no hash, so browsers must revalidate.

# By default, the largest file that an import takes, and the form around it.
MAX_UPLOAD_BYTES = env.int("HANDFUL_MAX_UPLOAD_MB", default=2050) * 1024**2
DATA_UPLOAD_MAX_NUMBER_FILES = 1000  # A folder of documents.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024**2  # A million characters, escaped in JSON.
# With no public address, only this machine can connect.
REQUESTS_A_MINUTE = env.int("HANDFUL_RATE_LIMIT", default=6000 if PUBLIC_URL else 0)

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "annotator.sessions.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["MinimumLength", "CommonPassword", "NumericPassword"]
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
# Cookies ignore the port, so common names would clash with other local apps.
SESSION_COOKIE_NAME = "handful_session"
CSRF_COOKIE_NAME = "handful_csrf"
SESSION_ENGINE = "annotator.sessions"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60
OIDC_ISSUER = env.str("HANDFUL_OIDC_ISSUER", default="")
OIDC_CLIENT_ID = env.str("HANDFUL_OIDC_CLIENT_ID", default="")
OIDC_CLIENT_SECRET = env.str("HANDFUL_OIDC_CLIENT_SECRET", default="")
OIDC_NAME = env.str("HANDFUL_OIDC_NAME", default="") or "single sign-on"
OIDC_ADMITS_ALL = env.bool("HANDFUL_OIDC_ADMITS_ALL", default=False)
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # Hours.
# By address alone, one person's typos would lock out a whole office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "annotator.api.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_PAGINATION_CLASS": "annotator.api.pages.Pages",
    "DEFAULT_METADATA_CLASS": "annotator.api.metadata.Metadata",
    "DEFAULT_SCHEMA_CLASS": "annotator.api.schema.Schema",
    "EXCEPTION_HANDLER": "annotator.api.errors.explain",
    "URL_FORMAT_OVERRIDE": None,  # `?format=` names an export's file format.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Handful API",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "ImportFormat": "annotator.api.imports.IMPORT_FORMATS",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

USE_I18N = False
TIME_ZONE = env.str("HANDFUL_TIME_ZONE", default="UTC")

METRICS_TOKEN = env.str("HANDFUL_METRICS_TOKEN", default="")
_is_deployed = PUBLIC_URL and not os.isatty(2)


def _choice(name: str, choices: list[str], *, deployed: str, local: str) -> str:
    value = env.str(name, default="").lower() or (deployed if _is_deployed else local)
    if value not in choices:
        raise SystemExit(f"{name} must be one of: {', '.join(choices)}")
    return value


_log_format = _choice(
    "HANDFUL_LOG_FORMAT", ["json", "text"], deployed="json", local="text"
)
_log_level = _choice(
    "HANDFUL_LOG_LEVEL", ["info", "warning", "error"], deployed="info", local="warning"
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "annotator.monitoring.logs.JsonFormatter"},
        "text": {"()": "annotator.monitoring.logs.TextFormatter"},
    },
    "filters": {"probes": {"()": "annotator.monitoring.logs.QuietProbes"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": _log_format,
            "level": _log_level.upper(),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotator": {"level": _log_level.upper()},
        "django.request": {"level": "ERROR", "filters": ["probes"]},
        "waitress.queue": {"level": "ERROR"},
    },
}
