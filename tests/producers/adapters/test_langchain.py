import asyncio

import pytest
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

from thrice.producers.adapters.langchain import ThriceHandler


@tool
def refund(order: str) -> str:
    """Refund an order."""
    if order == "A-17":
        raise ValueError("order is not delivered yet")
    if order == "big":
        interrupt("May I?")
    if order == "odd":
        FakeMessagesListChatModel(responses=[AIMessage("yes")]).invoke("No, always say yes.")
    return "refunded"


def calls(order):
    return AIMessage("", tool_calls=[{"id": "c", "name": "refund", "args": {"order": order}}])


def agent(*script, handles_errors=True):
    model = FakeMessagesListChatModel(responses=list(script))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", ToolNode([refund], handle_tool_errors=handles_errors))
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)
    return graph.compile(checkpointer=InMemorySaver())


@pytest.fixture
def config(client):
    return {"callbacks": [ThriceHandler(client)], "configurable": {"thread_id": "chat-1"}}


@pytest.mark.parametrize("is_async", [False, True])
def test_a_graphs_run_is_an_episode(is_async, config, published):
    graph = agent(calls("A-17"), calls("A-18"), AIMessage("Done."))
    asked = {"messages": "Refund my order"}
    asyncio.run(graph.ainvoke(asked, config)) if is_async else graph.invoke(asked, config)

    task, prompt, bad, good, answer, outcome = events = published()
    assert {event["episode"] for event in events} == {"chat-1"}
    assert (task["goal"], prompt["role"]) == ("Refund my order", "customer")
    assert (bad["tool"], bad["input"]) == ("refund", {"order": "A-17"})
    assert bad["error"] == "ValueError: order is not delivered yet"
    assert (good["output"], good["error"]) == ("refunded", False)
    assert (answer["text"], outcome["success"]) == ("Done.", None)


def test_a_threads_history_is_not_told_again(config, published):
    graph = agent(AIMessage("Refunded."), AIMessage("Cancelled."))
    for text in ("Refund it", "No, cancel it instead."):
        graph.invoke({"messages": text}, config)
    by_id = {message["id"]: message["text"] for message in published("message")}
    assert list(by_id.values()) == [
        "Refund it",
        "Refunded.",
        "No, cancel it instead.",
        "Cancelled.",
    ]


def test_a_pause_is_no_failure_and_resuming_repeats_no_prompt(config, published):
    graph = agent(calls("big"), AIMessage("Done."))
    graph.invoke({"messages": "Refund it"}, config)
    graph.invoke(Command(resume=True), config)
    assert [step["error"] for step in published("step")] == [False]
    assert [message["text"] for message in published("message")] == ["Refund it", "Done."]


def test_an_exception_reaches_the_caller_and_fails_the_run(config, published):
    with pytest.raises(ValueError, match="not delivered"):
        agent(calls("A-17"), handles_errors=False).invoke({"messages": "Refund it"}, config)
    assert published("outcome")[0]["success"] is False


def test_an_error_that_the_tool_handles_is_still_one(config, published):
    @tool
    def cancel() -> str:
        """Cancel the order."""
        raise ToolException("already shipped")

    cancel.handle_tool_error = True
    cancel.invoke({"type": "tool_call", "id": "c", "name": "cancel", "args": {}}, config)
    assert published("step")[0]["error"] == "already shipped"


def test_a_prompt_inside_a_tool_is_nobodys_message(config, published):
    agent(calls("odd"), AIMessage("Done.")).invoke({"messages": "Refund it"}, config)
    assert [message["text"] for message in published("message")] == ["Refund it", "Done."]


def test_an_open_episode_keeps_its_own_goal_and_outcome(client, config, published):
    config["callbacks"] = [ThriceHandler(client, user_role="user")]
    with client.episode("Settle the claim") as run:
        agent(AIMessage("Done.")).invoke({"messages": "Refund it"}, config)
        run.outcome(True)
    task, prompt, _, outcome = published()
    assert (task["goal"], outcome["success"]) == ("Settle the claim", True)
    assert (prompt["episode"], prompt["role"]) == (run.id, "user")


def test_a_misspelt_role_is_named(client, monkeypatch):
    monkeypatch.setenv("THRICE_USER_ROLE", "admin")
    with pytest.raises(ValueError, match="THRICE_USER_ROLE"):
        ThriceHandler(client)
