from django.urls import include, path

from voxtrail_skills.browser.views import interview, page, recorder, staff

app_name = "browser"

behind_a_link = [
    path("", page.page, name="page"),
    path("sample", interview.sample),
    path("begin", interview.begin),
    path("press", interview.press),
    path("prompt/<int:turn_id>", interview.prompt),
    path("sound/<uuid:key>", interview.sound),
    path("clock", recorder.clock),
    path("pair", recorder.pair),
    path("piece", recorder.piece),
]

urlpatterns = [
    path("go/<str:secret>/", include(behind_a_link)),
    path("participants/<int:pk>/links/new/", staff.new_link, name="new-link"),
    path("participants/<int:pk>/links/revoke/", staff.revoke_links, name="revoke-links"),
    path("participants/<int:pk>/script/", staff.script, name="script"),
    path("participants/<int:pk>/upload/", staff.upload, name="upload"),
]
