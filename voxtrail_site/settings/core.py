"""Storage, serving and background work."""

from urllib.parse import urlsplit

from environ import Env

from voxtrail_site.environment import address, variable
from voxtrail_site.home import home_path, secret_key
from voxtrail_site.settings.api import API_APPS
from voxtrail_site.settings.login import LOGIN_APPS, LOGIN_MIDDLEWARE
from voxtrail_site.settings.storage import file_store

HOME = home_path()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = False
SECRET_KEY = variable("SECRET_KEY") or secret_key(HOME)

# The address at which people and Amazon reach this installation.
SITE_URL = variable("URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost"]

ALEXA_SKILL_ID = variable("ALEXA_SKILL_ID")

# Without it there are no metrics.
METRICS_TOKEN = variable("METRICS_TOKEN")
# A file that is touched at each heartbeat, for a container's health check.
HEARTBEAT_PATH = variable("HEARTBEAT_PATH")

INSTALLED_APPS = [
    "voxtrail.backup",
    "voxtrail.staff",
    "voxtrail.exchange",
    "voxtrail.results",
    "voxtrail.interviews",
    "voxtrail.studies",
    "voxtrail.accounts",
    "voxtrail.jobs",
    "voxtrail_dashboards",
    "voxtrail_skills.browser",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    *LOGIN_APPS,
    *API_APPS,
]

MIDDLEWARE = [
    "csp.middleware.CSPMiddleware",
    "voxtrail_site.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "django_permissions_policy.PermissionsPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *LOGIN_MIDDLEWARE,
    "voxtrail.interviews.middleware.RefuseWhenStoreIsUnavailable",
    # Last, because the CSRF check reads the body: whom and what to refuse is settled before it.
    "voxtrail.accounts.limits.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
]

ROOT_URLCONF = "voxtrail_site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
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

_database = Env.db_url_config(
    address(
        "DATABASE_URL",
        f"sqlite:///{HOME / 'voxtrail.sqlite3'}",
        ["postgresql", "postgres", "sqlite"],
    )
)
_database |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # Writers queue at BEGIN, where they can wait, rather than fail halfway through.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # An acknowledged turn survives a power cut, and an erased row is overwritten.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5} | _database.get("OPTIONS", {})
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In the database, so that every web process counts against the same rate limits.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Recordings and exports. No URL maps here: they are served through the gate.
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": file_store(variable("STORAGE_URL")),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 1000  # a folder of CHAT files with their audio

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

# Until a mail server is named, mail is written to a folder.
_mail = address("EMAIL_URL", f"filemail:///{HOME / 'outbox'}", ["smtp+tls", *Env.EMAIL_SCHEMES])
vars().update(Env.email_url_config(_mail))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = variable("EMAIL_FROM", f"Voxtrail <voxtrail@{ALLOWED_HOSTS[0]}>")

CELERY_BROKER_URL = address(
    "BROKER_URL",
    f"sqla+sqlite:///{HOME / 'broker.sqlite3'}",
    ["redis", "rediss", "redis+socket", "sqla+sqlite"],
)
if CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        # By default there is no limit, and a server that has vanished holds its callers for good.
        "socket_timeout": 10,
        "socket_connect_timeout": 5,
        # No message needs it, and a worker whose acknowledgement fails never takes another.
        "ack_emulation": False,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# It cancels none of ours. Left unset, it has Celery warn at each lost connection.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True

TIME_ZONE = "UTC"
USE_I18N = False
