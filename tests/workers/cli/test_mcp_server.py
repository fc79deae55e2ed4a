"""`thrice mcp` as a process, spoken to by the SDK's own client."""

import asyncio

from mcp import Client, StdioServerParameters

from tests.harness import THRICE, Stack

REPORT = {"cause": "The Makefile has no migrate target", "lesson": "Run `alembic upgrade head`."}


def converse(stack, name, talk, **options):
    words = ["mcp", "--project", name]
    server = StdioServerParameters(command=THRICE, args=words, env=stack.env)

    async def main():
        async with Client(server, **options) as client:
            return await talk(client)

    return asyncio.run(main())


def test_reports_become_a_rule_that_a_lookup_finds_and_examples_are_served(project):
    run = {"episode": "run-1"}
    project.publish(
        {"kind": "task", "goal": "Add a coupon field to the cart", **run},
        {"kind": "step", "tool": "bash", "input": "bin/test", "exit_code": 0, **run},
        {"kind": "outcome", "success": True, **run},
    )

    async def talk(client):
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {"guardrails", "examples", "report_failure", "reflect", "submit_lessons"}
        replies = [await client.call_tool("report_failure", REPORT) for _ in range(3)]
        assert "1 of 3" in replies[0].content[0].text
        project.wait()
        found = await client.call_tool("guardrails", {"action": "make migrate"})
        assert REPORT["lesson"] in found.structured_content["guardrails"][0]["text"]
        found = await client.call_tool("examples", {"goal": "Add a gift field to the cart"})
        assert [example["episode"] for example in found.structured_content["examples"]] == ["run-1"]

        for tool, arguments, reason in [
            ("report_failure", {"cause": " "}, "needs cause"),
            ("report_failure", REPORT | {"type": "OOPS"}, "RETRY_EXCEEDED"),
            ("guardrails", {}, "give a task"),
        ]:
            refusal = await client.call_tool(tool, arguments)
            assert refusal.is_error
            assert reason in refusal.content[0].text

    converse(project.stack, project.name, talk)
    assert REPORT["lesson"] in project.read()


def test_an_older_client_s_first_call_starts_the_stack_and_nothing_is_lost(tmp_path):
    stack = Stack(tmp_path)

    async def talk(client):
        assert stack.run("status", check=False).returncode == 1
        assert not (await client.call_tool("report_failure", REPORT)).is_error
        return stack.json("records", "--project", "shop")

    try:
        assert len(converse(stack, "shop", talk, mode="legacy")) == 1
    finally:
        stack.run("down")
