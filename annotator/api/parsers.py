from collections.abc import Mapping
from typing import IO, Any

import orjson
from rest_framework import parsers
from rest_framework.exceptions import ParseError


class JSONParser(parsers.JSONParser):
    """Refuses half a surrogate pair and deep nesting, on which later steps crash."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        encoding = (parser_context or {}).get("encoding", "utf-8")
        try:
            body = orjson.loads(stream.read().decode(encoding))
            orjson.dumps(body)  # It stops at 255 levels, where reading goes to 1,024.
        except (ValueError, TypeError, LookupError) as error:
            raise ParseError(f"JSON parse error - {error}") from None
        return body
