from functools import cache

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.request import Request


class OpenApiSchema(SpectacularJSONAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(_rendered(), content_type=request.accepted_media_type)


@cache
def _rendered() -> bytes:
    schema = SchemaGenerator().get_schema(public=True)
    return OpenApiJsonRenderer().render(schema, renderer_context={})


reference = SpectacularSwaggerSplitView.as_view(template_name="api_docs.html")
