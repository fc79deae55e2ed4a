-- What people typed, in order of arrival. `data` is a `Turn` as JSON. It is made from `chunks`.
CREATE TABLE turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    episode TEXT NOT NULL,
    event TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (project, event)
);
CREATE INDEX turns_in_order ON turns (project, seq);
CREATE INDEX turns_by_episode ON turns (project, episode, seq);

-- A success that nobody stated. Like a seed it has `seed` = 1, since it is no attempt to count.
ALTER TABLE attempts ADD COLUMN inferred INTEGER NOT NULL DEFAULT 0;
