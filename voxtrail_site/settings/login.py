"""How staff sign in."""

LOGIN_APPS: list[str] = []
LOGIN_MIDDLEWARE: list[str] = []

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
