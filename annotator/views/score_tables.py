from django.http import HttpResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.formats.delimited import write_grid
from annotator.services.score_tables import TABLES
from annotator.views.base import ProjectRequest, project_view


def _download(table: str) -> URLPattern:
    needs, rows_of = TABLES[table]

    @project_view(needs)
    def download(request: ProjectRequest) -> HttpResponse:
        name = slugify(f"{request.project.name} {table}", allow_unicode=True) + ".csv"
        return HttpResponse(
            write_grid(rows_of(request.project)),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )

    return path(f"scores/{table}.csv", download, name=f"{table}-csv")


urlpatterns = [_download(table) for table in TABLES]
