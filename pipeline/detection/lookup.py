"""The fingerprints under which an error just seen may already be known."""

from thrice.pipeline.detection.checks import findings_in
from thrice.pipeline.detection.classify import MAX_CHECKS, FailureContext, classify, named_check
from thrice.pipeline.detection.failure_events import report_fingerprint
from thrice.pipeline.detection.output import read_output
from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import INLINE, call_from_text
from thrice.pipeline.parsing.replies import without_quoted


def fingerprints(error: str, action: str, overrides: Overrides) -> list[str]:
    """Possible fingerprints, likeliest first. The exact one depends on the episode's state."""
    if not error.strip():
        return []
    output, call = read_output(error), call_from_text(action)
    contexts = [FailureContext(Workspace(), own) for own in ("", INLINE)]
    found = [each for context in contexts for each in classify(output, call, overrides, context)]
    if (general := without_quoted(found[0].line)) != found[0].line:
        found += classify(read_output(general), call, overrides, contexts[0])
    checks = dict.fromkeys(named_check(each).fingerprint for each in findings_in(output.text))
    prints = [*(each.fingerprint for each in found), *list(checks)[:MAX_CHECKS]]
    return list(dict.fromkeys([*prints, report_fingerprint("ERROR", error)]))
