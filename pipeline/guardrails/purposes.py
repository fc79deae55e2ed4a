"""What tools are for. A small model does not know that installing a package means npm."""

from thrice.pipeline.patterns.concepts import concepts

_PURPOSES = {
    "npm pnpm yarn bun pip uv poetry conda lockfile venv": "installing dependencies",
    "pytest unittest jest vitest mocha rspec phpunit tox mock fixture": "running tests",
    "ruff flake8 pylint eslint clippy rubocop": "linting",
    "black prettier gofmt rustfmt": "formatting",
    "psql postgres mysql sqlite sql alembic prisma migration": "the database",
    "docker podman dockerfile": "containers",
    "kubectl helm terraform": "deploying",
    "maven mvn gradle cmake webpack tsc": "building",
    "selector dom xpath playwright selenium puppeteer": "scraping or clicking in a browser",
}
_BY_TOOL = {tool: use for tools, use in _PURPOSES.items() for tool in concepts(tools)}


def purposes(topics: frozenset[str]) -> list[str]:
    return sorted({_BY_TOOL[topic] for topic in topics if topic in _BY_TOOL})


def with_purposes(topics: frozenset[str]) -> frozenset[str]:
    return topics.union(*map(concepts, purposes(topics)))
