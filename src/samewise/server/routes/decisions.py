"""What waits for a person, and their answers."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from samewise.schema.strict import Strict
from samewise.server.context import Reader, Writer
from samewise.server.routes.bodies import Number, PageSize, Text, example
from samewise.workspace.reading.queue import Queue
from samewise.workspace.reports import Report

router = APIRouter(tags=["Decisions"])

_LeadVerdict = Literal["confirmed", "dismissed", "open"]


class _Noted(Strict):
    why: Text | None = Field(None, description="A note for the log.")


class Decision(_Noted):
    model_config = example(left="customers:4", right="partners:P-03", decision="same")
    left: Text
    right: Text
    decision: Literal["same", "different", "unsure"]
    if_open: bool = Field(False, description="Refuse unless the two still wait for review.")


class Split(_Noted):
    record: Text


class Pick(_Noted):
    record: Text
    field: Text
    if_open: bool = Field(False, description="Refuse if the conflict is settled already.")


class MutationAnswer(_Noted):
    answer: Literal["approve", "reject"]


class LeadVerdict(_Noted):
    predecessor: Text
    successor: Text
    verdict: _LeadVerdict
    expected: _LeadVerdict | None = Field(None, description="Refuse unless this verdict stands.")


class Undo(_Noted):
    event: Number


@router.get("/queue")
def queue(workspace: Reader, limit: PageSize = 100) -> Queue:
    """Review tasks, conflicts, held mutations and gaps."""
    return workspace.queue(limit)


@router.post("/decisions")
def decide(body: Decision, workspace: Writer) -> Report:
    """Say whether two records or entities are the same."""
    return workspace.decide(
        body.left, body.right, body.decision, if_open=body.if_open, why=body.why
    )


@router.post("/splits")
def split(body: Split, workspace: Writer) -> Report:
    """Part a record from the rest of its entity."""
    return workspace.split(body.record, why=body.why)


@router.post("/picks")
def pick(body: Pick, workspace: Writer) -> Report:
    """Settle a conflict in favour of a record's value, or of a statement's share."""
    return workspace.pick(body.record, body.field, if_open=body.if_open, why=body.why)


@router.post("/mutations/{mutation}")
def answer(mutation: Number, body: MutationAnswer, workspace: Writer) -> Report:
    """Approve or reject a held change to a golden value."""
    act = workspace.approve if body.answer == "approve" else workspace.reject
    return act(mutation, why=body.why)


@router.post("/verdicts")
def judge(body: LeadVerdict, workspace: Writer) -> Report:
    """Confirm, dismiss or reopen a successor lead."""
    lead = body.predecessor, body.successor
    return workspace.judge(*lead, body.verdict, expected=body.expected, why=body.why)


@router.post("/undo")
def undo(body: Undo, workspace: Writer) -> Report:
    """Reverse the decision or merge with this number in the log."""
    return workspace.undo(body.event, why=body.why)
