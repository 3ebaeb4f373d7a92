"""The parts of a BODS 0.4 statement that are read, and what its interest types mean here."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from samewise.schema.relationships import (
    CONTROL,
    DIRECTORSHIP,
    OTHER_INTEREST,
    PROFITS,
    SHARES,
    VOTES,
)

# The first of each meaning is the one that exports give it.
INTEREST_TYPES = {
    SHARES: ("shareholding", "unknownInterest", "unpublishedInterest"),
    VOTES: ("votingRights",),
    PROFITS: (
        "rightsToProfitOrIncome", "rightsToSurplusAssetsOnDissolution",
        "rightToProfitOrIncomeFromAssets",
    ),
    CONTROL: (
        "otherInfluenceOrControl", "appointmentOfBoard", "controlViaCompanyRulesOrArticles",
        "controlByLegalFramework", "settlor", "trustee", "protector",
        "beneficiaryOfLegalArrangement", "nominator",
    ),
    OTHER_INTEREST: (
        "rightsGrantedByContract", "conditionalRightsGrantedByContract", "enjoymentAndUseOfAssets",
        "nominee",
    ),
    DIRECTORSHIP: ("boardMember", "boardChair", "seniorManagingOfficial"),
}  # fmt: skip


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Place(_Part):
    code: str | None = None
    name: str | None = None

    @property
    def text(self) -> str:
        return self.code or self.name or ""


class Address(_Part):
    address: str | None = None
    post_code: str | None = None
    country: Place | None = None


class Identifier(_Part):
    id: str | None = None
    scheme: str | None = None


class Name(_Part):
    type: str | None = None
    full_name: str | None = None
    given_name: str | None = None
    patronymic_name: str | None = None
    family_name: str | None = None

    @property
    def text(self) -> str:
        parts = self.given_name, self.patronymic_name, self.family_name
        return self.full_name or " ".join(filter(None, parts))


class Coded(_Part):
    type: str | None = None
    status: str | None = None
    reason: str | None = None
    has_public_listing: bool | None = None


class Party(_Part):
    """A person's or an entity's details."""

    name: str | None = None
    names: list[Name] = []
    alternate_names: list[str] = []
    identifiers: list[Identifier] = []
    addresses: list[Address] = []
    nationalities: list[Place] = []
    jurisdiction: Place | None = None
    place_of_birth: Address | None = None
    birth_date: str | None = None
    death_date: str | None = None
    founding_date: str | None = None
    dissolution_date: str | None = None
    entity_type: Coded | None = None
    political_exposure: Coded | None = None
    public_listing: Coded | None = None


class Share(_Part):
    exact: str | None = None
    minimum: str | None = None
    maximum: str | None = None
    exclusive_minimum: str | None = None
    exclusive_maximum: str | None = None

    @property
    def text(self) -> str | None:
        low = self.minimum or (self.exclusive_minimum and f">{self.exclusive_minimum}")
        high = self.maximum or (self.exclusive_maximum and f"<{self.exclusive_maximum}")
        return self.exact or (f"{low or 0}-{high or 100}" if low or high else None)


class Interest(_Part):
    type: str | None = None
    direct_or_indirect: str | None = None
    beneficial_ownership_or_control: bool | None = None
    share: Share | None = None
    start_date: str | None = None
    end_date: str | None = None


class Relationship(_Part):
    subject: str | Coded
    interested_party: str | Coded
    interests: list[Interest] = []


class _Statement(_Part):
    record_id: str = Field(min_length=1)
    record_status: str | None = None
    statement_date: str = Field(
        default="1900-01-01", pattern=r"^\d{4}-\d\d-\d\d([T ][\d:.+Zz-]*)?$"
    )


class PartyStatement(_Statement):
    record_type: Literal["person", "entity"]
    record_details: Party


class RelationshipStatement(_Statement):
    record_type: Literal["relationship"]
    record_details: Relationship


Statement = Annotated[PartyStatement | RelationshipStatement, Field(discriminator="record_type")]
