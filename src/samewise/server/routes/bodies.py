"""What the bodies and parameters of several routes are made of."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import ConfigDict, Field, StringConstraints

from samewise.schema.limits import MAX_COLUMNS, MAX_VALUES_PER_FIELD
from samewise.server.limits import MAX_NUMBER, MAX_PAGE, MAX_TEXT

_NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store it

Text = Annotated[str, StringConstraints(max_length=MAX_TEXT, pattern=_NO_NUL)]
Number = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
PageSize = Annotated[int, Query(ge=1, le=MAX_PAGE)]

_Value = Annotated[str, Field(pattern=_NO_NUL, coerce_numbers_to_str=True)]
_Values = Annotated[list[_Value], Field(max_length=MAX_VALUES_PER_FIELD)]
ADA = {"name": "Ada Quill", "birth_date": "1981-04-02"}
Record = Annotated[
    dict[Text, Annotated[_Value | _Values | None, Field(union_mode="left_to_right")]],
    Field(max_length=MAX_COLUMNS, examples=[ADA]),
]


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})
