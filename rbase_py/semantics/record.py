"""R's named lists as typed records."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, dataclass_transform

from rbase_py.plumbing.arguments import require_type
from rbase_py.semantics.display import as_html, as_text


@dataclass_transform(eq_default=False, frozen_default=True)
class Record(Mapping[str, Any]):
    """A result with R's field names, readable as `fit.name` and as `fit["name"]`.

    A subclass only lists its fields: it becomes a frozen dataclass.
    """

    __dataclass_fields__: dict[str, Any]
    # Mapping would compare the fields, and arrays have no single truth value.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, eq=False, repr=False)(cls)

    def __getitem__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise KeyError(name)
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dataclass_fields__)

    def __len__(self) -> int:
        return len(self.__dataclass_fields__)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)


def get_field(record: Any, name: str, argument: str) -> Any:
    """Read a field of a record, or of the plain mapping that a caller gave in its place."""
    require_type(record, Mapping, argument, f"a result or a mapping with the field {name!r}")
    if name not in record:
        raise ValueError(f"{argument} has no field {name!r}; it has {list(record)}.")
    return record[name]
