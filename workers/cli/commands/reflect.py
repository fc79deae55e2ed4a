"""`thrice reflect`."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.events.decoding import decode
from thrice.workers import stack_settings
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import Session, session

if TYPE_CHECKING:
    from thrice.workers.operations.reflection import LessonResult, PacketView

MAX_BYTES = 2**20
TIMEOUT_SECONDS = 120


def reflect(parser: ArgumentParser) -> Run:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--submit", metavar="FILE", help="take a model's lessons; - is standard input"
    )
    mode.add_argument("--packet", action="store_true", help="print it even if a model is set")
    parser.add_argument("--restart", action="store_true", help="begin again with the first turn")
    parser.add_argument(
        "--size", type=int, metavar="BYTES", help="smaller packets, for a model with little context"
    )
    parser.epilog = (
        "It prints the next packet of what people typed, for a model to draw lessons from. "
        "With THRICE_LLM_MODEL set, it sends each packet to that model and takes the answers."
    )
    return _run


def _run(args: Namespace) -> int:
    lessons = None if args.submit is None else _lessons(_read(args.submit))
    size = {} if args.size is None else {"size": args.size}
    with session(args) as stack:
        stack.wait_and_report(stages=["count", "archive", "listen"])
        if lessons is not None:
            results: list[LessonResult] = stack.call("reflect.submit", lessons=lessons)
        elif stack_settings.current().has_llm and not args.packet:
            results = _reflect_with_model(stack, args.restart, size)
        else:
            return _print_packet(stack.call("reflect", restart=args.restart, **size))
    if args.json:
        emit(results)
    for each in () if args.json else results:
        say(f"{each['result'].capitalize()}: {each['text']}")
        counted = f"rule {each['rule']}, from {some(each['count'], 'conversation')}; "
        say(f"  {counted * bool(each['rule'])}{each['why'].removeprefix('suggested: ')}")
    filed = sum(each["result"] != "refused" for each in results)
    remark(f"{some(filed, 'lesson')} filed." + " `thrice review` goes through them." * bool(filed))
    return int(lessons is not None and filed < len(results))


def _print_packet(packet: PacketView) -> int:
    say(msgspec.json.encode(packet).decode())
    if not packet["conversations"]:
        remark("Nobody has typed anything since the last packet; --restart begins again.")
    else:
        more = f" {some(packet['turns_left'], 'turn')} wait for the next." * bool(
            packet["turns_left"]
        )
        remark(f"Hand the answer back with `thrice reflect --submit FILE`.{more}")
    return 0


def _reflect_with_model(stack: Session, restart: bool, size: dict[str, int]) -> list[LessonResult]:
    """Send each packet to the model. If a call fails, the next run starts with that packet."""
    from thrice.producers.agent.llm import ChatModel, CutShort, Declined, ModelError

    results: list[LessonResult] = []
    settings = stack_settings.current()
    cap, timeout = settings.llm_daily_calls, settings.llm_timeout or TIMEOUT_SECONDS
    try:
        with closing(ChatModel.from_environment(timeout=timeout)) as model:
            packet: PacketView
            while (packet := stack.call("reflect", restart=restart, peek=True, **size))[
                "conversations"
            ]:
                if not stack.call("reflect.call", cap=cap):
                    remark(f"The daily cap of {cap} calls is reached; the rest can wait.")
                    break
                until, restart = packet["until"], False
                try:
                    reply = model.complete(packet["instructions"], _request(packet))
                except Declined as error:
                    results += _skip_packet(stack, error, until)
                else:
                    results += _submit_reply(stack, reply, until)
    except (ModelError, ValueError) as error:
        hint = ". A smaller --size leaves it more room" * isinstance(error, CutShort)
        raise Unavailable(
            f"reflection stopped after {some(len(results), 'lesson')}: {error}{hint}"
        ) from None
    return results


def _request(packet: PacketView) -> str:
    """The packet, and the form of the answer again, which a small model has forgotten by then."""
    from thrice.pipeline.requests.reflection import ANSWER_FORM

    data = {key: value for key, value in packet.items() if key != "instructions"}
    return f"{msgspec.json.encode(data).decode()}\n\n{ANSWER_FORM}"


def _submit_reply(stack: Session, reply: str, until: int) -> list[LessonResult]:
    """Submit the reply's lessons. An unreadable reply is skipped, so that later packets run."""
    try:
        lessons = _lessons(reply[reply.find("{") : reply.rfind("}") + 1] or reply)
        return list(stack.call("reflect.submit", lessons=lessons, until=until))
    except InvalidRequest as error:
        return _skip_packet(stack, error, until)


def _skip_packet(stack: Session, why: Exception, until: int) -> list[LessonResult]:
    remark(f"thrice: the model's answer to one packet was passed over: {why}")
    return list(stack.call("reflect.submit", lessons=[], until=until))


def _read(name: str) -> str:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InvalidRequest(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        raise InvalidRequest(f"{name} is not valid {error.encoding}; save it as UTF-8") from None


def _lessons(text: str) -> list[Any]:
    """Parse the lessons from a model's reply, which may wrap its JSON in prose and a code block."""
    block = re.search(r"(?s)```(?:json)?(.*)```", text)
    try:
        given = msgspec.json.decode(block[1] if block and text.lstrip()[0] not in "{[" else text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidRequest(f"the lessons are not JSON: {error}") from None
    lessons = given.get("lessons") if isinstance(given, dict) else given
    if not isinstance(lessons, list):
        raise InvalidRequest(
            'the lessons must be a list, as in {"lessons": [{"text", "citations"}]}'
        )
    return lessons
