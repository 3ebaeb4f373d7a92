"""One question to Claude, through the official SDK."""

import anthropic
from pydantic import BaseModel

from samewise.schema.errors import SettingsError
from samewise.schema.settings import Llm

_MALFORMED = "malformed answer"
_STOPS = {
    "refusal": "refusal",
    "max_tokens": "truncated answer",
    "model_context_window_exceeded": "truncated answer",
}


class Claude[Form: BaseModel]:
    """The SDK's retries are off, so that each call counts against the budget."""

    def __init__(self, settings: Llm, instructions: str, form: type[Form]) -> None:
        self._settings, self._instructions, self._form = settings, instructions, form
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

    def _reply(self, message: str) -> Form | str:
        response = self._client.messages.create(
            model=self._settings.model,
            max_tokens=self._settings.max_tokens,
            system=self._instructions,
            messages=[{"role": "user", "content": message}],
            output_config={
                "format": {"type": "json_schema", "schema": anthropic.transform_schema(self._form)}
            },
        )
        if response.stop_reason != "end_turn":
            return _STOPS.get(response.stop_reason or "", _MALFORMED)
        return self._form.model_validate_json(
            "".join(b.text for b in response.content if b.type == "text")
        )

    def ask(self, message: str) -> Form | str:
        """The answer, or why there is none."""
        try:
            return self._reply(message)
        except anthropic.APITimeoutError:
            return "time-out"
        except anthropic.RateLimitError:
            return "rate limit"
        except anthropic.APIStatusError as error:
            return f"HTTP status {error.status_code}"
        except anthropic.AnthropicError:
            return "no connection"
        except (
            ValueError,
            TypeError,
            AttributeError,
        ):  # no message, or no reply of this form in it
            return _MALFORMED
