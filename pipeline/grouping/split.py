"""Undoing a merge."""

from collections.abc import Collection

from thrice.pipeline.model.pattern import Pattern


def split(pattern: Pattern, leaving: Collection[str]) -> list[Pattern]:
    """Each variant whose fingerprint is in `leaving` by itself, and the rest together.

    The parts are marked never to merge again. They are yet to be counted and evaluated.
    """
    staying = [variant for variant in pattern.variants if variant.fingerprint not in leaving]
    groups = [[variant] for variant in pattern.variants if variant.fingerprint in leaving]
    everyone = {variant.fingerprint for variant in pattern.variants}
    parts = []
    for variants in filter(None, [staying, *groups]):
        variants[0].joined = ""
        others = everyone - {variant.fingerprint for variant in variants}
        part = Pattern(
            id=variants[0].fingerprint,
            project=pattern.project,
            variants=variants,
            version=pattern.version,
            ignored=pattern.ignored,
            apart=sorted({*pattern.apart, *others}),
        )
        parts.append(part)
    return parts
