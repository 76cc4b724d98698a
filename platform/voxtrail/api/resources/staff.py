"""Who works on the study."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from voxtrail.accounts.models import User
from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Row
from voxtrail.staff.services.invitations import send_invitation
from voxtrail.studies.models import Invitation, Token
from voxtrail.studies.roles import Permission, Role
from voxtrail.studies.services import members, tokens


class Roles(Body):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values), max_length=len(Role))


class MemberSerializer(Row):
    roles = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = ["id", "email", "name", "roles"]

    def get_roles(self, user: User) -> list[str]:
        return sorted(held.role for held in user.memberships.all())


class Members(Collection):
    """The study's staff. Invite someone to add them."""

    queryset = User.objects.none()
    serializer_class = MemberSerializer
    needs = Permission.MANAGE_STUDY

    def get_queryset(self) -> QuerySet[User]:
        here = self.study.memberships.all()
        staff = User.objects.filter(pk__in=here.values("user")).order_by("pk")
        return staff.prefetch_related(Prefetch("memberships", here))

    def get_object(self) -> User:
        return get_object_or_404(self.get_queryset(), pk=self.kwargs["pk"])

    @operation(Roles, status=204)
    def roles(self, user: User, roles: list[str]) -> None:
        """Replaces their roles. With none they leave the study, and their tokens for it go."""
        members.set_roles(by=self.by, study=self.study, user=user, roles=roles)


class InvitationSerializer(Roles, Row):
    class Meta:
        model = Invitation
        fields = ["id", "email", "roles", "expires_at"]
        read_only_fields = ["expires_at"]


class Sent(Body):
    link = serializers.CharField(
        allow_null=True, help_text="Null if it was mailed. Otherwise, hand this over yourself."
    )


class Invitations(Collection):
    """Invitations that nobody has taken up yet."""

    queryset = Invitation.objects.all()
    serializer_class = InvitationSerializer
    needs = Permission.MANAGE_STUDY

    @operation(InvitationSerializer, returns=Sent, costly=True)
    def create(self, **fields: Any) -> dict[str, str | None]:
        """Replaces any earlier one to this address."""
        return {"link": send_invitation(by=self.by, study=self.study, **fields)}

    @operation()
    def destroy(self, invitation: Invitation) -> None:
        members.revoke_invitation(by=self.by, invitation=invitation)


class TokenSerializer(Row):
    permissions = serializers.ListField(child=serializers.ChoiceField(list(map(str, Permission))))

    class Meta:
        model = Token
        fields = ["id", "user", "name", "permissions", "created_at", "expires_at", "last_used_at"]


class Tokens(Collection):
    """Everyone's tokens for this study. A token can be revoked here, but made only in person."""

    queryset = Token.objects.all()
    serializer_class = TokenSerializer
    needs = Permission.MANAGE_STUDY

    @operation()
    def destroy(self, token: Token) -> None:
        tokens.revoke_token(by=self.by, token=token)
