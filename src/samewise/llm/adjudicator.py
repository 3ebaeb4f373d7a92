"""Ask the model whether pairs of records are the same."""

from collections.abc import Sequence
from dataclasses import replace

from samewise.llm.calling import Caller, Prompt
from samewise.llm.prompt import INSTRUCTIONS, PROMPT_VERSION, Reply, message_for
from samewise.schema.adjudication import Answer, AnswerCache, Consultation, Question
from samewise.schema.progress import Progress
from samewise.schema.settings import Llm

_LONGEST_REASONING = 2000


class LlmAdjudicator:
    def __init__(self, settings: Llm, progress: Progress, *, dry_run: bool = False) -> None:
        prompt = Prompt(INSTRUCTIONS, Reply, PROMPT_VERSION, "pairs")
        self._settings, self._caller = settings, Caller(prompt, settings, progress, dry_run)

    def key_of(self, question: Question) -> str:
        return self._caller.key_of(message_for(question))

    def _answer(self, reply: Reply) -> Answer:
        reasoning = reply.reasoning[:_LONGEST_REASONING].replace("\0", "")
        return Answer(reply.same, reply.confidence, reasoning, self._settings.model, PROMPT_VERSION)

    def consult(
        self, questions: Sequence[Question], cache: AnswerCache
    ) -> tuple[list[Answer | None], Consultation]:
        answers, counts = self._caller.consult(
            list(map(message_for, questions)), cache, self._answer
        )
        sure = [a.same for a in answers if a and a.confidence >= self._settings.confidence]
        unsure = sum(map(bool, answers)) - len(sure)
        return answers, replace(
            counts, same=sum(sure), different=len(sure) - sum(sure), unsure=unsure
        )
