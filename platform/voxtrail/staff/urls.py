from django.urls import path
from django.views.generic import TemplateView

app_name = "staff"
frame = TemplateView.as_view(template_name="base.html")
urlpatterns = [
    path("", frame, name="home"),
    *(path(f"{n}/", frame, name=n) for n in ["studies", "tokens", "administration"]),
    path("studies/<slug:code>/", frame, name="study"),
    *(
        path(f"studies/<slug:code>/{n}/", frame, name=n)
        for n in ["worklist", "participants", "settings", "members", "audit", "alerts"]
    ),
    path("participants/<int:pk>/", frame, name="participant"),
    path("setup/<str:key>/", frame, name="setup"),
]
