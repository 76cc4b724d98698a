from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from voxtrail.accounts.models import User
from voxtrail.studies.roles import Permission

SCOPES = {
    Permission.VIEW_PARTICIPANTS: "Read participants' codes, visits and labels",
    Permission.VIEW_IDENTITY: "Read names and contact details",
    Permission.VIEW_RESULTS: "Read results, transcripts and recordings",
    Permission.MANAGE_PARTICIPANTS: "Enrol and change participants",
    Permission.ENTER_LABELS: "Enter labels",
    Permission.ADD_SESSIONS: "Upload sessions",
    Permission.REVIEW: "Correct scores and close alerts",
    Permission.MANAGE_MODELS: "Train and activate models",
    Permission.EXPORT: "Export de-identified data",
    Permission.EXPORT_IDENTIFIABLE: "Export identifiable data",
    Permission.ERASE: "Erase participants",
    Permission.VIEW_AUDIT: "Read the audit trail",
    Permission.MANAGE_STUDY: "Change the study's settings and staff",
}


class JoinForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=150)
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 12 characters. A few unrelated words are easy to remember.",
    )
    again = forms.CharField(
        label="Password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.pop("again", None) != data.get("password"):
            raise ValidationError({"again": "The two passwords differ."})
        return data


class SetupForm(JoinForm):
    field_order = ["name", "email"]

    email = forms.EmailField(label="Your email", help_text="You sign in with it.")


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as REDCap sync.")
    permissions = forms.MultipleChoiceField(
        label="It may", widget=forms.CheckboxSelectMultiple, required=False
    )
    days = forms.TypedChoiceField(
        label="It lasts",
        coerce=int,
        initial=90,
        choices={7: "A week", 30: "30 days", 90: "90 days", 365: "A year"},
    )

    def __init__(self, *args: Any, held: set[Permission], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        permissions: Any = self.fields["permissions"]
        permissions.choices = {name: text for name, text in SCOPES.items() if name in held}


class AccountForm(forms.Form):
    name = forms.CharField(max_length=150, required=False)
    is_active = forms.BooleanField(
        label="May sign in",
        required=False,
        help_text="Clear this when they leave. They are signed out, and their tokens are revoked.",
    )
    is_administrator = forms.BooleanField(
        label="Administrator",
        required=False,
        help_text="Creates studies and recovers accounts.",
    )


class ManagerForm(forms.Form):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("name", "email"), label="New manager"
    )
