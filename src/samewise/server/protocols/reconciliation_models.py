"""The reconciliation API's requests and answers, in version 0.2."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from samewise.server.limits import MAX_BATCH, MAX_MATCHES, MAX_PAGE
from samewise.server.protocols.lookups import Scalar, Text


class Reference(TypedDict):
    id: Text
    name: NotRequired[Text | None]


class Condition(TypedDict):
    pid: Text
    v: list[Scalar | Reference | None] | Scalar | Reference | None


class ReconciliationQuery(TypedDict, total=False):
    query: Scalar | None
    type: Text | list[Text] | None
    type_strict: Literal["any", "should", "all"] | None
    limit: Annotated[int, Field(ge=0, le=MAX_MATCHES)] | None
    properties: list[Condition] | None


Batch = Annotated[dict[Text, ReconciliationQuery], Field(max_length=MAX_BATCH)]


class ExtensionQuery(TypedDict):
    ids: Annotated[list[Text], Field(max_length=MAX_BATCH)]
    properties: Annotated[list[Reference], Field(max_length=MAX_PAGE)]


class Named(TypedDict):
    id: str
    name: str


class Feature(TypedDict):
    id: str
    value: bool | float


class Candidate(Named):
    description: str
    type: list[Named]
    score: float
    match: bool
    features: list[Feature]


class Candidates(TypedDict):
    result: list[Candidate]


class Extension(TypedDict):
    meta: list[Named]
    rows: dict[str, dict[str, list[dict[str, str]]]]


class Suggestion(Named):
    description: NotRequired[str]
    notable: NotRequired[list[Named]]


class Suggestions(TypedDict):
    result: list[Suggestion]


class Proposal(TypedDict):
    type: str
    properties: list[Named]
    limit: NotRequired[int]


class Manifest(TypedDict):
    versions: list[str]
    name: str
    identifierSpace: str
    schemaSpace: str
    serviceVersion: str
    defaultTypes: list[Named]
    batchSize: int
    view: dict[str, str]
    preview: dict[str, Any]
    suggest: dict[str, dict[str, str]]
    extend: dict[str, Any]
    authentication: NotRequired[dict[str, str]]
