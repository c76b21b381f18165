-- Format 1.
-- `IF NOT EXISTS` would need the right to create a schema, even where one has been made for this role.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'planwright') THEN CREATE SCHEMA planwright; END IF;
END $$;

CREATE TABLE planwright.format (version integer NOT NULL);
INSERT INTO planwright.format VALUES (0);

-- One row for each case, in the order of their first commits.
CREATE TABLE planwright.cases (
    number  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id      text NOT NULL UNIQUE,
    name    text NOT NULL,
    status  text NOT NULL,
    length  bigint NOT NULL, -- how many events it has
    started bigint NOT NULL, -- milliseconds since the Unix epoch
    updated bigint NOT NULL,
    due     bigint           -- from when it needs a driver, even with no letter
) WITH (fillfactor = 80);

CREATE INDEX ON planwright.cases (name, due) WHERE due IS NOT NULL;

CREATE TABLE planwright.commits (
    case_number bigint NOT NULL,
    last        bigint NOT NULL, -- the number of its last event
    events      text NOT NULL,   -- one to a line
    PRIMARY KEY (case_number, last)
);

-- Each writing session takes a number from here, and holds the advisory lock of that number for as long as it lives.
CREATE SEQUENCE planwright.owners AS integer CYCLE;

-- A claim counts only while its owner's lock is held.
CREATE TABLE planwright.claims (
    case_id text PRIMARY KEY,
    owner   integer NOT NULL,
    ticket  bigint NOT NULL
);

CREATE TABLE planwright.letters (
    number  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    case_id text NOT NULL,
    text    text NOT NULL
);

CREATE INDEX ON planwright.letters (case_id);

CREATE SEQUENCE planwright.keepings;

CREATE TABLE planwright.notes (
    id         text PRIMARY KEY,
    number     bigint NOT NULL, -- higher for each that is kept later
    definition text NOT NULL,
    kind       text NOT NULL,
    owner      text NOT NULL,
    at         bigint NOT NULL,
    importance integer NOT NULL,
    words      text[] NOT NULL,
    model      text,            -- that of its embedding
    vector     bytea,           -- 32-bit floats, little-endian
    body       text NOT NULL
);

CREATE INDEX ON planwright.notes (definition, kind, owner, number);
CREATE INDEX ON planwright.notes USING gin (words);

-- 1349285746 is "Plwr". A session can always take its own lock, so it must not ask this of itself.
CREATE FUNCTION planwright.is_live(owner integer) RETURNS boolean LANGUAGE sql STRICT AS $$
    SELECT NOT pg_try_advisory_xact_lock_shared(1349285746, owner)
$$;

CREATE FUNCTION planwright.enlist() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    me integer := nextval('planwright.owners');
BEGIN
    PERFORM pg_advisory_lock(1349285746, me);
    RETURN me;
END $$;

-- Makes a group of writes, and answers for each: null if it was made, -1 if the claim is not the writer's, or else the
-- number of events that stood in its way.
--
-- It runs in the session that holds the writer's lock. A rival can take a claim only once that session is gone, and
-- with it any transaction that was under way. So nothing that passed the check of a claim commits after a takeover.
CREATE FUNCTION planwright.write(me integer, writes jsonb) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
DECLARE
    w      record;
    stored planwright.cases;
BEGIN
    FOR w IN SELECT * FROM jsonb_to_recordset(writes) AS given (
        kind text, id text, ticket bigint, text text, expected bigint, length bigint, consumes bigint[],
        name text, status text, started bigint, at bigint, due bigint
    ) LOOP
        IF w.kind IN ('append', 'remove') THEN
            IF NOT EXISTS (SELECT FROM planwright.claims WHERE case_id = w.id AND owner = me AND ticket = w.ticket) THEN
                RETURN NEXT -1;
                CONTINUE;
            END IF;
            SELECT * INTO stored FROM planwright.cases WHERE id = w.id;
        END IF;

        CASE w.kind
        WHEN 'claim' THEN
            INSERT INTO planwright.claims AS held VALUES (w.id, me, w.ticket)
            ON CONFLICT (case_id) DO UPDATE SET owner = me, ticket = w.ticket
            WHERE held.owner <> me AND NOT planwright.is_live(held.owner);
            IF NOT FOUND THEN
                RETURN NEXT -1;
                CONTINUE;
            END IF;
        WHEN 'release' THEN
            DELETE FROM planwright.claims WHERE case_id = w.id AND owner = me AND ticket = w.ticket;
        WHEN 'append' THEN
            IF coalesce(stored.length, 0) <> w.expected THEN
                RETURN NEXT coalesce(stored.length, 0);
                CONTINUE;
            ELSIF stored.number IS NULL THEN
                INSERT INTO planwright.cases (id, name, status, length, started, updated, due)
                VALUES (w.id, w.name, w.status, w.length, w.started, w.at, w.due) RETURNING * INTO stored;
            ELSE
                UPDATE planwright.cases SET status = w.status, length = w.length, updated = w.at, due = w.due
                WHERE number = stored.number;
            END IF;
            INSERT INTO planwright.commits VALUES (stored.number, w.length, w.text);
            IF cardinality(w.consumes) > 0 THEN
                DELETE FROM planwright.letters WHERE case_id = w.id AND number = ANY (w.consumes);
            END IF;
        WHEN 'post' THEN
            INSERT INTO planwright.letters (case_id, text) VALUES (w.id, w.text);
            -- A notification has room for 8,000 bytes, and is only a hint.
            PERFORM pg_notify('planwright', left(w.id, 1000));
        WHEN 'remove' THEN
            DELETE FROM planwright.commits WHERE case_number = stored.number;
            DELETE FROM planwright.cases WHERE id = w.id;
            DELETE FROM planwright.letters WHERE case_id = w.id;
        END CASE;
        RETURN NEXT NULL;
    END LOOP;
END $$;
