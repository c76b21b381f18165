-- One row for each case, in the order of their first commits.
CREATE TABLE cases (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    status  TEXT NOT NULL,
    length  INTEGER NOT NULL, -- how many events it has
    started INTEGER NOT NULL, -- milliseconds since the Unix epoch
    updated INTEGER NOT NULL
) STRICT;

-- One row for each commit. Its position keeps a case's rows together and in order, with no index to maintain.
CREATE TABLE commits (
    position INTEGER PRIMARY KEY, -- the number of the case << 32 | the number of the commit's last event
    checksum INTEGER NOT NULL,    -- CRC-32 of the case's id, then the text
    events   TEXT NOT NULL        -- one to a line
) STRICT;

-- A claim counts only while its owner's lock file is locked.
CREATE TABLE claims (
    case_id TEXT PRIMARY KEY,
    owner   INTEGER NOT NULL,
    ticket  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE letters (
    number   INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id  TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    text     TEXT NOT NULL
) STRICT;

CREATE INDEX letters_by_case ON letters (case_id);
