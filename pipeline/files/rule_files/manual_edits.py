"""What people did to thrice's lines since it last wrote them."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz

from thrice.pipeline.files.rule_files.block import DELETED, Block, Claim, UnsafeToEdit
from thrice.pipeline.files.rule_files.duplicates import ExistingStatements
from thrice.pipeline.files.rule_files.formats import Item, render, text_hash
from thrice.pipeline.files.rule_files.formatters import is_restyled
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.rule import HELD_BY_HAND, Rule
from thrice.pipeline.rules import lifecycle
from thrice.pipeline.safety.screen import risk
from thrice.producers.events.text import is_decoded

_REMEMBERED_EDITS = 50
_LIKE_IN_PLACE, _LIKE_ELSEWHERE = 50, 75


class ManualEdit(Struct, frozen=True):
    """A rule's line as a person left it: with new text, or deleted if `text` is None."""

    rule: str
    text: str | None
    revision: int
    replaces: str = ""
    """The hash of the text before; empty if a teammate's thrice has taken the change already."""

    @property
    def name(self) -> str:
        return digest(str(self.revision), self.replaces, self.text or "")[:8]


def by_id(rules: list[Rule]) -> dict[str, Rule]:
    """Each rule under its id and under those of the rules merged into it."""
    return {old: rule for rule in rules for old in rule.absorbed} | {r.id: r for r in rules}


def owners(block: Block, rules: Mapping[str, Rule]) -> dict[Item, Claim]:
    """Match each of thrice's items, even a moved or edited one, to its claim in the marker."""
    live = [claim for claim in block.claims if claim.hash != DELETED]
    unclaimed: dict[str, list[Item]] = defaultdict(list)
    for item in block.items:
        unclaimed[item.hash].append(item)
    # From the end, since thrice's rows follow the owner's.
    found = {
        unclaimed[claim.hash].pop(): index
        for index, claim in reversed(list(enumerate(live)))
        if unclaimed[claim.hash]
    }
    claimed = {item: live[index] for item, index in found.items()}
    if len(found) < len(live):
        claimed |= _edited(block, live, found, rules)
    return {item: claim for item, claim in claimed.items() if claim.id}


def changes(block: Block, rules: list[Rule]) -> list[ManualEdit]:
    """The edits and deletions in the block that have not been applied to the rules yet."""
    known = by_id(rules)
    claimed = owners(block, known)
    item_of = {claim: item for item, claim in claimed.items()}
    found = []
    for claim in block.claims:
        if not (rule := known.get(claim.id)):
            continue
        if item := item_of.get(claim):
            replaces = "" if item.hash == claim.hash else claim.hash
            if replaces and not is_decoded(item.text):
                raise UnsafeToEdit("an edited rule is not in UTF-8. Save the file as UTF-8")
            found.append(ManualEdit(rule.id, lifecycle.tidy(item.text), claim.revision, replaces))
        # A line that was moved into the owner's own text is still wanted.
        elif not rule.dismissed and not ExistingStatements.around(block, claimed).include(
            rule.text
        ):
            found.append(ManualEdit(rule.id, None, claim.revision))
    return [change for change in found if apply_edit(known[change.rule], change)]


def apply_edit(rule: Rule, change: ManualEdit) -> Rule | None:
    """The rule after the edit, or None if the edit is outdated or was already applied."""
    current = replace(rule, revision=max(rule.revision, change.revision))
    if change.text is None:
        if rule.dismissed or change.revision < rule.restored:
            return None
        return lifecycle.retire(current, lifecycle.DELETED_BY_HAND)
    has_line = rule.status == "active" or rule.is_held_by_hand
    is_edit = change.replaces and change.name not in rule.applied_edits and has_line
    is_teammates = not change.replaces and change.revision > rule.revision
    if not change.text or not (is_edit or is_teammates):
        return None
    if is_teammates and rule.dismissed:
        current = replace(lifecycle.reinstate(current), restored=change.revision)
    elif not has_line:
        return None
    elif rule.is_held_by_hand:  # its new words are screened afresh
        current = replace(current, status="active", why="")
    if text_hash(change.text) != text_hash(rule.text) and not is_restyled(change.text, rule.text):
        current = _screened(lifecycle.edit(current, change.text), rule)
    elif not rule.dismissed:
        return None
    else:
        current = _screened(current, rule)
    if is_teammates:
        return replace(current, revision=change.revision)
    return replace(current, applied_edits=[*rule.applied_edits, change.name][-_REMEMBERED_EDITS:])


def _screened(edited: Rule, before: Rule) -> Rule:
    """The edited rule, held for review if the edit made it risky. Anybody can edit the file."""
    danger = risk(edited.text)
    if not danger or (before.approved and danger == risk(before.text)):
        return edited
    return replace(edited, status="held", approved=False, why=f"{HELD_BY_HAND}, {danger}")


def _edited(
    block: Block, claims: list[Claim], found: dict[Item, int], rules: Mapping[str, Rule]
) -> dict[Item, Claim]:
    """Pair claims that have no matching line with new lines, by position or else by similarity."""
    # A position is the index of the last unchanged claim before it.
    lost: dict[int, list[Claim]] = defaultdict(list)
    new: dict[int, list[Item]] = defaultdict(list)
    intact, place = set(found.values()), -1
    for index, claim in enumerate(claims):
        if index in intact:
            place = index
        else:
            lost[place].append(claim)
    place = -1
    for item in block.items:
        place = found.get(item, place)
        # Lines above the first claim, if that is an unchanged line of the owner's, are not new.
        if item not in found and item.text and (place >= 0 or claims[0].id or 0 not in intact):
            new[place].append(item)
    pairs: dict[Item, Claim] = {}
    for place in list(lost):
        if len(lost[place]) == len(new[place]) and (place >= 0 or claims[0].id):
            pairs.update(zip(new.pop(place), lost.pop(place), strict=True))
    likenesses = [
        (score, item, claim)
        for place, unplaced in lost.items()
        for claim in unplaced
        if claim.id in rules
        for other, candidates in new.items()
        for item in candidates
        if (score := _likeness(item, rules[claim.id], block))
        >= (_LIKE_IN_PLACE if other == place else _LIKE_ELSEWHERE)
    ]
    for _, item, claim in sorted(likenesses, key=lambda each: -each[0]):
        if item not in pairs and claim not in pairs.values():
            pairs[item] = claim
    return pairs


def _likeness(item: Item, rule: Rule, block: Block) -> float:
    """How like the rule the item is, from 0 to 100. Keeping its title or cause scores over 50."""
    score = fuzz.ratio(item.text[:2000], rule.text)
    rest = "".join(item.lines).replace("\\|", "|").replace(item.text, "")
    written = "".join(render(rule, block.format, "").lines).replace("\\|", "|")
    labels = [label for label in (rule.title, rule.cause) if len(label) > 3 and label in written]
    return 50 + score / 2 if any(label in rest for label in labels) else score
