"""The REST API."""

API_APPS = ["rest_framework", "drf_spectacular", "drf_spectacular_sidecar", "voxtrail.api"]

REST_FRAMEWORK = {
    # Tokens alone. A browser's cookie counts for nothing here, so it cannot skip a second factor.
    "DEFAULT_AUTHENTICATION_CLASSES": ["voxtrail.api.access.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": [
        "voxtrail.api.access.Throttle",
        "voxtrail.api.access.CostThrottle",
    ],
    "DEFAULT_THROTTLE_RATES": {"requests": "600/minute", "costly": "60/hour"},
    "DEFAULT_PARSER_CLASSES": ["voxtrail.api.bodies.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["voxtrail.api.lists.Filters"],
    "DEFAULT_PAGINATION_CLASS": "voxtrail.api.lists.Pages",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "voxtrail.api.schema.Schema",
    "EXCEPTION_HANDLER": "voxtrail.api.errors.explain",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Voxtrail",
    "VERSION": "1",
    "DESCRIPTION": "**Research use only. Not a diagnosis.**\n\n"
    "Make a token under *API tokens* in your menu, and send it as `Authorization: Bearer vxt_…`. "
    "A token is for one study, so no path names the study.",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # Lists of choices stay beside their fields: many are called `kind` or `status`.
    "POSTPROCESSING_HOOKS": ["voxtrail.api.schema.finish"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "validatorUrl": None},
}
