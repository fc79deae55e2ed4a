"""The `word` stage: have a language model reword rules. On any failure the mined words stay."""

import time
from contextlib import closing

import structlog

from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.rules import rewording
from thrice.pipeline.safety.private import shown
from thrice.pipeline.stores.redis import model_calls, schedule
from thrice.pipeline.stores.redis.project import project_names
from thrice.producers.events import clean_text
from thrice.workers.context import Context

TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 300
"""How long a model is not called after it has failed."""

log = structlog.get_logger()


def reword(context: Context, project: str) -> bool:
    """One call a round, for the rule with the highest count."""
    if not context.stack.has_llm or model_calls.why_paused(context.redis):
        return False
    store = context.project(project)
    open_rules = [id for id, rule in store.rules().items() if rewording.is_open(rule)]
    waiting = list(filter(rewording.awaits_wording, store.patterns(open_rules).values()))
    if not waiting:
        return False
    pattern = max(waiting, key=lambda pattern: pattern.count)
    if (reply := _ask(context, pattern)) is None:
        return False
    if why := rewording.objection(pattern, reply):
        log.info("wording refused", pattern=pattern.id, why=why)
    with context.transaction(project) as transaction:
        # Counting went on meanwhile. If the mined text has changed, `evaluate` ignores the reply.
        for current in transaction.store.patterns([pattern.id]).values():
            current.worded, current.worded_from = "" if why else reply, pattern.text
            transaction.learner.update(current)
    return True


def _ask(context: Context, pattern: Pattern) -> str | None:
    """The model's wording; empty if it declined; None if it cannot be called now."""
    # Imported here, so that a worker with no model does not load the HTTP client.
    from thrice.producers.agent.llm import ChatModel, Declined, ModelError

    cap, timeout = context.stack.llm_daily_calls, context.stack.llm_timeout or TIMEOUT_SECONDS
    try:
        if not model_calls.take(context.redis, cap):
            left = model_calls.DAY - int(time.time()) % model_calls.DAY
            _pause(context, f"the daily cap of {cap} calls is reached", left)
        else:
            with closing(ChatModel.from_environment(timeout=timeout, retries=0)) as model:
                kinds = context.project(pattern.project).settings().mask
                request = shown(rewording.request(pattern), kinds)
                return clean_text(model.complete(rewording.SYSTEM, request))
    except Declined:
        return ""  # this rule keeps its words, and the next one is not held up
    except (ModelError, ValueError) as error:
        _pause(context, str(error), PAUSE_SECONDS)
    return None


def _pause(context: Context, why: str, seconds: int) -> None:
    log.warning("wording rests", why=why, seconds=seconds)
    model_calls.pause(context.redis, f"lessons keep their mined wording: {why}", seconds)


def resume(context: Context) -> None:
    """End any pause and retry every project. A worker that starts may have a new model or key."""
    if context.stack.has_llm:
        model_calls.resume(context.redis)
        for project in project_names(context.redis):
            schedule.enqueue(context.redis, project, "word")
