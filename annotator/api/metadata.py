from typing import Any

from rest_framework.metadata import SimpleMetadata


class Metadata(SimpleMetadata):
    """For OPTIONS. An endpoint's serializer is often not that of its request."""

    def determine_actions(self, request: Any, view: Any) -> dict[str, Any]:
        return {}
