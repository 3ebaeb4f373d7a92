"""Put messages to the model: each once, within the budget, a few at a time."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from importlib.util import find_spec
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel

from samewise.schema.adjudication import Cache, Consultation
from samewise.schema.errors import SettingsError
from samewise.schema.progress import Progress
from samewise.schema.settings import Llm

_FAILURES_IN_A_ROW = 20  # then the service is down or the key is wrong, and the rest can wait


class Prompt[Form: BaseModel](NamedTuple):
    instructions: str
    form: type[Form]  # of the reply
    version: str
    subject: str  # what the messages are about


def as_data(tag: str, content: object) -> str:
    """JSON inside a tag. No value can close its quotes or the tag."""
    data = json.dumps(content, ensure_ascii=False).replace("<", r"\u003c").replace(">", r"\u003e")
    return f"<{tag}>\n{data}\n</{tag}>"


def _as_they_come[Form: BaseModel](
    ask: Callable[[str], Form | str], messages: dict[str, str], at_once: int
) -> Iterator[tuple[str, Form | str]]:
    waiting, running, failures = iter(messages.items()), dict[Future[Form | str], str](), 0
    with ThreadPoolExecutor(at_once) as pool:
        while True:
            room = (at_once - len(running)) * (failures < _FAILURES_IN_A_ROW)
            running |= {pool.submit(ask, message): key for key, message in islice(waiting, room)}
            if not running:
                return
            for call in wait(running, return_when=FIRST_COMPLETED).done:
                failures = failures + 1 if isinstance(call.result(), str) else 0
                yield running.pop(call), call.result()


class Caller[Form: BaseModel]:
    """Raises at once if it could not make a call, so that no work is done in vain."""

    def __init__(
        self, prompt: Prompt[Form], settings: Llm, progress: Progress, dry_run: bool
    ) -> None:
        self._prompt, self._settings, self._progress, self._claude = (
            prompt,
            settings,
            progress,
            None,
        )
        if not dry_run:
            if find_spec("anthropic") is None:
                raise SettingsError('the LLM needs an extra: pip install "samewise[llm]"')
            from samewise.llm.claude import Claude

            self._claude = Claude(settings, prompt.instructions, prompt.form)

    def key_of(self, message: str) -> str:
        server = self._settings.base_url or os.environ.get("ANTHROPIC_BASE_URL")
        asked = self._settings.model, server, self._prompt.version, message
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def _call[Kept](
        self, messages: dict[str, str], cache: Cache[Kept], keep: Callable[[Form], Kept]
    ) -> Counter[str]:
        """Answers go into the cache as they come. Returns "" for each, and each failure's cause."""
        outcomes = Counter[str]()
        if self._claude and messages:
            self._progress(
                f"Asking {self._settings.model} about {len(messages):,} {self._prompt.subject}"
            )
            with closing(self._claude) as claude:
                for key, found in _as_they_come(claude.ask, messages, self._settings.concurrency):
                    if not isinstance(found, str):
                        cache[key] = keep(found)
                    outcomes[found if isinstance(found, str) else ""] += 1
        return outcomes

    def consult[Kept](
        self, messages: Sequence[str], cache: Cache[Kept], keep: Callable[[Form], Kept]
    ) -> tuple[list[Kept | None], Consultation]:
        """Earlier messages come first in the budget. A dry run gives no answers."""
        keys = list(map(self.key_of, messages))
        new = {key: own for key, own in zip(keys, messages, strict=True) if cache.get(key) is None}
        affordable = dict(islice(new.items(), self._settings.budget))
        outcomes = self._call(affordable, cache, keep)
        asked = set(islice(affordable, outcomes.total() if self._claude else None))
        return [cache.get(key) if self._claude else None for key in keys], Consultation(
            pairs=len(keys),
            cached=sum(key not in new for key in keys),
            calls=len(asked),
            unasked=sum(key in new and key not in asked for key in keys),
            failures={cause: count for cause, count in sorted(outcomes.items()) if cause},
            dry_run=self._claude is None,
        )
