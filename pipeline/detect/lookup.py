"""The fingerprints under which an error just seen may already be known."""

from thrice.pipeline.detect.calls import typed_call
from thrice.pipeline.detect.diagnosis import Setting, diagnose
from thrice.pipeline.detect.output import read_output
from thrice.pipeline.detect.reports import report_fingerprint
from thrice.pipeline.detect.tables import Tables


def fingerprints(error: str, action: str, tables: Tables) -> list[str]:
    """Best first. There are several, since the episode that would decide is not known here."""
    if not error.strip():
        return []
    output, call = read_output(error), typed_call(action)
    found = [
        diagnose(output, call, tables, Setting(own_script=own)).fingerprint for own in (False, True)
    ]
    return list(dict.fromkeys([*found, report_fingerprint("ERROR", error)]))
