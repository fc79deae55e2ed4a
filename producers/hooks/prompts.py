"""What people and the agent say, as events."""

from collections.abc import Iterator

from thrice.producers.events.harness_text import typed_text
from thrice.producers.events.ids import prompt_id, task_id
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.session_state import SessionState, nth
from thrice.producers.hooks.transcripts import Unread, copilot_replies
from thrice.producers.readers.reader import Json


def prompt_events(call: HookCall, state: SessionState) -> Iterator[Json]:
    """The prompt, after whatever came before it unseen. Machine text yields no event."""
    unread = Unread(call, state)
    yield from unread.events
    if not (text := typed_text(call.text("prompt"))):
        return
    episode = call.episode or call.nonce
    if not state["prompts"]:
        yield {"kind": "task", "id": task_id(episode), "goal": text}
    turn = turn_of(call, state, text)
    turns = state["prompts"].setdefault(prompt_id("", text), [])
    if turn not in turns:
        turns.append(turn)
    if not call.is_subagent:  # a subagent is prompted by an agent, not by a person
        yield {
            "kind": "message",
            "id": prompt_id(episode, text, turns.index(turn) + 1),
            "role": call.role,
            "text": text,
            "interrupted": unread.interrupted or None,
        }


def reply_events(call: HookCall, state: SessionState) -> Iterator[Json]:
    """The turn's end. The transcript may lag, and then the payload has the last words."""
    events = Unread(call, state).events + copilot_replies(call, state)
    yield from events
    text = call.text("last_assistant_message", "text", "prompt_response").strip()
    if text and not any(event.get("text", "").strip() == text for event in events):
        state["said"] = prompt_id("", text)
        turn = turn_of(call, state, text)
        yield {"kind": "message", "id": prompt_id(turn, text), "role": "assistant", "text": text}


def turn_of(call: HookCall, state: SessionState, words: str) -> str:
    """A name for the turn in which these words are said, the same if the hook is called twice."""
    if call.lacks_ids:
        return f"{call.episode}:{nth(state, call, prompt_id(call.event, words))}"
    return call.text("prompt_id", "turn_id", "generation_id") or call.nonce
