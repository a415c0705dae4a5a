from typing import Any

from drf_spectacular.openapi import AutoSchema

REFUSAL = {
    "type": "object",
    "properties": {"detail": {"type": "string"}},
    "additionalProperties": {"description": "What is wrong with that field."},
}
FAILURES = {
    "4XX": "Refused. `detail` gives the cause, or each wrong field has its own.",
    "503": "An outage. Send it again after `Retry-After` seconds.",
}


class Schema(AutoSchema):
    """The OpenAPI schema also says how any request can be refused."""

    def get_operation(self, *arguments: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*arguments):
            content = {"application/json": {"schema": REFUSAL}}
            for status, description in FAILURES.items():
                response = {"description": description, "content": content}
                operation["responses"][status] = response
        return operation
