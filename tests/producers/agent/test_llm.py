import json

import pytest

from tests.producers.models import ModelServer
from tests.producers.servers import silent_port
from thrice.producers import ChatModel, ModelError


@pytest.fixture
def server():
    with ModelServer(lambda system, user: f" {system}/{user}\n") as running:
        yield running


def test_the_openai_form(server):
    model = ChatModel("small", url=server.url + "/v1/", key="k1", temperature=0.1)
    assert model.complete("be brief", "안녕") == "be brief/안녕"
    [(_, headers, body)] = server.requests
    assert headers["Authorization"] == "Bearer k1"
    assert (json.loads(body)["model"], json.loads(body)["temperature"]) == ("small", 0.1)


def test_the_anthropic_form(server):
    model = ChatModel("small", url=server.url, key="k2", api="anthropic")
    assert model.complete("be brief", "hello") == "be brief/hello"
    [(_, headers, body)] = server.requests
    assert (headers["x-api-key"], headers["anthropic-version"]) == ("k2", "2023-06-01")
    assert json.loads(body)["max_tokens"] > 0


def test_a_vendors_key_goes_to_no_other_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-vendor")
    with pytest.raises(ValueError, match="THRICE_LLM_MODEL is not set"):
        ChatModel.from_environment()
    monkeypatch.setenv("THRICE_LLM_MODEL", "small")
    monkeypatch.setenv("THRICE_LLM_URL", server.url + "/v1")
    ChatModel.from_environment().complete("a", "b")
    assert "Authorization" not in server.requests[0][1]


def test_a_busy_model_is_asked_again(server):
    server.script = [(429, {"Retry-After": "0"}, b""), (529, {}, b"")]
    assert ChatModel("small", url=server.url + "/v1").complete("a", "b") == "a/b"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, b"wrong key: opensesame"), r"401: wrong key: \[key\]"),
        ((302, {"Location": "/elsewhere"}, b""), "302"),
        ((200, {}, b"<html>"), "not in the form"),
        ((200, {}, b'{"choices": []}'), "not in the form"),
        ((200, {}, b'{"choices": [{"message": {"content": 7}}]}'), "not in the form"),
        ((200, {}, b" " * 2**21), "larger than the limit"),
    ],
    ids=range(6),
)
def test_a_hopeless_reply_is_named_and_not_asked_for_again(server, reply, cause):
    server.script = [reply]
    with pytest.raises(ModelError, match=cause):
        ChatModel("small", url=server.url + "/v1", key="opensesame").complete("a", "b")
    assert len(server.requests) == 1


def anthropic(stop, text=None):
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        *[{"type": "text", "text": text}] * bool(text),
    ]
    return 200, {}, json.dumps({"content": blocks, "stop_reason": stop}).encode()


def openai(stop, **message):
    return 200, {}, json.dumps({"choices": [{"message": message, "finish_reason": stop}]}).encode()


def test_a_model_that_thinks_past_its_tokens_is_given_more(server):
    server.script = [anthropic("max_tokens")]
    assert ChatModel("small", url=server.url, api="anthropic").complete("a", "b") == "a/b"
    first, second = (json.loads(body)["max_tokens"] for _, _, body in server.requests)
    assert second > first


@pytest.mark.parametrize(
    ("api", "replies", "cause"),
    [
        ("anthropic", [anthropic("max_tokens")] * 2, "ran out of tokens.*max_tokens"),
        ("anthropic", [anthropic("max_tokens", "Never run")] * 2, "ran out of tokens"),
        ("anthropic", [anthropic("model_context_window_exceeded", "Use")], "ran out of tokens"),
        ("anthropic", [anthropic("refusal")], "declined"),
        ("openai", [openai("length", content=None)], "ran out of tokens.*length"),
        ("openai", [openai("length")], "ran out of tokens"),
        ("openai", [openai("length", content="<think>Let me")], "ran out of tokens"),
        ("openai", [openai("content_filter", content="")], "declined"),
        ("openai", [openai("stop", content=None, refusal="I cannot.")], "declined"),
        ("openai", [openai("error", content="Use")] * 3, "in the middle"),
    ],
)
def test_an_unfinished_reply_is_no_answer(server, api, replies, cause):
    server.script = list(replies)
    with pytest.raises(ModelError, match=cause):
        ChatModel("small", url=server.url + "/v1", api=api).complete("a", "b")
    assert len(server.requests) == len(replies)


def test_a_silent_model_times_out():
    with silent_port() as address, pytest.raises(ModelError, match="did not answer"):
        ChatModel("small", url=f"http://{address}", timeout=0.1, retries=0).complete("a", "b")
