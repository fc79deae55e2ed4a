"""The SDK's own model classes run here, over a scripted transport, so the spans are real ones."""

import asyncio
import json

import agents
import httpx2
import pytest
from openai import AsyncOpenAI

from thrice.producers.adapters.openai_agents import ThriceProcessor, _advise

MODELS = [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel]


def refund(order: str) -> str:
    if order == "A-17":
        raise ValueError("order is not delivered yet")
    return "refunded"


def reply(line, number):
    """A text to say or a call's arguments, in a body that both APIs accept."""
    if isinstance(line, str):
        message = {"role": "assistant", "content": line}
        text = {"type": "output_text", "text": line, "annotations": []}
        item = {"type": "message", "role": "assistant", "status": "completed", "content": [text]}
    else:
        function = {"name": "refund", "arguments": json.dumps(line)}
        call = {"id": f"c{number}", "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
        item = {"type": "function_call", "call_id": f"c{number}", **function}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return {"id": f"r{number}", "choices": [choice], "output": [{"id": f"i{number}", **item}]}


def agent(*script, model=MODELS[0], **options):
    replies = map(reply, script, range(len(script)))
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=next(replies)))
    api = AsyncOpenAI(api_key="none", http_client=httpx2.AsyncClient(transport=transport))
    tools = [agents.function_tool(refund, **options)]
    return agents.Agent("support", model=model("scripted", api), tools=tools)


def run(agent, asked, **options):
    config = agents.RunConfig(group_id="chat-1")
    return asyncio.run(agents.Runner.run(agent, asked, run_config=config, **options))


@pytest.fixture(autouse=True)
def processor(client):
    agents.set_trace_processors([ThriceProcessor(client)])
    yield
    agents.set_trace_processors([])


@pytest.mark.parametrize("model", MODELS)
def test_a_run_is_an_episode(model, published):
    script = {"order": "A-17"}, {"order": "A-18"}, "Done."
    run(agent(*script, model=model, failure_error_function=lambda *_: "No."), "Refund my order")

    task, prompt, bad, good, answer, outcome = events = published()
    assert {event["episode"] for event in events} == {"chat-1"}
    assert (task["goal"], prompt["role"]) == ("Refund my order", "customer")
    assert (bad["tool"], bad["input"]) == ("refund", {"order": "A-17"})
    assert bad["error"] == "order is not delivered yet"
    assert (good["output"], good["error"]) == ("refunded", False)
    assert (answer["text"], outcome["success"]) == ("Done.", None)


@pytest.mark.parametrize("model", MODELS)
def test_a_conversations_history_is_not_told_again(model, published):
    support = agent("Refunded.", "Cancelled.", model=model)
    history = run(support, "Refund it").to_input_list()
    run(support, [*history, {"role": "user", "content": "No, cancel it."}])
    by_id = {message["id"]: message["text"] for message in published("message")}
    assert list(by_id.values()) == ["Refund it", "Refunded.", "No, cancel it.", "Cancelled."]


def test_a_cause_that_the_sdk_withholds_is_still_a_failure_and_comes_with_advice(published, caplog):
    _advise.cache_clear()
    run(agent({"order": "A-17"}, "Sorry."), "Refund it")
    assert published("step")[0]["error"] == "An error occurred while running the tool."
    assert "failure_error_function" in caplog.text


def test_a_call_that_waits_and_is_refused_is_no_step(published):
    support = agent({"order": "A-18"}, "I may not.", needs_approval=True)
    paused = run(support, "Refund it")
    state = paused.to_state()
    state.reject(paused.interruptions[0])
    assert run(support, state).final_output == "I may not."
    assert published("step") == []


def test_running_out_of_turns_fails_the_run(published):
    with pytest.raises(agents.MaxTurnsExceeded):
        run(agent({"order": "A-17"}), "Refund it", max_turns=1)
    assert published("outcome")[0]["success"] is False
