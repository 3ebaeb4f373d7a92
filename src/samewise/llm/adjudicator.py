"""Put questions to the model: each once, within the budget, a few at a time."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from importlib.util import find_spec
from itertools import islice

from samewise.llm.prompt import PROMPT_VERSION, message_for
from samewise.schema.adjudication import Answer, AnswerCache, Consultation, Question
from samewise.schema.errors import SettingsError
from samewise.schema.progress import Progress
from samewise.schema.settings import Llm

_FAILURES_IN_A_ROW = 20  # then the service is down or the key is wrong, and the rest can wait


def _as_they_come(
    ask: Callable[[str], Answer | str], messages: dict[str, str], at_once: int
) -> Iterator[tuple[str, Answer | str]]:
    waiting, running, failures = iter(messages.items()), dict[Future[Answer | str], str](), 0
    with ThreadPoolExecutor(at_once) as pool:
        while True:
            room = (at_once - len(running)) * (failures < _FAILURES_IN_A_ROW)
            running |= {pool.submit(ask, message): key for key, message in islice(waiting, room)}
            if not running:
                return
            for call in wait(running, return_when=FIRST_COMPLETED).done:
                failures = failures + 1 if isinstance(call.result(), str) else 0
                yield running.pop(call), call.result()


class LlmAdjudicator:
    """Raises at once if it could not make a call, so that no work is done in vain."""

    def __init__(self, settings: Llm, progress: Progress, *, dry_run: bool = False) -> None:
        self._settings, self._progress, self._claude = settings, progress, None
        if not dry_run:
            if find_spec("anthropic") is None:
                raise SettingsError('the LLM needs an extra: pip install "samewise[llm]"')
            from samewise.llm.claude import Claude

            self._claude = Claude(settings)

    def key_of(self, question: Question) -> str:
        server = self._settings.base_url or os.environ.get("ANTHROPIC_BASE_URL")
        asked = self._settings.model, server, PROMPT_VERSION, message_for(question)
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def _call(self, messages: dict[str, str], cache: AnswerCache) -> Counter[str]:
        """Answers go into the cache as they come. Returns "" for each, and each failure's cause."""
        outcomes = Counter[str]()
        if self._claude and messages:
            self._progress(f"Asking {self._settings.model} about {len(messages):,} pairs")
            with closing(self._claude) as claude:
                for key, found in _as_they_come(claude.ask, messages, self._settings.concurrency):
                    if isinstance(found, Answer):
                        cache[key] = found
                    outcomes[found if isinstance(found, str) else ""] += 1
        return outcomes

    def consult(
        self, questions: Sequence[Question], cache: AnswerCache
    ) -> tuple[list[Answer | None], Consultation]:
        """Earlier questions come first in the budget. A dry run gives no answers."""
        keys = list(map(self.key_of, questions))
        new = {k: q for k, q in zip(keys, questions, strict=True) if cache.get(k) is None}
        messages = {key: message_for(new[key]) for key in islice(new, self._settings.budget)}
        outcomes = self._call(messages, cache)
        asked = set(islice(messages, outcomes.total() if self._claude else None))
        answers = [cache.get(key) if self._claude else None for key in keys]
        sure = [a.same for a in answers if a and a.confidence >= self._settings.confidence]
        return answers, Consultation(
            pairs=len(keys),
            cached=sum(key not in new for key in keys),
            calls=len(asked),
            unasked=sum(key in new and key not in asked for key in keys),
            same=sum(sure),
            different=len(sure) - sum(sure),
            unsure=sum(map(bool, answers)) - len(sure),
            failures={cause: count for cause, count in sorted(outcomes.items()) if cause},
            dry_run=self._claude is None,
        )
