from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import Endpoint
from annotator.models import ApiToken
from annotator.services import accounts, invitations
from annotator.services.access import open_account


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at"]


class JoiningSerializer(serializers.Serializer):
    token = serializers.CharField(write_only=True, help_text="The link's last part.")
    project = serializers.IntegerField(source="project_id", read_only=True)


class ResetLinkSerializer(serializers.Serializer):
    link = serializers.CharField()


class TokenList(Endpoint):
    serializer_class = TokenSerializer

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your tokens. New ones are made on your account page."""
        return self.show_page(self.user.tokens.all())


class TokenDetail(Endpoint):
    serializer_class = TokenSerializer

    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke a token of yours."""
        self.user.tokens.filter(pk=token_id).delete()
        return Response(status=204)


class Joining(Endpoint):
    serializer_class = JoiningSerializer

    def post(self, request: Request) -> Response:
        """Accept an invitation."""
        token = self.validated(JoiningSerializer)["token"]
        invitations.accept(invitation := invitations.invitation_with(token), self.user)
        return self.show(invitation)


class ResetLink(Endpoint):
    serializer_class = ResetLinkSerializer

    @extend_schema(request=None)
    def post(self, request: Request, user_id: int) -> Response:
        """For admins: a link at which that user can choose a new password."""
        page = accounts.password_reset_path(open_account(self.user, user_id))
        return self.show({"link": request.build_absolute_uri(page)})
