from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import experiments
from annotator.api.base import ProjectEndpoint
from annotator.api.scores import EstimateSerializer
from annotator.models import Comparison
from annotator.services import comparisons, contenders
from annotator.services.verdicts import verdict_on
from modeling.comparison.folds import FITS_EACH


class LineUpSerializer(serializers.Serializer):
    methods = serializers.ListField(
        child=serializers.CharField(),
        max_length=comparisons.MOST_CONTENDERS,
        help_text="Keys on offer, or any method as text, such as head+vat+eda. "
        "The method in use is always compared too.",
    )


class OfferSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    in_use = serializers.BooleanField()
    seconds = serializers.FloatField(help_text="Roughly what it adds to a comparison.")


class ContenderSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    seconds = serializers.FloatField(allow_null=True, help_text="Of one training.")
    error = serializers.CharField(help_text="Why it could not be tried, if so.")


class StandingSerializer(serializers.Serializer):
    key = serializers.CharField()
    curve = EstimateSerializer(many=True, help_text="A score at each size.")
    gain = EstimateSerializer(allow_null=True, help_text="Over the first contender.")


class StandingsSerializer(serializers.Serializer):
    metric = serializers.CharField()
    answers = serializers.IntegerField(help_text="That were held out.")
    sizes = serializers.ListField(child=serializers.IntegerField())
    rows = StandingSerializer(many=True, help_text="Highest score first.")
    winner = serializers.CharField(allow_null=True, help_text="null: none is clear.")
    verdict = serializers.CharField()


class ComparisonProgressSerializer(serializers.Serializer):
    fits_done = serializers.IntegerField()
    fits = serializers.IntegerField()
    seconds_left = serializers.FloatField()


class ComparisonSerializer(experiments.ExperimentSerializer):
    progress = serializers.SerializerMethodField()
    contenders = serializers.SerializerMethodField()
    standings = serializers.SerializerMethodField()

    @extend_schema_field(ComparisonProgressSerializer)
    def get_progress(self, comparison: Comparison) -> Any:
        return ComparisonProgressSerializer(comparisons.outlook_of(comparison)).data

    @extend_schema_field(ContenderSerializer(many=True))
    def get_contenders(self, comparison: Comparison) -> Any:
        costs = comparisons.costs_in(comparison)
        failures = comparisons.failures_in(comparison)
        rows = [
            each | {"seconds": costs.get(place), "error": failures.get(place, "")}
            for place, each in enumerate(comparison.contenders)
        ]
        return ContenderSerializer(rows, many=True).data

    @extend_schema_field(StandingsSerializer(many=True))
    def get_standings(self, comparison: Comparison) -> Any:
        lined_up = contenders.contenders_in(comparison)
        keys = {place: each.key for place, each in enumerate(lined_up)}
        by_metric = [
            vars(found)
            | {
                "metric": metric,
                "rows": [r._asdict() | {"key": keys[r.contender]} for r in found.rows],
                "winner": None if found.winner is None else keys[found.winner],
                "verdict": verdict_on(found, lined_up),
            }
            for metric in comparison.standings
            if (found := comparisons.standings_of(comparison, metric))
        ]
        return StandingsSerializer(by_metric, many=True).data


class AdoptionSerializer(serializers.Serializer):
    method = serializers.CharField(help_text="A contender's key.")


class ComparisonEndpoint(experiments.ExperimentEndpoint):
    model = Comparison
    serializer_class = ComparisonSerializer


class NewestComparison(ComparisonEndpoint):
    def get(self, request: Request, project_id: int) -> Response:
        """The newest comparison, as far as it has come."""
        return self.show(self.experiment)

    @extend_schema(request=LineUpSerializer, responses={202: ComparisonSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Compare methods on held-out folds of the training labels."""
        keys = self.validated(LineUpSerializer)["methods"]
        return self.show(comparisons.start_comparison(self.project, keys), status=202)


class Offers(ProjectEndpoint):
    pagination_class = None

    @extend_schema(responses=OfferSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The method in use, and those that are suggested beside it."""
        in_use = contenders.contender_in_use(self.project)
        offered = [in_use, *contenders.challengers(self.project)]
        seconds = contenders.seconds_a_fit(self.project, offered)
        rows = [
            vars(each) | {"in_use": each is in_use, "seconds": FITS_EACH * a_fit}
            for each, a_fit in zip(offered, seconds, strict=True)
        ]
        return Response(OfferSerializer(rows, many=True).data)


class CancelComparison(ComparisonEndpoint, experiments.Cancel):
    pass


class ResumeComparison(ComparisonEndpoint, experiments.Resume):
    pass


class Adoption(ComparisonEndpoint):
    @extend_schema(request=AdoptionSerializer, responses=AdoptionSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Make one of the compared methods the project's, and retrain."""
        body = self.validated(AdoptionSerializer)
        comparisons.adopt(self.experiment, body["method"], by=self.user)
        return Response(body)
