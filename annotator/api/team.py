from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Invitation, Membership, Role
from annotator.services import invitations, people
from annotator.services.team_report import report_on


class RoleField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([role.name.lower() for role in Role], **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", read_only=True)
    role = RoleField()

    class Meta:
        model = Membership
        fields = ["user", "username", "role"]
        read_only_fields = ["user"]


class InvitationSerializer(serializers.ModelSerializer):
    role = RoleField()

    class Meta:
        model = Invitation
        fields = ["id", "role", "note", "expires_at"]
        read_only_fields = ["expires_at"]


class InvitationLinkSerializer(InvitationSerializer):
    link = serializers.CharField(read_only=True, help_text="It is not shown again.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class AgreementScoresSerializer(serializers.Serializer):
    alpha = serializers.FloatField(allow_null=True, help_text="Krippendorff's.")
    f1 = serializers.FloatField(allow_null=True, help_text="Pairwise.")


class OverallAgreementSerializer(AgreementScoresSerializer):
    items = serializers.IntegerField(help_text="That several people answered.")
    same = serializers.FloatField(help_text="The share on which all agree.")


class LabelAgreementSerializer(AgreementScoresSerializer):
    name = serializers.CharField()
    given = serializers.IntegerField()


class PairAgreementSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField())
    items = serializers.IntegerField()
    same = serializers.FloatField()
    kappa = serializers.FloatField(allow_null=True, help_text="Cohen's.")
    f1 = serializers.FloatField(allow_null=True)


class PersonFiguresSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    name = serializers.CharField()
    answers = serializers.IntegerField()
    skips = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True, help_text="The median answer's.")
    compared = serializers.IntegerField(help_text="Others' answers to the same items.")
    agreed = serializers.IntegerField()
    known = serializers.IntegerField(help_text="Known-answer items answered.")
    known_right = serializers.IntegerField()
    overruled = serializers.IntegerField()
    accepted = serializers.IntegerField(help_text="Suggestions taken unchanged.")
    accepted_wrong = serializers.IntegerField(help_text="Of those, the overruled.")
    concerns = serializers.ListField(child=serializers.CharField())


class TeamReportSerializer(serializers.Serializer):
    overall = OverallAgreementSerializer(allow_null=True)
    random = OverallAgreementSerializer(allow_null=True, help_text="Reserved items.")
    labels = LabelAgreementSerializer(many=True)
    pairs = PairAgreementSerializer(many=True)
    people = PersonFiguresSerializer(many=True)
    measured_at = serializers.DateTimeField(allow_null=True)
    is_current = serializers.BooleanField(help_text="If not, ask again in a minute.")


class MemberList(ProjectEndpoint):
    serializer_class = MemberSerializer
    needs_to_read = Role.REVIEWER

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's members."""
        return self.show_page(people.members_of(self.project))


class MemberDetail(ProjectEndpoint):
    serializer_class = MemberSerializer

    def put(self, request: Request, project_id: int, user_id: int) -> Response:
        """Change a member's role."""
        member = people.member_with(self.project, user_id)
        role = self.validated(MemberSerializer)["role"]
        people.change_role(member, role, by=self.user)
        return self.show(member)

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """Remove a member. Their answers stay."""
        people.remove_member(people.member_with(self.project, user_id), by=self.user)
        return Response(status=204)


class InvitationList(ProjectEndpoint):
    serializer_class = InvitationSerializer

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The invitations that can still be used."""
        return self.show_page(invitations.open_invitations(self.project))

    @extend_schema(responses={201: InvitationLinkSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Create a link that lets one person in, within a week."""
        body = self.validated(InvitationSerializer)
        invitation, token = invitations.invite(self.project, by=self.user, **body)
        link = request.build_absolute_uri(reverse("join", args=[token]))
        made = InvitationLinkSerializer(vars(invitation) | {"link": link})
        return Response(made.data, status=201)


class InvitationDetail(ProjectEndpoint):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, project_id: int, invitation_id: int) -> Response:
        """Revoke an invitation."""
        self.project.invitations.filter(pk=invitation_id).delete()
        return Response(status=204)


class Agreement(ProjectEndpoint):
    serializer_class = TeamReportSerializer
    needs_to_read = Role.REVIEWER

    def get(self, request: Request, project_id: int) -> Response:
        """How well people agree, and how each of them is doing."""
        return self.show(report_on(self.project))
