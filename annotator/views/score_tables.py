from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.formats.delimited import write_grid
from annotator.services.score_tables import TABLES
from annotator.views.base import ProjectRequest, View, project_view


def _download(table: str) -> View:
    needs, rows_of = TABLES[table]

    @project_view(needs)
    def download(request: ProjectRequest) -> HttpResponse:
        name = slugify(f"{request.project.name} {table}", allow_unicode=True) + ".csv"
        return HttpResponse(
            write_grid(rows_of(request.project)),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )

    return download


curve = _download("curve")
labels = _download("labels")
confusions = _download("confusions")
rest = _download("rest")
