-- One row for each case, in the order of their first commits.
CREATE TABLE cases (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    status  TEXT NOT NULL,
    length  INTEGER NOT NULL, -- how many events it has
    started INTEGER NOT NULL, -- milliseconds since the Unix epoch
    updated INTEGER NOT NULL,
    due     INTEGER           -- from when it needs a driver, even with no letter
) STRICT;

CREATE INDEX cases_by_due ON cases (name, due) WHERE due IS NOT NULL;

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

-- One row for each shelf that has notes.
CREATE TABLE shelves (
    number     INTEGER PRIMARY KEY,
    definition TEXT NOT NULL,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    size       INTEGER NOT NULL, -- how many notes it has
    UNIQUE (definition, kind, owner)
) STRICT;

-- One row for each note, in the order in which they were last kept. The body is last, since few reads need it.
CREATE TABLE notes (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    shelf      INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    importance INTEGER NOT NULL,
    tokens     TEXT NOT NULL,    -- `3w17` for the word 17 of the shelf 3, and `3i5` for an importance of 5 there
    checksum   INTEGER NOT NULL, -- CRC-32 of the id, then the body
    body       TEXT NOT NULL     -- the note as JSON
) STRICT;

CREATE INDEX notes_by_time ON notes (shelf, at);

-- The keywords of each shelf. FTS5 could only count a word's holders by reading them all.
CREATE TABLE words (
    number  INTEGER PRIMARY KEY,
    shelf   INTEGER NOT NULL,
    word    TEXT NOT NULL,
    holders INTEGER NOT NULL, -- how many notes have it
    UNIQUE (shelf, word)
) STRICT;

-- Which notes have which tokens. Without `secure-delete`, it would only mark a forgotten note's entries as void.
CREATE VIRTUAL TABLE postings USING fts5 (
    tokens, content = notes, content_rowid = number, tokenize = ascii, detail = none, columnsize = 0
);

INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);

CREATE TABLE embeddings (
    note   INTEGER PRIMARY KEY,
    shelf  INTEGER NOT NULL,
    model  TEXT NOT NULL,
    vector BLOB NOT NULL -- 32-bit floats, little-endian
) STRICT;

CREATE INDEX embeddings_by_model ON embeddings (shelf, model);
