-- One row, once the archive has met its Redis; see `pairing`. `time` is when it last moved on.
CREATE TABLE stamp (identity TEXT NOT NULL, position INTEGER NOT NULL, time REAL NOT NULL);

-- Copies of what Redis holds, by name and field, from which `repair` fills it again. Those of the
-- whole stack are under the project ''.
CREATE TABLE copies (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    field TEXT NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (project, name, field)
);

-- Events taken out of a Redis that was full. `arrived` and `sequence` are their entries' ids.
CREATE TABLE overflow (
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    stream TEXT NOT NULL,
    arrived INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (project, arrived, sequence, stream)
);

-- When a chunk was archived.
ALTER TABLE chunks ADD COLUMN heard REAL NOT NULL DEFAULT 0;
UPDATE chunks SET heard = strftime('%s', 'now') WHERE episode = '';

-- `expired`: it is past retention, and stays only as a rule's evidence.
-- `bookmark` is a `Bookmark` as JSON: how far a long episode has been read for examples.
ALTER TABLE episodes ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
ALTER TABLE episodes ADD COLUMN bookmark BLOB;
CREATE INDEX episodes_by_age ON episodes (heard) WHERE NOT expired;
CREATE INDEX attempts_inferred ON attempts (project, episode) WHERE inferred;
CREATE INDEX loose_chunks_by_age ON chunks (heard) WHERE episode = '';
