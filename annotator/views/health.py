from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path

from annotator.services.jobs import silent_queues


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    silent = silent_queues()
    body = {"ready": not silent, "queues_without_a_worker": silent}
    return JsonResponse(body, status=503 if silent else 200)


urlpatterns = [path("healthz", health, name="health")]
