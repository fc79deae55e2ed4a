-- What `relearn` has made of a project, until it takes the place of the project's rows in `records`
-- and `patterns`. The columns are theirs.
CREATE TABLE staged_records (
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

CREATE TABLE staged_patterns (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    cold INTEGER NOT NULL,
    count INTEGER NOT NULL,
    type TEXT,
    reason TEXT,
    last_seen REAL,
    data BLOB,
    UNIQUE (project, id)
);

-- `relearn` reads a project's events in their order of arrival. Those that belong to no episode
-- are kept too from this format on, under the episode ''.
CREATE INDEX chunks_in_order ON chunks (project, seq);
