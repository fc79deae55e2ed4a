"""Verdicts on traced runs: the event `gen_ai.evaluation.result`, in a log or on a span."""

from typing import NamedTuple

from thrice.producers.readers.reader import Json, objects, part, run_name, text_of
from thrice.producers.readers.spans import CONVERSATION, attributes_of, hex_id

EVENT = "gen_ai.evaluation.result"

_VERDICTS = {
    **dict.fromkeys(("pass", "passed", "correct", "success"), True),
    **dict.fromkeys(("fail", "failed", "incorrect", "failure"), False),
}


class Evaluation(NamedTuple):
    trace: str
    span: str
    success: bool
    conversation: str
    project: str
    id: str
    """Of the outcome that it becomes."""


def outcome_id(trace: str) -> str:
    """A trace has one logged verdict: the first."""
    return f"{trace}:verdict"


def verdict(attributes: Json) -> bool | None:
    """Only a label decides: each evaluator has its own scale for scores."""
    return _VERDICTS.get(str(attributes.get("gen_ai.evaluation.score.label")).lower())


def evaluations_of(request: Json) -> list[Evaluation]:
    """The log records that hold a verdict. Failures come first, so that they prevail."""
    found = []
    for batch in objects(request.get("resourceLogs")):
        resource = attributes_of(part(batch, "resource").get("attributes"))
        for scope in objects(batch.get("scopeLogs")):
            for record in objects(scope.get("logRecords")):
                own = attributes_of(record.get("attributes"))
                name = text_of(record.get("eventName") or own.get("event.name"))
                if name == EVENT and (success := verdict(own)) is not None:
                    found.append(_evaluation(record, resource | own, success))
    return sorted(found, key=lambda evaluation: evaluation.success)


def _evaluation(record: Json, attributes: Json, success: bool) -> Evaluation:
    trace, span = _id(record.get("traceId")), _id(record.get("spanId"))
    conversation = str(next(filter(None, map(attributes.get, CONVERSATION)), ""))
    id = outcome_id(trace or run_name(conversation, record))
    project = text_of(attributes.get("thrice.project"))
    return Evaluation(trace, span, success, conversation, project, id)


def _id(value: object) -> str:
    """An id of zeros means that there is none."""
    id = hex_id(value, 0)
    return id if id.strip("0") else ""
