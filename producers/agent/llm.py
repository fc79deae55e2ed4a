"""A language model behind an OpenAI-compatible endpoint, or Anthropic's."""

import json
import os
import time
from typing import Any, Self

import httpx

from thrice.producers.events import clean_text

_VENDORS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
}
_ANTHROPIC_VERSION = "2023-06-01"
_ANTHROPIC_MAX_TOKENS = (4096, 16384)
"""Every model takes the first. Thinking counts too, so one that runs out is given the second."""
_CUT_SHORT = ("max_tokens", "model_context_window_exceeded", "pause_turn", "length", "model_length")
_DECLINED = ("refusal", "content_filter")
_MAX_REPLY_BYTES = 2**20
_LONGEST_PAUSE = 30.0


class ModelError(Exception):
    """The model gave no usable answer. The message says why and holds no key."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        """None if asking again at once will not help."""


class Declined(ModelError):
    """The model or its filter will not answer this prompt, though it may answer others."""


class CutShort(ModelError):
    """The model ran out of tokens. `text` is as far as it got."""

    def __init__(self, stop: str, text: str) -> None:
        super().__init__(f"the model ran out of tokens before it finished its reply ({stop})")
        self.text = text


class ChatModel:
    def __init__(
        self,
        name: str,
        *,
        url: str | None = None,
        key: str | None = None,
        api: str | None = None,
        temperature: float | None = None,
        timeout: float = 60.0,
        retries: int = 2,
    ) -> None:
        """`url` is the API's base, such as `http://localhost:11434/v1`; by default the vendor's.

        `api` is `openai` or `anthropic`. A vendor's usual key variable goes to that vendor alone.
        """
        is_anthropic = "//api.anthropic.com" in url if url else name.startswith("claude")
        self._api = api or ("anthropic" if is_anthropic else "openai")
        if self._api not in _VENDORS:
            raise ValueError(f"the model's API must be openai or anthropic, not {api!r}")
        usual, variable = _VENDORS[self._api]
        self._url = (url or usual).rstrip("/")
        if not self._url.startswith(("http://", "https://")):
            raise ValueError("the model's address must start with http:// or https://")
        if self._api == "anthropic" and not self._url.endswith("/v1"):
            self._url += "/v1"
        self._key = (key or (os.environ.get(variable, "") if self._url == usual else "")).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError("the model's key holds a character that no header can carry")
        self.name = name
        self._temperature, self._timeout, self._retries = temperature, timeout, retries
        self._http = httpx.Client(timeout=timeout)

    @classmethod
    def from_environment(cls, **options: Any) -> Self:
        """The model that `THRICE_LLM_MODEL` names, with `THRICE_LLM_URL`, `_KEY` and `_API`."""
        name, url, key, api = (
            os.environ.get(f"THRICE_LLM_{part}") for part in ("MODEL", "URL", "KEY", "API")
        )
        if not name:
            raise ValueError("THRICE_LLM_MODEL is not set; it must name a language model")
        return cls(name, url=url, key=key, api=api, **options)

    def complete(self, system: str, user: str) -> str:
        """The model's reply. A busy or unreachable endpoint is tried again, then `ModelError`."""
        for attempt in range(self._retries):
            try:
                return self._ask(system, user)
            except ModelError as error:
                if error.retry_after is None:
                    raise
                time.sleep(min(max(error.retry_after, 0.25 * 2**attempt), _LONGEST_PAUSE))
        return self._ask(system, user)

    def close(self) -> None:
        self._http.close()

    def _ask(self, system: str, user: str) -> str:
        body: dict[str, Any] = {"model": self.name, "messages": [{"role": "user", "content": user}]}
        if self._temperature is not None:
            body["temperature"] = self._temperature
        ask = self._ask_anthropic if self._api == "anthropic" else self._ask_openai
        try:
            text, stop = ask(system, body)
            text = text.strip()
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise ModelError(f"the reply is not in the form of the {self._api} API") from None
        if stop in _DECLINED:
            raise Declined(f"the model declined to answer ({stop})")
        if stop in _CUT_SHORT:
            raise CutShort(str(stop), text)
        if stop == "error":
            raise ModelError("the model failed in the middle of its reply", 0)
        return text

    def _ask_anthropic(self, system: str, body: dict[str, Any]) -> tuple[str, object]:
        """The text, and why the model stopped."""
        headers = {"anthropic-version": _ANTHROPIC_VERSION, "x-api-key": self._key}
        for tokens in _ANTHROPIC_MAX_TOKENS:
            reply = self._post(
                "/messages", headers, body | {"system": system, "max_tokens": tokens}
            )
            if (stop := reply.get("stop_reason")) != "max_tokens":
                break
        return "".join(block["text"] for block in reply["content"] if block["type"] == "text"), stop

    def _ask_openai(self, system: str, body: dict[str, Any]) -> tuple[str, object]:
        """No limit is sent, so a reply that is cut short has met the server's own."""
        messages = [{"role": "system", "content": system}, *body["messages"]]
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        reply = self._post("/chat/completions", headers, body | {"messages": messages})
        choice = reply["choices"][0]
        message = choice["message"]
        stop = "refusal" if message.get("refusal") else choice.get("finish_reason")
        unfinished = stop in _CUT_SHORT + _DECLINED  # such a reply may have no content at all
        return (message.get("content") if unfinished else message["content"]) or "", stop

    def _post(self, path: str, headers: dict[str, str], body: object) -> Any:
        deadline, data = time.monotonic() + self._timeout, b""
        headers = headers | {"Content-Type": "application/json"}
        url, content = self._url + path, json.dumps(body)
        try:
            with self._http.stream("POST", url, headers=headers, content=content) as reply:
                for piece in reply.iter_bytes():
                    data += piece
                    if len(data) > _MAX_REPLY_BYTES:
                        raise ModelError("the reply is larger than the limit of 1 MiB")
                    if time.monotonic() > deadline:  # httpx limits each read, not the whole
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise ModelError(f"the model did not answer in {self._timeout:g} s", 0) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(f"the model cannot be reached: {self._shown(error)}", 0) from None
        if reply.status_code != httpx.codes.OK:
            said = self._shown(data.decode(errors="replace"))
            raise ModelError(f"the model answered {reply.status_code}: {said}", _pause(reply))
        return json.loads(data)

    def _shown(self, problem: object) -> str:
        text = " ".join(str(problem).split())
        return clean_text(text.replace(self._key, "[key]") if self._key else text)[:200]


def _pause(reply: httpx.Response) -> float | None:
    if reply.status_code != httpx.codes.TOO_MANY_REQUESTS and not reply.is_server_error:
        return None
    asked = reply.headers.get("Retry-After", "")
    return float(asked) if asked.isdecimal() else 0.0
