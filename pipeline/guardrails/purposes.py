"""What tools are for. A small model does not know that installing a package means npm."""

from thrice.pipeline.patterns.concepts import concepts

_PURPOSES = {
    "npm pnpm yarn bun pip uv poetry conda lockfile venv": "install dependency",
    "pytest unittest jest vitest mocha rspec phpunit tox mock fixture": "test",
    "ruff flake8 pylint eslint clippy rubocop": "lint",
    "black prettier gofmt rustfmt": "format",
    "psql postgres mysql sqlite sql alembic prisma migration": "database",
    "docker podman dockerfile": "container",
    "kubectl helm terraform": "deploy",
    "maven mvn gradle cmake webpack tsc": "build",
    "selector dom xpath playwright selenium puppeteer": "browser scrape click",
}
_BY_TOOL = {tool: concepts(uses) for tools, uses in _PURPOSES.items() for tool in concepts(tools)}


def with_purposes(topics: frozenset[str]) -> frozenset[str]:
    return topics.union(*(_BY_TOOL[topic] for topic in topics if topic in _BY_TOOL))
