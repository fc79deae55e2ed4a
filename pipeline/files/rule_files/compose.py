"""A rule file's next text, from its present text and the project's rules."""

from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import Struct

from thrice.pipeline.files.rule_files import block as blocks
from thrice.pipeline.files.rule_files.block import DELETED, Block, Claim
from thrice.pipeline.files.rule_files.duplicates import ExistingStatements
from thrice.pipeline.files.rule_files.formats import Item, render, text_hash
from thrice.pipeline.files.rule_files.formatters import is_restyled
from thrice.pipeline.files.rule_files.manual_edits import by_id, owners
from thrice.pipeline.files.rule_files.promoted_keys import PROMOTED_BEFORE
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.budget import ranked
from thrice.pipeline.rules.lifecycle import tidy
from thrice.pipeline.safety.private import shown
from thrice.producers.redact.personal import KINDS

ALREADY_SAID = "the file already says it"
OVER_BUDGET = "the file's budget is full"

_KEPT_DELETIONS = 12
_FRAME_BYTES = 215  # the markers without their claims, Prettier's, a heading and a table head


class Wanted(Struct):
    """The rules to write, and the limits on the file."""

    rules: list[Rule]
    max_rules: int
    max_bytes: int
    promoted_before: frozenset[str] = frozenset()
    """Keys that another tool, or a lost store, promoted. Their rules are not added again."""
    forgotten: frozenset[str] = frozenset()
    """Ids of erased rules, whose lines must be removed."""
    mask: tuple[str, ...] = KINDS
    only_ascii: bool = False
    """For a file whose encoding is unknown."""


@dataclass
class Composed:
    lines: list[str]
    placed: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why, for each active rule that has no line."""
    block_end: int = 0
    """The index of the line after the block."""


def compose(lines: list[str], format: str, wanted: Wanted) -> Composed:
    """The file's new lines. Apply `manual_edits.changes` first, or this undoes those edits."""
    known = by_id(wanted.rules)
    block = blocks.find(lines)
    own, kept = _partition_items(block, known, wanted) if block else ({}, {})
    if block and block.format != format and not kept:
        emptied = Block(block.before, block.after, block.layout, block.newline)
        emptied.items = [item for item in block.items if item not in own]
        if emptied.is_bare:
            return compose(emptied.lines(), format, wanted)
    is_new = block is None
    block = block or blocks.create(lines, format)
    found = _inside(block)
    present = {known[c.id].id: item for item, c in own.items() if c.id in known}
    chosen, left_out = _choose(block, present, own, kept, wanted)
    if is_new and not chosen:
        return Composed(lines, left_out=left_out)

    deletions = _deletions(
        block, known, {*(c.id for c in kept.values()), *chosen, *wanted.forgotten}
    )
    claims = kept | {item: Claim(id, item.hash, known[id].revision) for id, item in chosen.items()}
    _lay_out(block, own, {item: chosen.get(id) for id, item in present.items()}, chosen)
    old_claims, block.claims = block.claims, _claims_in_order(block, claims) + deletions
    composed = block.lines()
    unchanged = not is_new and _inside(block) == found
    if unchanged and [c for c in old_claims if c.id] == [c for c in block.claims if c.id]:
        composed = lines
    placed = {*chosen, *(claim.id for claim in kept.values() if claim.id in known)}
    return Composed(composed, placed, left_out, len(composed) - len(block.after))


def _inside(block: Block) -> list[str]:
    return [line for item in block.items for line in item.lines]


def _partition_items(
    block: Block, known: dict[str, Rule], wanted: Wanted
) -> tuple[dict[Item, Claim], dict[Item, Claim]]:
    """The items that may be rewritten, and those to keep: unknown rules, and ones in review."""
    own, kept = {}, {}
    for item, claim in owners(block, known).items():
        rule = known.get(claim.id)
        if not rule and claim.id not in wanted.forgotten:
            kept[item] = claim
        elif rule and rule.is_held_by_hand and _says(item, rule, block):
            kept[item] = Claim(rule.id, item.hash, rule.revision)
        # What a person wrote over a rule that is no longer active is theirs to keep.
        elif (
            not rule
            or rule.status == "active"
            or item.hash == claim.hash
            or _says(item, rule, block)
        ):
            own[item] = claim
    return own, kept


def _says(item: Item, rule: Rule, block: Block) -> bool:
    """Whether the item has the rule's text. Restyled text counts only in a protected block."""
    if item.hash == text_hash(rule.text) or tidy(item.text) == rule.text:
        return True
    return block.is_protected and is_restyled(item.text, rule.text)


def _leaks(item: Item, rule: Rule, mask: tuple[str, ...]) -> bool:
    """Whether an earlier write left private data in thrice's part of the line."""
    written = "".join(item.lines).replace("\\|", "|")
    written = written.replace(item.text, "") if rule.edited else written
    return shown(written, mask) != written


def _choose(
    block: Block,
    present: dict[str, Item],
    own: Collection[Item],
    kept: Collection[Item],
    wanted: Wanted,
) -> tuple[dict[str, Item], dict[str, str]]:
    """The item of each rule that gets a place, and the reason of each that does not."""
    said = ExistingStatements.around(block, own)
    places = wanted.max_rules - len(kept)
    room = wanted.max_bytes - _FRAME_BYTES - sum(map(_size, kept))
    chosen, left_out = {}, {}
    for rule in ranked([rule for rule in wanted.rules if rule.status == "active"], present):
        item = present.get(rule.id)
        is_owed = rule.pinned or (rule.edited and item is not None)
        if (places <= 0 or len(rule.text) > room) and not is_owed:
            left_out[rule.id] = OVER_BUDGET
            continue
        if not item and not rule.written and any(k in wanted.promoted_before for k in rule.keys):
            left_out[rule.id] = ALREADY_SAID if said.include(rule.text) else PROMOTED_BEFORE
            continue
        if not (item and _says(item, rule, block)) or _leaks(item, rule, wanted.mask):
            item = render(rule, block.format, block.newline, wanted.only_ascii)
        if _size(item) > room and not is_owed:
            left_out[rule.id] = OVER_BUDGET
        elif said.include(rule.text):
            left_out[rule.id] = ALREADY_SAID
        else:
            chosen[rule.id] = item
            said.add(rule.text)
            places, room = places - 1, room - _size(item)
    order = {rule.id: (rule.promoted, rule.id) for rule in wanted.rules}
    return dict(sorted(chosen.items(), key=lambda pair: order[pair[0]])), left_out


def _size(item: Item) -> int:
    """The bytes of its lines and of its claim."""
    return len("".join(item.lines).encode(errors="replace")) + 20


def _lay_out(
    block: Block,
    own: Collection[Item],
    successors: dict[Item, Item | None],
    chosen: dict[str, Item],
) -> None:
    """Put the chosen items in the block. Rules keep their places, and new ones follow the last."""
    last = max((i for i, item in enumerate(block.items) if item in own), default=None)
    tail = block.items[last + 1 :] if last is not None else []
    head = block.items[: len(block.items) - len(tail)]
    # A formatter's blank line before the end marker would cut new rows off from their table.
    while not tail and block.format == "agents-md" and head and not head[-1].lines[0].strip():
        tail = [head.pop()]
    stay = [successors.get(item) if item in own else item for item in head]
    new = [item for item in chosen.values() if item not in stay]
    block.items = [item for item in stay if item] + new + tail


def _claims_in_order(block: Block, claims: dict[Item, Claim]) -> list[Claim]:
    """The begin marker's claims: thrice's lines, and the owner's among or just before them."""
    rows = [item for item in block.items if item.text]
    first = next((index for index, item in enumerate(rows) if item in claims), None)
    if first is None:
        return []
    return [claims.get(item) or Claim("", item.hash) for item in rows[max(first - 1, 0) :]]


def _deletions(block: Block, known: dict[str, Rule], live: set[str]) -> list[Claim]:
    gone = [
        claim._replace(hash=DELETED)
        for claim in block.claims
        if claim.id and claim.id not in live
        if claim.id not in known or known[claim.id].dismissed
    ]
    was_on_record = {claim.id for claim in block.claims if claim.hash == DELETED}
    return sorted(gone, key=lambda claim: claim.id not in was_on_record)[-_KEPT_DELETIONS:]
