"""What tools are for. A small model does not know that installing a package means npm."""

import re

from thrice.pipeline.text.concepts import concepts
from thrice.pipeline.text.words import words

TESTING = "running tests"

_PURPOSES = {
    "npm pnpm yarn bun pip uv poetry conda lockfile venv": "installing dependencies",
    "pytest unittest jest vitest mocha rspec phpunit tox mock fixture": TESTING,
    "ruff flake8 pylint eslint clippy rubocop": "linting",
    "black prettier gofmt rustfmt": "formatting",
    "psql postgres mysql sqlite sql alembic prisma migration": "the database",
    "docker podman dockerfile": "containers",
    "kubectl helm terraform": "deploying",
    "maven mvn gradle cmake webpack tsc": "building",
    "selector dom xpath playwright selenium puppeteer": "scraping or clicking in a browser",
}
_BY_TOOL = {tool: use for tools, use in _PURPOSES.items() for tool in concepts(tools)}
# The model is swayed by a task's subject: to it, "write tests for checkout" is about shopping.
_INTENTS = {
    TESTING: ("add|write|fix|run|update", "tests?"),
    "installing dependencies": ("add|install|upgrade|update|bump", "dependenc(?:y|ies)|packages"),
    "containers": ("start|restart|run|build|rebuild", "containers?"),
}
_LANGUAGES = (
    "python pytest pip uv poetry tox django flask mypy ruff",
    "javascript typescript js nodejs npm npx pnpm yarn jest vitest mocha eslint tsc",
    "java kotlin maven mvn mvnw gradle gradlew junit",
    "golang gofmt",
    "rust cargo clippy",
    "ruby rails rspec rake rubocop",
    "php phpunit",
)
_BY_WORD = {word: group.partition(" ")[0] for group in _LANGUAGES for word in group.split()}
_GO = re.compile(r"\bgo (?=test|build|mod|vet|run|generate)|(?<=\w )Go\b")


def languages(text: str) -> set[str]:
    """The programming languages that a text names, or whose tools it names."""
    return {_BY_WORD[word] for word in words(_GO.sub("golang ", text)) if word in _BY_WORD}


def purposes(topics: frozenset[str]) -> list[str]:
    return sorted({_BY_TOOL[topic] for topic in topics if topic in _BY_TOOL})


def intents(task: str) -> set[str]:
    """The purposes that a task states outright, with a verb and its object."""
    return {
        use
        for use, (verbs, objects) in _INTENTS.items()
        if re.search(rf"(?i)\b(?:{verbs}) (?:[\w-]{{1,30}} ){{0,3}}(?:{objects})\b", task)
    }


def with_purposes(topics: frozenset[str]) -> frozenset[str]:
    return topics.union(*map(concepts, purposes(topics)))
