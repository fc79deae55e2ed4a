"""The fingerprints under which an error just seen may already be known."""

from thrice.pipeline.detection.classify import Setting, diagnose
from thrice.pipeline.detection.output import read_output
from thrice.pipeline.detection.reports import report_fingerprint
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import INLINE, typed_call
from thrice.pipeline.parsing.replies import without_quoted


def fingerprints(error: str, action: str, tables: Overrides) -> list[str]:
    """Best first. There are several, since the episode that would decide is not known here."""
    if not error.strip():
        return []
    output, call = read_output(error), typed_call(action)
    found = [diagnose(output, call, tables, Setting(own)) for own in ("", INLINE)]
    if (general := without_quoted(found[0].line)) != found[0].line:
        found.append(diagnose(read_output(general), call, tables, Setting()))
    prints = [each.fingerprint for each in found]
    return list(dict.fromkeys([*prints, report_fingerprint("ERROR", error)]))
