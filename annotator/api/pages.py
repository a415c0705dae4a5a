from rest_framework.pagination import CursorPagination


class Pages(CursorPagination):
    """A cursor costs the same on every page, and skips no row while others write."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000
