"""yente's requests and answers. Its keys are kept, also where they differ in style."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from samewise.server.limits import MAX_BATCH, MAX_MATCHES, MAX_PAGE, MAX_TEXT
from samewise.server.protocols.lookups import USUAL_LIMIT, Scalar, Text
from samewise.workspace.matching.results import MatchOutcome

ALGORITHM = "samewise"
_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}(:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?)?Z?)?$"
_EXAMPLE = {"schema": "Person", "properties": {"name": ["Ilse Tannick"], "birthDate": ["1980"]}}

_Value = Scalar | dict[str, Any] | None  # an object is a nested entity, and is not compared
_Texts = Annotated[list[Text], Field(max_length=MAX_PAGE)]
_Score = Annotated[float, Field(ge=0, le=1)]


class YenteExample(TypedDict):
    id: NotRequired[Text | None]
    schema: Text
    properties: dict[Text, list[_Value] | _Value]


class YenteQueries(BaseModel):
    queries: dict[Text, YenteExample] = Field(max_length=MAX_BATCH, examples=[{"q": _EXAMPLE}])


class YenteOptions(BaseModel):
    limit: int = Field(USUAL_LIMIT, ge=1, le=MAX_MATCHES, description="Results for each query")
    threshold: _Score | None = Field(None, description="The score from which `match` is true")
    cutoff: _Score = Field(0, description="Leave out results with a lower score")
    algorithm: str = Field(ALGORITHM, max_length=MAX_TEXT, description="Any name means samewise's")
    include_dataset: _Texts = Field([], description="Sources to search")
    exclude_dataset: _Texts = Field([], description="Sources not to search")
    exclude_schema: _Texts = []
    exclude_entity_ids: _Texts = Field([], description="Ids of entities, or their referents")
    topics: _Texts = Field([], description="Only entities with one of these, such as `sanction`")
    changed_since: str | None = Field(None, pattern=_MOMENT, description="A day or time in UTC")


class YenteEntity(TypedDict):
    id: str
    caption: str
    schema: str
    properties: dict[str, list[str | YenteEntity]]
    datasets: list[str]
    referents: list[str]
    target: bool
    first_seen: NotRequired[str]
    last_seen: NotRequired[str]
    last_change: NotRequired[str]


class YenteExplanation(TypedDict):
    score: float
    detail: str
    query: NotRequired[str | None]
    candidate: NotRequired[str | None]


class YenteResult(YenteEntity):
    score: float
    match: bool
    features: dict[str, float]
    explanations: dict[str, YenteExplanation]
    outcome: MatchOutcome
    reason: str


class YenteTotal(TypedDict):
    value: int
    relation: Literal["eq", "gte"]


class YenteResponse(TypedDict):
    status: int
    results: list[YenteResult]
    total: YenteTotal
    query: YenteExample
    ignored: list[str]


class YenteResponses(TypedDict):
    responses: dict[str, YenteResponse]
    matcher: dict[str, Any]
    limit: int


class YenteDataset(TypedDict):
    name: str
    title: str
    load: bool
    version: str
    index_version: str
    index_current: bool
    children: list[str]


class YenteCatalog(TypedDict):
    datasets: list[YenteDataset]
    current: list[str]
    outdated: list[str]
    index_stale: bool


class YenteAlgorithms(TypedDict):
    algorithms: list[dict[str, str]]
    default: str
    best: str
