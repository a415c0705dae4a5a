from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.models import Import, Project
from annotator.services.errors import Refused
from annotator.services.export_options import ExportOptions
from annotator.services.exports import Download, finished_export
from annotator.services.imports import left_out_file
from annotator.services.versions import find_version, open_download


def export_response(project: Project, options: ExportOptions) -> StreamingHttpResponse:
    """What the page, the API and the admin all send."""
    download = Download(project, options)
    if download.needs_worker:
        raise Refused("The worker writes this export. Ask for it with POST exports/.")
    return StreamingHttpResponse(
        download.chunks(),
        content_type=download.content_type,
        headers={
            "Content-Disposition": content_disposition_header(True, download.name)
        },
    )


def stored_export_response(project: Project, job_id: int) -> FileResponse:
    file, name = finished_export(project, job_id)
    return FileResponse(file, as_attachment=True, filename=name)


def left_out_response(origin: Import) -> FileResponse:
    return FileResponse(
        left_out_file(origin), as_attachment=True, filename="left-out.csv"
    )


def model_response(project: Project, number: int) -> FileResponse:
    file = open_download(find_version(project, number))
    return FileResponse(file, as_attachment=True, filename=f"model-{number}.zip")
