"""Transcripts from other machines, whose folders cannot be looked at."""

from pathlib import Path

from thrice.producers.readers.files import Source
from thrice.workers.cli.importer.repositories import elsewhere


def transcript(path, folder, remote=""):
    return Source(Path(path), "transcript", True, folder, remote)


def test_a_teams_transcripts_in_one_folder_stay_together():
    folders = ["/ana/shop", "/ben/shop/.worktrees/1", "C:\\cy\\shop-fix"]
    assert elsewhere([transcript(f"all/{n}", folder) for n, folder in enumerate(folders)]) == {}


def test_claude_codes_folders_are_kept_apart_with_their_subagents():
    sources = [
        transcript("a/1.jsonl", "/ana/shop"),
        transcript("a/1/subagents/2.jsonl", "/ana/shop/.claude/worktrees/x"),
        transcript("b/3.jsonl", "C:\\ana\\blog\\"),
    ]
    assert list(elsewhere(sources).values()) == ["shop", "shop", "blog"]


def test_rollouts_of_one_day_are_told_apart_by_their_remotes():
    remotes = [
        "git@example.com:ana/shop.git",
        "https://example.com/ana/shop",
        "example.com:ana/blog",
    ]
    sources = [transcript(f"day/{n}", "/gone", remote) for n, remote in enumerate(remotes)]
    assert list(elsewhere(sources).values()) == ["ana-shop", "ana-shop", "ana-blog"]
