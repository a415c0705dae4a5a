from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.marks import read_marks
from annotator.models import Label, Role, Rule
from annotator.services.rules import remove_rule, save_rule, try_rule
from annotator.services.span_settings import change_span_settings


class SpanSettingsSerializer(serializers.Serializer):
    allows_overlap = serializers.BooleanField()
    links_mentions = serializers.BooleanField()


class RuleChangeSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField(help_text="A phrase on each line, or one pattern.")


class RuleSerializer(RuleChangeSerializer):
    id = serializers.IntegerField(read_only=True)
    kind = serializers.ChoiceField(Rule.Kind.choices)
    problem = serializers.CharField(read_only=True, help_text="Why it is switched off.")


class FindSerializer(serializers.Serializer):
    before = serializers.CharField()
    words = serializers.CharField()
    after = serializers.CharField()


class TrialSerializer(serializers.Serializer):
    tried = serializers.IntegerField(help_text="How many passages were searched.")
    found = FindSerializer(many=True)


class SpanSettings(ProjectEndpoint):
    serializer_class = SpanSettingsSerializer
    needs_to_read = Role.ANNOTATOR

    def get(self, request: Request, project_id: int) -> Response:
        """Whether spans may overlap, and mentions are linked."""
        return self.show(self.project)

    def patch(self, request: Request, project_id: int) -> Response:
        """Switch either on or off."""
        switches = self.validated(SpanSettingsSerializer, partial=True)
        change_span_settings(self.project, by=self.user, **switches)
        return self.show(self.project)


class RuleEndpoint(ProjectEndpoint):
    serializer_class: type[serializers.Serializer] = RuleSerializer

    def rule(self, rule_id: int) -> Rule:
        return get_object_or_404(self.project.rules, pk=rule_id)

    def save(self, rule: Rule, body: dict[str, Any]) -> Rule:
        [mark] = read_marks(self.project, {"labels": [body["label"]]})
        label = Label.objects.get(pk=mark.label)
        return save_rule(rule, label=label, text=body["text"], by=self.user)


class RuleList(RuleEndpoint):
    @extend_schema(responses=RuleSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The word lists and patterns that suggest spans."""
        return self.show_page(self.project.rules.select_related("label"))

    @extend_schema(responses={201: RuleSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add one."""
        body = self.validated(RuleSerializer)
        rule = Rule(project=self.project, kind=body["kind"])
        return self.show(self.save(rule, body), status=201)


class RuleDetail(RuleEndpoint):
    @extend_schema(request=RuleChangeSerializer)
    def put(self, request: Request, project_id: int, rule_id: int) -> Response:
        """Change it. One that was switched off is switched on again."""
        rule = self.rule(rule_id)
        return self.show(self.save(rule, self.validated(RuleChangeSerializer)))

    def delete(self, request: Request, project_id: int, rule_id: int) -> Response:
        """Delete it. No answer changes."""
        remove_rule(self.rule(rule_id), by=self.user)
        return Response(status=204)


class RuleTrial(RuleEndpoint):
    serializer_class = TrialSerializer

    def get(self, request: Request, project_id: int, rule_id: int) -> Response:
        """What it finds in a random sample of the unread passages."""
        found, tried = try_rule(self.rule(rule_id))
        return self.show({"tried": tried, "found": found})
