from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.models import Project
from annotator.services.exports import export_project, find_writer


def export_response(
    project: Project, format_key: str, *, everything: bool = False
) -> StreamingHttpResponse:
    """The download that the page, the API and the admin all send."""
    writer = find_writer(project, format_key)
    name = (slugify(project.name, allow_unicode=True) or "export") + writer.suffix
    return StreamingHttpResponse(
        export_project(project, writer, everything=everything),
        content_type=writer.content_type,
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
