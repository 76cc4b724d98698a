from django.urls import path

from voxtrail.exchange.views import exports, imports, privacy

app_name = "exchange"

urlpatterns = [
    path("studies/<slug:code>/imports/", imports.imports, name="imports"),
    path("imports/<int:pk>/", imports.preview, name="import"),
    path("imports/<int:pk>/confirm/", imports.confirm, name="confirm-import"),
    path("imports/<int:pk>/cancel/", imports.cancel, name="cancel-import"),
    path("studies/<slug:code>/exports/", exports.exports, name="exports"),
    path("studies/<slug:code>/exports/freeze/", exports.freeze, name="freeze"),
    path("exports/<int:pk>/", exports.export, name="export"),
    path("exports/<int:pk>/download/", exports.download, name="download"),
    path("exports/<int:pk>/delete/", exports.delete, name="delete-export"),
    path("studies/<slug:code>/retention/", privacy.retention, name="retention"),
    path("studies/<slug:code>/delete/", privacy.delete_study, name="delete-study"),
    path("participants/<int:pk>/erase/", privacy.erase, name="erase"),
]
