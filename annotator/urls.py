"""Each module of `views` and `api` lists its own addresses."""

from django.contrib import admin
from django.urls import URLResolver, include, path


def _gather(package: str, *modules: str) -> list[URLResolver]:
    return [path("", include(f"annotator.{package}.{name}")) for name in modules]


site_pages = _gather(
    "views",
    "accounts",
    "archives",
    "joining",
    "single_sign_on",
    "projects",
)
project_pages = _gather(
    "views",
    "labelling",  # Addresses are tried in this order.
    "reviews",
    "sharing",
    "team",
    "augmentation",
    "changes",
    "dashboard",
    "documents",
    "exports",
    "guidelines",
    "imports",
    "items",
    "jobs",
    "labels",
    "model_labels",
    "outcomes",
    "rules",
    "score_tables",
    "methods",
    "comparisons",
    "pretraining",
    "versions",
)
site_api = _gather(
    "api",
    "archives",
    "accounts",
    "docs",
    "projects",
)
project_api = _gather(
    "api",
    "labelling",
    "reviews",
    "sharing",
    "team",
    "augmentation",
    "breakdown",
    "bulk",
    "comments",
    "changes",
    "documents",
    "exploring",
    "exports",
    "imports",
    "items",
    "jobs",
    "labels",
    "model_labels",
    "rules",
    "scores",
    "methods",
    "comparisons",
    "pretraining",
    "versions",
)

urlpatterns = [
    path("projects/<int:project_id>/", include(project_pages)),
    path("api/projects/<int:project_id>/", include(project_api)),
    path("api/", include(site_api)),
    path("admin/", admin.site.urls),
    *site_pages,
]

handler400 = "annotator.api.errors.bad_request"
handler404 = "annotator.api.errors.not_found"
handler500 = "annotator.views.outages.server_error"
