"""Every Redis key that thrice uses, with its type and what bounds it. RQ's start with `rq:`.

Those that publishers use are spelled in `producers`, and named again here.
"""

from thrice.producers.events import codec
from thrice.producers.transport import redis as link
from thrice.producers.transport import rpc

FORMAT = "thrice:format"
"""String: the version of this layout."""
STAMP = "thrice:stamp"
"""Hash: the stack's `identity`, and the positions `offered` to the archive and `archived` by it."""
MISMATCH = "thrice:mismatch"
"""String that expires in seconds: how Redis and the keeper's archive disagree, while they do."""
GAUGES = "thrice:gauges"
"""Hash that expires in minutes: what only the keeper can measure."""
EMBEDDING = "thrice:embedding"
"""List: patterns that wait for a worker to embed them."""
EVENTS = codec.STREAMS
"""Streams: events as published. The commit that counts an entry also trims it."""
DEAD_LETTERS = "thrice:dead-letters"
"""Stream: the newest entries that could not be taken, redacted, each with the reason."""
PROJECTS = "thrice:projects"
"""Set: every project's name."""
DEFAULT_PROJECT = "thrice:default-project"
"""String: the project of events that name none."""
COUNTERS = "thrice:counters"
"""Hash: running totals, for metrics."""
TICKET = "thrice:ticket"
"""String: a number that rises whenever a stage is given work."""
WAKE = "thrice:wake"
"""Stream of one entry: a new one wakes the dispatchers."""
PROBLEMS = "thrice:problems"
"""Hash: `stage/project` to why that stage is stuck, until it next succeeds."""
PROCESSES = "thrice:processes"
"""Hash: id to a process's description. It counts for as long as the lease of that id does."""
KEEPER_QUEUE = rpc.KEEPER_QUEUE
"""List: calls of operations that wait for the keeper."""
FULL = link.FULL
"""String that expires in seconds: why publishers must wait, while they must."""
PUBLISHERS = "thrice:publishers"
"""Sorted set: projects, by when they last published over HTTP."""
TRACES_SENT = "thrice:traces:sent"
"""Sorted set of the last day: projects, by when they last sent spans."""
TRACES_UNDERSTOOD = "thrice:traces:understood"
"""Sorted set of the last day: projects, by when one of their spans was last understood."""
SCRATCH = "thrice:scratch"
"""Stream that exists only while one script runs."""
TOKENS = "thrice:tokens"
"""Hash: the hash of an access token to its `Token`."""
REVOKED = "thrice:tokens:revoked"
"""Hash: the hash of a revoked token to 1, so that `repair` does not bring it back."""
CHECKING = "thrice:checking"
"""String that expires: a keeper has started, and has yet to check that Qdrant is current."""
LLM_PAUSE = "thrice:llm:rest"
"""String that expires: why the language model is not being asked to word lessons."""
KEEPER = rpc.KEEPER_LEASE
"""Lease: held by the one keeper."""


def llm_calls(day: int) -> str:
    """String that expires in a day: how often the language model was called on that UTC day."""
    return f"thrice:llm:calls:{day}"


def lease(name: str) -> str:
    """String that expires in seconds: the token of whoever holds `name`.

    Names are `shard:N` for a stream, `stage:NAME`, `project:NAME`, and processes' ids.
    """
    return f"thrice:lease:{name}"


STREAM_OF_LEASE = {lease(f"shard:{n}"): stream for n, stream in enumerate(EVENTS)}
"""Leases: each is held by the one job that reads that event stream."""


def due(stage: str) -> str:
    """Hash: each project with work for the stage, to the ticket of its newest work."""
    return f"thrice:due:{stage}"


def stage_lease(stage: str) -> str:
    """Lease: held by the one job of a stage."""
    return lease(f"stage:{stage}")


def notifications(stage: str) -> str:
    """List that expires in seconds: an entry tells the stage's waiting job to look for work."""
    return f"thrice:bell:{stage}"


def done(stage: str) -> str:
    """Hash: project to the last ticket whose work the stage has finished."""
    return f"thrice:done:{stage}"


def trace(digest: str) -> str:
    """Hash that expires in an hour: what is known of a trace whose spans are still arriving."""
    return f"thrice:trace:{digest}"


def reply(request: str) -> str:
    """List that expires in a minute: the reply to one call of an operation."""
    return rpc.REPLY_PREFIX + request


class ProjectKeys:
    """One project's keys. A name holds no colon, so no project's prefix starts another's."""

    def __init__(self, project: str) -> None:
        self.prefix = prefix = f"thrice:project:{project}:"

        self.settings = prefix + "settings"
        """String: `Settings`."""
        self.folders = prefix + "folders"
        """Hash: path to `Folder`."""
        self.choices = prefix + "choices"
        """Hash: path to the settings that were given when that folder was attached."""

        self.intake = prefix + "intake"
        """Stream that expires: the size of each batch sent over HTTP, until it is counted."""
        self.rate = prefix + "rate"
        """String that expires in a second: how many events came over HTTP in that second."""

        self.seen = (prefix + "seen:new", prefix + "seen:old")
        """Sets: hashes of recent event ids. When the first is full, it replaces the second."""
        self.kept = prefix + "kept:"
        """1,000 sets, named by a hash's last three digits: ids that are never forgotten."""
        self.cold = prefix + "cold"
        """String: set while the project is idle, and the archive has its `seen` and `kept`."""
        self.episodes = (prefix + "episodes:new", prefix + "episodes:old")
        """Hashes that rotate as `seen` does: episode to its `Episode` state."""

        self.findings = prefix + "findings"
        """Stream: batches of findings, until they are counted."""
        self.chunks = prefix + "trail"
        """Stream: batches of episodes' events, until they are archived."""
        self.records = prefix + "records"
        """Stream: batches of counted records, until they are archived."""

        self.patterns = prefix + "patterns"
        """Hash: id to `Pattern`, for all but those that have gone cold in the archive."""
        self.merged = prefix + "merged"
        """Hash: fingerprint to the id of its pattern, where the two differ."""
        self.changed = prefix + "changed"
        """Hash: pattern id to a change counter, until the archive has that change."""
        self.minor = prefix + "minor"
        """Sorted set: patterns that may go cold, by when they last changed."""
        self.baseline = prefix + "background"
        """String: `Baseline`."""
        self.remedies = prefix + "remedies"
        """String: the latest few hundred remedies, each with the pattern that last showed it."""
        self.learned_with = prefix + "learned-with"
        """String: the learner and the `[detect]` settings that all of its patterns come from."""
        self.relearned = prefix + "relearned"
        """String: set with the new patterns, until the archive has put its staged ones in place."""
        self.rules = prefix + "rules"
        """Hash: pattern id to `Rule`."""
        self.served = prefix + "served"
        """Hash: rule id to how often lookups and hooks have returned it."""
        self.curation = prefix + "curation"
        """String: what a service must know of the `Curation` to look examples up by itself."""
        self.retrievals = prefix + "retrievals"
        """List: the latest example lookups by services, until the archive has them."""
        self.turn = prefix + "turn"
        """String: how many episodes were assigned a database of examples by a service."""
        self.notices = prefix + "notices"
        """String: what people should know about the rule files, as of the last write."""
        self.untouched = prefix + "untouched"
        """String: those of the notices that say why a file could not be written."""
        self.proposals = prefix + "proposals"
        """String: the changes that a dry run of `relearn` put up for review."""
        self.denials = prefix + "denials"
        """List: the latest calls that hooks denied, newest first."""

    def database(self, episode: str) -> str:
        """String that expires in a day: an episode's number in `turn`, by a hash of its name."""
        return f"{self.prefix}database:{episode}"

    def runs(self, pattern: str) -> str:
        """Set: a hash of each run that the pattern has counted. It goes when the pattern does."""
        return f"{self.prefix}runs:{pattern}"
