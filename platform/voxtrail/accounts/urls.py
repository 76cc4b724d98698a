from allauth.account.urls import urlpatterns as account_routes
from django.urls import include, path

# Nobody signs themselves up or changes their address, so those routes do not exist.
USED = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_reauthenticate",
    "account_change_password",
    "account_set_password",
    "account_reset_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

urlpatterns = [
    *(route for route in account_routes if route.name in USED),
    path("two-factor/", include("allauth.mfa.urls")),
]
