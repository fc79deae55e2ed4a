"""Traces and logs as frameworks send them, in OTLP's JSON."""

import json

from tests.producers.readers.samples import request, span

TRACE = "ab" * 16


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]


def raised(made, type, message=""):
    exception = pairs({"exception.type": type, "exception.message": message})
    return made | {
        "status": {"code": 2},
        "events": [{"name": "exception", "attributes": exception}],
    }


def vercel(trace=TRACE):
    def own(number, operation, attributes, **more):
        common = {"ai.operationId": operation, "ai.telemetry.functionId": "support"}
        return span(number, common | attributes, trace=trace, **more)

    def call(number, tool, **result):
        named = {"name": tool, "id": f"call-{number}", "args": '{"order":"A-17"}', **result}
        return own(number, "ai.toolCall", {f"ai.toolCall.{k}": v for k, v in named.items()})

    asked = [{"role": "user", "content": [{"type": "text", "text": "Refund A-17"}]}]
    shown, answer = {"ai.prompt.messages": json.dumps(asked)}, {"ai.response.text": "It must wait."}
    return request(
        own(2, "ai.generateText.doGenerate", shown),
        call(3, "lookup", result=json.dumps('in "transit"')),
        raised(call(4, "refund"), "Error", "order is not delivered yet"),
        own(5, "ai.generateText.doGenerate", answer),
        own(1, "ai.generateText", {"ai.prompt": '{"prompt":"Refund A-17"}'} | answer, root=True),
    )


def evaluations(*labels_and_traces, **attributes):
    records = [
        {
            "traceId": trace,
            "attributes": pairs(
                {"event.name": "gen_ai.evaluation.result", "gen_ai.evaluation.score.label": label}
                | attributes
            ),
        }
        for label, trace in labels_and_traces
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
