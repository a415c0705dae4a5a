from annotator.models import Project
from annotator.services.errors import Refused


def change_span_settings(project: Project, **switches: bool) -> None:
    """Switching one off removes nothing: spans and links that are stored stay."""
    if project.task != "spans":
        raise Refused("These settings are for projects that mark spans.")
    vars(project).update(switches)
    project.save(update_fields=list(switches))
