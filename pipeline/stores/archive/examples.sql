-- Trajectories that ended in success or failure. `situation` is the goal with the first
-- observation. `data` is a success's screened `Trajectory`, as Zstandard-compressed MessagePack.
CREATE TABLE IF NOT EXISTS attempts (
    seq INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    episode TEXT NOT NULL,
    agent TEXT NOT NULL,
    seed INTEGER NOT NULL,
    success INTEGER NOT NULL,
    situation TEXT NOT NULL,
    data BLOB,
    UNIQUE (project, id)
);
CREATE INDEX IF NOT EXISTS attempts_by_episode ON attempts (project, episode);
CREATE INDEX IF NOT EXISTS attempts_in_order ON attempts (project, seed, seq, agent, success);

-- The standing of each success that may be served. `credit` is a `Credit` as JSON. Three sets of
-- databases, as bits: those that hold it, those that serve it, and those that Qdrant says do.
CREATE TABLE IF NOT EXISTS examples (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    episode TEXT NOT NULL,
    task TEXT NOT NULL,
    length INTEGER NOT NULL,
    credit BLOB NOT NULL DEFAULT '{}',
    quality REAL,
    members INTEGER NOT NULL,
    serves INTEGER NOT NULL DEFAULT 0,
    indexed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, id)
);
CREATE INDEX IF NOT EXISTS examples_by_task ON examples (project, task);
CREATE INDEX IF NOT EXISTS examples_by_quality ON examples (project, quality)
    WHERE quality IS NOT NULL;
CREATE INDEX IF NOT EXISTS examples_to_index ON examples (project, seq) WHERE serves != indexed;

-- Lookups that wait for their episode's outcome. `examples` is a JSON list of ids.
CREATE TABLE IF NOT EXISTS retrievals (
    seq INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    time REAL NOT NULL,
    population INTEGER,
    examples BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS retrievals_by_episode ON retrievals (project, episode);

-- Vectors that are made only when first needed, as float32. `digest` covers the model and the text.
CREATE TABLE IF NOT EXISTS embeddings (
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    digest TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (project, episode, digest)
);
