"""The Django admin: accounts, who is in which project, and exports."""

from typing import cast

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase

from annotator.models import Membership, Project, Role, User
from annotator.services.access import open_project

admin.site.site_header = admin.site.site_title = "Handful admin"
admin.site.register(User, UserAdmin)
admin.site.unregister(Group)


class MembershipInline(admin.TabularInline):
    model = Membership
    extra = 1


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):
    """Projects are made, changed and deleted in the app, where their rules are."""

    list_display = ["name", "kind", "created_at"]
    fields = readonly_fields = ("name", "kind", "created_at")
    inlines = [MembershipInline]
    actions = ["export_jsonl", "export_csv"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    @admin.action(description="Export labelled items as JSON Lines")
    def export_jsonl(
        self, request: HttpRequest, projects: QuerySet[Project]
    ) -> HttpResponseBase | None:
        return _export_one(request, projects, "jsonl")

    @admin.action(description="Export labelled items as CSV")
    def export_csv(
        self, request: HttpRequest, projects: QuerySet[Project]
    ) -> HttpResponseBase | None:
        return _export_one(request, projects, "csv")


def _export_one(
    request: HttpRequest, projects: QuerySet[Project], format_key: str
) -> HttpResponseBase | None:
    # Every command loads this module, and these load every file format.
    from annotator.services.export_options import ExportOptions
    from annotator.views.downloads import export_response

    if len(projects) != 1:
        messages.error(request, "Select one project: each has a file of its own.")
        return None
    project, _ = open_project(cast(User, request.user), projects[0].pk, needs=Role.LEAD)
    return export_response(project, ExportOptions(format_key))
