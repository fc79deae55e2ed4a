-- Every record, in order of arrival. `data` is a `Record` as JSON.
CREATE TABLE IF NOT EXISTS records (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    run TEXT NOT NULL,
    episode TEXT,
    type TEXT NOT NULL,
    time REAL NOT NULL,
    occurrence INTEGER NOT NULL,
    new_run INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (project, id)
);
CREATE INDEX IF NOT EXISTS records_in_order ON records (project, seq);
CREATE INDEX IF NOT EXISTS records_by_fingerprint ON records (project, fingerprint);
CREATE INDEX IF NOT EXISTS records_by_episode ON records (project, episode);

-- A copy of every pattern. `data` is a `Pattern` as JSON, or NULL if it was merged or removed and
-- Qdrant has yet to follow. `indexed` is the last `version` that Qdrant has.
CREATE TABLE IF NOT EXISTS patterns (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    indexed INTEGER NOT NULL DEFAULT 0,
    cold INTEGER NOT NULL DEFAULT 0,
    count INTEGER NOT NULL,
    type TEXT,
    reason TEXT,
    last_seen REAL,
    data BLOB,
    UNIQUE (project, id)
);
CREATE INDEX IF NOT EXISTS patterns_by_count ON patterns (project, count DESC, id);
CREATE INDEX IF NOT EXISTS patterns_by_reason ON patterns (project, reason, count DESC, id);
CREATE INDEX IF NOT EXISTS patterns_by_type ON patterns (project, type, count DESC, id);
CREATE INDEX IF NOT EXISTS patterns_to_index ON patterns (project, count DESC)
    WHERE indexed < version;

-- `outcomes` counts the chunks that held one; `indexed` is that count when they were last read.
-- `finished` says that the last event is an outcome, `heard` when that event was archived, and
-- `undated` that the episode was imported without times.
CREATE TABLE IF NOT EXISTS episodes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    agent TEXT NOT NULL,
    goal TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    events INTEGER NOT NULL,
    success INTEGER,
    outcomes INTEGER NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    undated INTEGER NOT NULL DEFAULT 0,
    heard REAL NOT NULL DEFAULT 0,
    indexed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, episode)
);
CREATE INDEX IF NOT EXISTS episodes_by_start ON episodes (project, started);
CREATE INDEX IF NOT EXISTS episodes_to_index ON episodes (project, seq) WHERE indexed < outcomes;

-- Episodes' events: Zstandard-compressed MessagePack. `digest` makes a second insert harmless.
CREATE TABLE IF NOT EXISTS chunks (
    seq INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    digest BLOB NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (project, episode, digest)
);

-- How far a stage has got, and other small facts of the keeper's.
CREATE TABLE IF NOT EXISTS marks (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    value NOT NULL,
    PRIMARY KEY (project, name)
);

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
