from django.contrib import admin
from django.urls import include, path

from annotator.urls import api, pages

urlpatterns = [
    path("projects/<int:project_id>/", include(pages.of_a_project)),
    path("api/projects/<int:project_id>/", include(api.of_a_project)),
    path("api/", include(api.of_the_site)),
    path("admin/", admin.site.urls),
    *pages.of_the_site,
]

handler400 = "annotator.api.errors.bad_request"
handler404 = "annotator.api.errors.not_found"
handler500 = "annotator.views.outages.server_error"
