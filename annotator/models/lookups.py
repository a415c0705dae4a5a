"""An id that no column can hold matches nothing, as Django has it for other fields."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import ForeignKey
from django.db.models.fields.related_lookups import RelatedExact


@ForeignKey.register_lookup
class _Exact(RelatedExact):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if isinstance(self.rhs, int) and not -(2**63) <= self.rhs < 2**63:
            raise EmptyResultSet  # SQLite would raise an OverflowError.
        return super().as_sql(compiler, connection)
