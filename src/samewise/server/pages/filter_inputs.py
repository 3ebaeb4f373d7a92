"""What the filters of a page may hold. A form sends an empty box as "", which is no bound."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from samewise.server.limits import MAX_NUMBER, MAX_TEXT

_BLANK_IS_NONE = BeforeValidator(lambda given: None if given == "" else given)

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Score = Annotated[Annotated[float, Field(ge=0, le=1)] | None, _BLANK_IS_NONE]
Days = Annotated[Annotated[int, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)] | None, _BLANK_IS_NONE]
