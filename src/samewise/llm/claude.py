"""One question to Claude, through the official SDK."""

import anthropic

from samewise.llm.prompt import INSTRUCTIONS, PROMPT_VERSION, Reply
from samewise.schema.adjudication import Answer
from samewise.schema.errors import SettingsError
from samewise.schema.settings import Llm

_LONGEST_REASONING = 2000
_MALFORMED = "malformed answer"
_STOPS = {
    "refusal": "refusal",
    "max_tokens": "truncated answer",
    "model_context_window_exceeded": "truncated answer",
}


class Claude:
    """The SDK's retries are off, so that each call counts against the budget."""

    def __init__(self, settings: Llm) -> None:
        self._settings = settings
        try:
            self._client = anthropic.Anthropic(
                base_url=settings.base_url, timeout=settings.timeout, max_retries=0
            )
        except Exception as error:  # the SDK and its HTTP library each have their own
            raise SettingsError(f"the LLM cannot be set up: {error}") from error
        if not (self._client.api_key or self._client.auth_token or self._client.credentials):
            raise SettingsError(
                "the LLM needs a key: set ANTHROPIC_API_KEY (to anything, for a local server)"
            )

    def close(self) -> None:
        self._client.close()

    def _reply(self, message: str) -> Reply | str:
        response = self._client.messages.create(
            model=self._settings.model,
            max_tokens=self._settings.max_tokens,
            system=INSTRUCTIONS,
            messages=[{"role": "user", "content": message}],
            output_config={
                "format": {"type": "json_schema", "schema": anthropic.transform_schema(Reply)}
            },
        )
        if response.stop_reason != "end_turn":
            return _STOPS.get(response.stop_reason or "", _MALFORMED)
        return Reply.model_validate_json(
            "".join(b.text for b in response.content if b.type == "text")
        )

    def ask(self, message: str) -> Answer | str:
        """The answer, or why there is none."""
        try:
            reply = self._reply(message)
        except anthropic.APITimeoutError:
            return "time-out"
        except anthropic.RateLimitError:
            return "rate limit"
        except anthropic.APIStatusError as error:
            return f"HTTP status {error.status_code}"
        except anthropic.AnthropicError:
            return "no connection"
        except (ValueError, TypeError, AttributeError):  # no message, or no `Reply` in it
            return _MALFORMED
        if isinstance(reply, str):
            return reply
        reasoning = reply.reasoning[:_LONGEST_REASONING].replace("\0", "")
        return Answer(reply.same, reply.confidence, reasoning, self._settings.model, PROMPT_VERSION)
