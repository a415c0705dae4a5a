from annotator.models import Project, User
from annotator.services.errors import Refused
from annotator.services.events import record_event

SWITCHES = {"allows_overlap": "overlapping spans", "links_mentions": "linked mentions"}


def change_span_settings(project: Project, *, by: User, **switches: bool) -> None:
    """Switching one off removes nothing: spans and links that are stored stay."""
    if project.task != "spans":
        raise Refused("These settings are for projects that mark spans.")
    for name, is_on in switches.items():
        if getattr(project, name) != is_on:
            setattr(project, name, is_on)
            project.save(update_fields=[name])
            state = "on" if is_on else "off"
            record_event(project, by, f"switched {state} {SWITCHES[name]}")
