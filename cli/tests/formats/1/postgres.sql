SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA planwright;
CREATE FUNCTION planwright.enlist() RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    me integer := nextval('planwright.owners');
BEGIN
    PERFORM pg_advisory_lock(1349285746, me);
    RETURN me;
END $$;
CREATE FUNCTION planwright.is_live(owner integer) RETURNS boolean
    LANGUAGE sql STRICT
    AS $$
    SELECT NOT pg_try_advisory_xact_lock_shared(1349285746, owner)
$$;
CREATE FUNCTION planwright.write(me integer, writes jsonb) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE planwright.cases (
    number bigint NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    length bigint NOT NULL,
    started bigint NOT NULL,
    updated bigint NOT NULL,
    due bigint
)
WITH (fillfactor='80');
ALTER TABLE planwright.cases ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME planwright.cases_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE planwright.claims (
    case_id text NOT NULL,
    owner integer NOT NULL,
    ticket bigint NOT NULL
);
CREATE TABLE planwright.commits (
    case_number bigint NOT NULL,
    last bigint NOT NULL,
    events text NOT NULL
);
CREATE TABLE planwright.format (
    version integer NOT NULL
);
CREATE SEQUENCE planwright.keepings
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE planwright.letters (
    number bigint NOT NULL,
    case_id text NOT NULL,
    text text NOT NULL
);
ALTER TABLE planwright.letters ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME planwright.letters_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE planwright.notes (
    id text NOT NULL,
    number bigint NOT NULL,
    definition text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL,
    at bigint NOT NULL,
    importance integer NOT NULL,
    words text[] NOT NULL,
    model text,
    vector bytea,
    body text NOT NULL
);
CREATE SEQUENCE planwright.owners
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
    CYCLE;
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (1, 'completed', 'frozen', 'completed', 32, 1798583556382, 1798583556559, NULL);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (2, 'approval', 'frozen', 'waiting', 23, 1798583556847, 1798583557006, NULL);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (3, 'signal', 'frozen', 'waiting', 24, 1798583557378, 1798583557508, NULL);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (4, 'timer', 'frozen', 'waiting', 25, 1798583557820, 1798583557958, 1798583618958);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (5, 'task', 'frozen', 'waiting', 30, 1798583558356, 1798583558525, NULL);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (6, 'cancelled', 'frozen', 'cancelled', 35, 1798583558910, 1798583559336, NULL);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (7, 'mid-read', 'frozen', 'running', 21, 1798583559769, 1798583560138, 0);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (8, 'mid-write', 'frozen', 'running', 22, 1798583560579, 1798583560748, 0);
INSERT INTO planwright.cases OVERRIDING SYSTEM VALUE VALUES (9, 'unread-letter', 'frozen', 'running', 21, 1798583561264, 1798583561382, 0);
INSERT INTO planwright.claims VALUES ('mid-read', 8, -8858281853393248568);
INSERT INTO planwright.claims VALUES ('mid-write', 9, -1055082115685638613);
INSERT INTO planwright.claims VALUES ('unread-letter', 10, 6297009422114443252);
INSERT INTO planwright.commits VALUES (1, 3, '{"v":1,"at":1798583556381,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"nothing"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef191ddb954e1798abbb5d"}
{"v":1,"at":1798583556381,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583556382,"type":"recall_requested","item":0,"cue":"sell  7 nothing"}');
INSERT INTO planwright.commits VALUES (1, 5, '{"v":1,"at":1798583556402,"type":"recalled","item":0,"recollection":{}}
{"v":1,"at":1798583556402,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (1, 9, '{"v":1,"at":1798583556503,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583556503,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583556504,"type":"goal_started","item":0}
{"v":1,"at":1798583556504,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (1, 12, '{"v":1,"at":1798583556507,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583556507,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583556507,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (1, 14, '{"v":1,"at":1798583556523,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583556523,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (1, 15, '{"v":1,"at":1798583556530,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (1, 17, '{"v":1,"at":1798583556533,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583556533,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (1, 18, '{"v":1,"at":1798583556541,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (1, 27, '{"v":1,"at":1798583556549,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583556549,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583556549,"type":"step_skipped","item":3}
{"v":1,"at":1798583556549,"type":"step_skipped","item":4}
{"v":1,"at":1798583556549,"type":"step_skipped","item":5}
{"v":1,"at":1798583556549,"type":"step_skipped","item":6}
{"v":1,"at":1798583556549,"type":"step_skipped","item":7}
{"v":1,"at":1798583556549,"type":"step_skipped","item":8}
{"v":1,"at":1798583556549,"type":"recall_requested","item":9,"input":{},"cue":"quoted"}');
INSERT INTO planwright.commits VALUES (1, 29, '{"v":1,"at":1798583556554,"type":"recalled","item":9,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583556507}]}}
{"v":1,"at":1798583556554,"type":"step_started","item":9}');
INSERT INTO planwright.commits VALUES (1, 32, '{"v":1,"at":1798583556558,"type":"step_completed","item":9,"output":["Order 7 was quoted."],"save":"known"}
{"v":1,"at":1798583556558,"type":"goal_achieved","item":0,"output":["Order 7 was quoted."]}
{"v":1,"at":1798583556559,"type":"case_ended","status":"completed"}');
INSERT INTO planwright.commits VALUES (2, 3, '{"v":1,"at":1798583556847,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"approval"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef1aef1e04db13e77f13fe"}
{"v":1,"at":1798583556847,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583556847,"type":"recall_requested","item":0,"cue":"sell  7 approval"}');
INSERT INTO planwright.commits VALUES (2, 5, '{"v":1,"at":1798583556866,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583556507}]}}
{"v":1,"at":1798583556866,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (2, 9, '{"v":1,"at":1798583556952,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583556952,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583556953,"type":"goal_started","item":0}
{"v":1,"at":1798583556953,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (2, 12, '{"v":1,"at":1798583556956,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583556956,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583556956,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (2, 14, '{"v":1,"at":1798583556967,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583556967,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (2, 15, '{"v":1,"at":1798583556971,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (2, 17, '{"v":1,"at":1798583556978,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583556979,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (2, 18, '{"v":1,"at":1798583556993,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (2, 23, '{"v":1,"at":1798583557005,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583557005,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583557005,"type":"step_skipped","item":3}
{"v":1,"at":1798583557006,"type":"step_skipped","item":4}
{"v":1,"at":1798583557006,"type":"step_held","item":5,"request":"r1","input":{},"reason":"irreversible"}');
INSERT INTO planwright.commits VALUES (3, 3, '{"v":1,"at":1798583557377,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"signal"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef1d01128b502ec76af74b"}
{"v":1,"at":1798583557377,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583557378,"type":"recall_requested","item":0,"cue":"sell  7 signal"}');
INSERT INTO planwright.commits VALUES (3, 5, '{"v":1,"at":1798583557393,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583556956}]}}
{"v":1,"at":1798583557393,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (3, 9, '{"v":1,"at":1798583557397,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583557397,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583557398,"type":"goal_started","item":0}
{"v":1,"at":1798583557398,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (3, 12, '{"v":1,"at":1798583557471,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583557471,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583557471,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (3, 14, '{"v":1,"at":1798583557482,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583557482,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (3, 15, '{"v":1,"at":1798583557486,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (3, 17, '{"v":1,"at":1798583557490,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583557490,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (3, 18, '{"v":1,"at":1798583557499,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (3, 24, '{"v":1,"at":1798583557507,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583557508,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583557508,"type":"step_skipped","item":3}
{"v":1,"at":1798583557508,"type":"step_skipped","item":4}
{"v":1,"at":1798583557508,"type":"step_skipped","item":5}
{"v":1,"at":1798583557508,"type":"step_waiting","item":6,"request":"r1","input":{},"event":"paid"}');
INSERT INTO planwright.commits VALUES (4, 3, '{"v":1,"at":1798583557819,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"timer"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef1ebb19acae1e5e127bfb"}
{"v":1,"at":1798583557819,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583557820,"type":"recall_requested","item":0,"cue":"sell  7 timer"}');
INSERT INTO planwright.commits VALUES (4, 5, '{"v":1,"at":1798583557830,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583557471}]}}
{"v":1,"at":1798583557831,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (4, 9, '{"v":1,"at":1798583557836,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583557836,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583557837,"type":"goal_started","item":0}
{"v":1,"at":1798583557837,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (4, 12, '{"v":1,"at":1798583557910,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583557911,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583557911,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (4, 14, '{"v":1,"at":1798583557933,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583557934,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (4, 15, '{"v":1,"at":1798583557936,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (4, 17, '{"v":1,"at":1798583557946,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583557946,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (4, 18, '{"v":1,"at":1798583557953,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (4, 25, '{"v":1,"at":1798583557958,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583557958,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583557958,"type":"step_skipped","item":3}
{"v":1,"at":1798583557958,"type":"step_skipped","item":4}
{"v":1,"at":1798583557958,"type":"step_skipped","item":5}
{"v":1,"at":1798583557958,"type":"step_skipped","item":6}
{"v":1,"at":1798583557958,"type":"step_waiting","item":7,"request":"r1","input":{},"until":1798583618958}');
INSERT INTO planwright.commits VALUES (5, 3, '{"v":1,"at":1798583558355,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"task"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef20d340f7cc74cfc6b432"}
{"v":1,"at":1798583558355,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583558356,"type":"recall_requested","item":0,"cue":"sell  7 task"}');
INSERT INTO planwright.commits VALUES (5, 5, '{"v":1,"at":1798583558370,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583557910}]}}
{"v":1,"at":1798583558370,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (5, 9, '{"v":1,"at":1798583558377,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583558377,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583558378,"type":"goal_started","item":0}
{"v":1,"at":1798583558378,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (5, 12, '{"v":1,"at":1798583558469,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583558470,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583558470,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (5, 13, '{"v":1,"at":1798583558484,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (5, 15, '{"v":1,"at":1798583558489,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583558490,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (5, 17, '{"v":1,"at":1798583558495,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583558495,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (5, 18, '{"v":1,"at":1798583558498,"type":"lessons_kept","through":14}');
INSERT INTO planwright.commits VALUES (5, 26, '{"v":1,"at":1798583558506,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583558507,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583558507,"type":"step_skipped","item":3}
{"v":1,"at":1798583558507,"type":"step_skipped","item":4}
{"v":1,"at":1798583558507,"type":"step_skipped","item":5}
{"v":1,"at":1798583558507,"type":"step_skipped","item":6}
{"v":1,"at":1798583558507,"type":"step_skipped","item":7}
{"v":1,"at":1798583558507,"type":"recall_requested","item":8,"input":{}}');
INSERT INTO planwright.commits VALUES (5, 29, '{"v":1,"at":1798583558517,"type":"recalled","item":8,"recollection":{"workers":{"ada":{"load":0,"done":0,"failed":0,"similar_done":0,"similar_failed":0,"trust":0.5,"personality":null}}}}
{"v":1,"at":1798583558518,"type":"step_routed","item":8,"worker":"ada","ranking":[{"worker":"ada","score":1.0,"signals":[{"signal":"workload","weight":1.0,"assessment":{"score":1.0}}]}]}
{"v":1,"at":1798583558518,"type":"task_offered","item":8,"request":"r1","input":{},"ask":"May it go?","candidates":["ada"]}');
INSERT INTO planwright.commits VALUES (5, 30, '{"v":1,"at":1798583558525,"type":"lessons_kept","through":28}');
INSERT INTO planwright.commits VALUES (6, 3, '{"v":1,"at":1798583558909,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"approval"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef22fddd6089f31eeac748"}
{"v":1,"at":1798583558909,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583558910,"type":"recall_requested","item":0,"cue":"sell  7 approval"}');
INSERT INTO planwright.commits VALUES (6, 5, '{"v":1,"at":1798583558921,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583558469}]}}
{"v":1,"at":1798583558921,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (6, 9, '{"v":1,"at":1798583558928,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583558928,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583558929,"type":"goal_started","item":0}
{"v":1,"at":1798583558929,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (6, 12, '{"v":1,"at":1798583559013,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583559014,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583559014,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (6, 14, '{"v":1,"at":1798583559030,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583559030,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (6, 15, '{"v":1,"at":1798583559035,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (6, 17, '{"v":1,"at":1798583559038,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583559039,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (6, 18, '{"v":1,"at":1798583559047,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (6, 23, '{"v":1,"at":1798583559050,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583559050,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583559051,"type":"step_skipped","item":3}
{"v":1,"at":1798583559051,"type":"step_skipped","item":4}
{"v":1,"at":1798583559051,"type":"step_held","item":5,"request":"r1","input":{},"reason":"irreversible"}');
INSERT INTO planwright.commits VALUES (6, 32, '{"v":1,"at":1798583559316,"type":"case_halted","status":"cancelled","reason":"cancelled"}
{"v":1,"at":1798583559316,"type":"step_cancelled","item":5}
{"v":1,"at":1798583559316,"type":"step_cancelled","item":6}
{"v":1,"at":1798583559316,"type":"step_cancelled","item":7}
{"v":1,"at":1798583559316,"type":"step_cancelled","item":8}
{"v":1,"at":1798583559316,"type":"step_cancelled","item":9}
{"v":1,"at":1798583559316,"type":"goal_failing","item":0,"reason":"cancelled","abandoned":true}
{"v":1,"at":1798583559316,"type":"undo_added","item":0,"undoes":2}
{"v":1,"at":1798583559316,"type":"step_started","item":12,"input":{}}');
INSERT INTO planwright.commits VALUES (6, 35, '{"v":1,"at":1798583559336,"type":"step_completed","item":12,"output":"refunded"}
{"v":1,"at":1798583559336,"type":"goal_abandoned","item":0,"reason":"cancelled"}
{"v":1,"at":1798583559336,"type":"case_ended","status":"cancelled","reason":"cancelled"}');
INSERT INTO planwright.commits VALUES (7, 3, '{"v":1,"at":1798583559768,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"read"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef2658c03fd0184891c132"}
{"v":1,"at":1798583559768,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583559769,"type":"recall_requested","item":0,"cue":"sell  7 read"}');
INSERT INTO planwright.commits VALUES (7, 5, '{"v":1,"at":1798583559788,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583559013}]}}
{"v":1,"at":1798583559788,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (7, 9, '{"v":1,"at":1798583559797,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583559797,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583559802,"type":"goal_started","item":0}
{"v":1,"at":1798583559802,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (7, 12, '{"v":1,"at":1798583559940,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583559941,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583559941,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (7, 14, '{"v":1,"at":1798583559961,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583559962,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (7, 15, '{"v":1,"at":1798583559967,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (7, 17, '{"v":1,"at":1798583560116,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583560116,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (7, 18, '{"v":1,"at":1798583560123,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (7, 21, '{"v":1,"at":1798583560138,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583560138,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583560138,"type":"step_started","item":3,"input":{}}');
INSERT INTO planwright.commits VALUES (8, 3, '{"v":1,"at":1798583560578,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"write"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef29829e4caa7b7c3fdcab"}
{"v":1,"at":1798583560578,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583560579,"type":"recall_requested","item":0,"cue":"sell  7 write"}');
INSERT INTO planwright.commits VALUES (8, 5, '{"v":1,"at":1798583560595,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583559940}]}}
{"v":1,"at":1798583560595,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (8, 9, '{"v":1,"at":1798583560604,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583560604,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583560605,"type":"goal_started","item":0}
{"v":1,"at":1798583560605,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (8, 12, '{"v":1,"at":1798583560704,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583560704,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583560704,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (8, 14, '{"v":1,"at":1798583560714,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583560714,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (8, 15, '{"v":1,"at":1798583560722,"type":"lessons_kept","through":10}');
INSERT INTO planwright.commits VALUES (8, 17, '{"v":1,"at":1798583560726,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583560726,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (8, 18, '{"v":1,"at":1798583560742,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (8, 22, '{"v":1,"at":1798583560747,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583560748,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583560748,"type":"step_skipped","item":3}
{"v":1,"at":1798583560748,"type":"step_started","item":4,"input":{}}');
INSERT INTO planwright.commits VALUES (9, 3, '{"v":1,"at":1798583561264,"type":"case_started","definition":{"name":"frozen","context":{"order":7,"pause":"read"},"capabilities":{"quote":{"worker":{"value":40},"remember":{"text":"Order ${context.order} was quoted."}},"drone":{"worker":{"command":["sh","-c","exit 1"]}},"van":{"worker":{"command":["echo","driven"]}},"refund":{"worker":{"command":["echo","refunded"]}},"read":{"risk":"read","worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"write":{"worker":{"command":["sh","-c","sleep \"$${HANG:-0}\"; echo done"]}},"approval":{"risk":"irreversible","worker":{"command":["echo","published"]}},"signal":{"worker":{"wait":{"event":"paid"}}},"timer":{"worker":{"wait":{"for":"61s"}}},"task":{"worker":{"human":{"ask":"May it go?","groups":["desk"]}}},"recollect":{"worker":{"value":"${memories}"},"recall":"quoted"}},"team":{"ada":{"groups":["desk"]}},"tasks":{"deliver":{"methods":[{"name":"by-air","steps":[{"do":"drone"}]},{"name":"by-road","steps":[{"do":"van"}]}]}},"goals":{"sell":{"steps":[{"do":"quote","save":"price"},{"do":"deliver","undo":{"do":"refund"}},{"do":"read","when":"context.pause == \"read\""},{"do":"write","when":"context.pause == \"write\""},{"do":"approval","when":"context.pause == \"approval\""},{"do":"signal","when":"context.pause == \"signal\""},{"do":"timer","when":"context.pause == \"timer\""},{"do":"task","when":"context.pause == \"task\""},{"do":"recollect","save":"known"}]}},"agents":{"default":{"goals":{},"memory":{"lasting":true,"kept":500,"shown":6,"relevance":1.0,"recency":1.0,"importance":1.0,"half_life":"7d"}}},"limits":{"depth":10,"revisions":5,"repairs":2,"parallel":64,"planning_timeout":"2m","model_calls":200,"tokens":2000000,"result_bytes":16000,"history_bytes":120000},"dispatch":"parallel","folder":"/"},"nonce":"1a2c3ef2c30fccf141fc1b89f9a"}
{"v":1,"at":1798583561264,"type":"goal_adopted","agent":"default","name":"sell","params":{}}
{"v":1,"at":1798583561264,"type":"recall_requested","item":0,"cue":"sell  7 read"}');
INSERT INTO planwright.commits VALUES (9, 5, '{"v":1,"at":1798583561274,"type":"recalled","item":0,"recollection":{"memories":[{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583560704}]}}
{"v":1,"at":1798583561274,"type":"planning_requested","item":0}');
INSERT INTO planwright.commits VALUES (9, 9, '{"v":1,"at":1798583561280,"type":"plan_adopted","item":0,"strategy":"methods","writes":["approval","drone","write"],"expansion":{"method":"steps","plan":[{"id":"quote","task":{"leaf":"quote"},"save":"price"},{"id":"deliver","task":{"compound":{"name":"deliver"}},"after":["quote"],"flow":{"undo":{"do":"refund"}}},{"id":"read","task":{"leaf":"read"},"after":["deliver"],"flow":{"when":"context.pause == \"read\""}},{"id":"write","task":{"leaf":"write"},"after":["read"],"flow":{"when":"context.pause == \"write\""}},{"id":"approval","task":{"leaf":"approval"},"after":["write"],"flow":{"when":"context.pause == \"approval\""}},{"id":"signal","task":{"leaf":"signal"},"after":["approval"],"flow":{"when":"context.pause == \"signal\""}},{"id":"timer","task":{"leaf":"timer"},"after":["signal"],"flow":{"when":"context.pause == \"timer\""}},{"id":"task","task":{"leaf":"task"},"after":["timer"],"flow":{"when":"context.pause == \"task\""}},{"id":"recollect","task":{"leaf":"recollect"},"after":["task"],"save":"known"}]}}
{"v":1,"at":1798583561280,"type":"plan_adopted","item":2,"expansion":{"method":"by-air","plan":[{"id":"drone","task":{"leaf":"drone"}}]}}
{"v":1,"at":1798583561280,"type":"goal_started","item":0}
{"v":1,"at":1798583561280,"type":"step_started","item":1,"input":{}}');
INSERT INTO planwright.commits VALUES (9, 12, '{"v":1,"at":1798583561283,"type":"step_completed","item":1,"output":40,"save":"price","memory":{"text":"Order 7 was quoted.","importance":5,"tick":0}}
{"v":1,"at":1798583561283,"type":"step_started","item":2,"input":{}}
{"v":1,"at":1798583561283,"type":"step_started","item":10,"input":{}}');
INSERT INTO planwright.commits VALUES (9, 15, '{"v":1,"at":1798583561362,"type":"step_failed","item":10,"error":{"kind":"failed","message":"`sh` exited with code 1"}}
{"v":1,"at":1798583561362,"type":"lessons_kept","through":10}
{"v":1,"at":1798583561362,"type":"planning_requested","item":2,"cause":{"step_failed":{"step":"deliver/drone","target":"drone","input":{},"error":{"kind":"failed","message":"`sh` exited with code 1"}}}}');
INSERT INTO planwright.commits VALUES (9, 17, '{"v":1,"at":1798583561366,"type":"plan_adopted","item":2,"strategy":"methods","revision":1,"writes":["van"],"expansion":{"method":"by-road","plan":[{"id":"van","task":{"leaf":"van"}}]}}
{"v":1,"at":1798583561367,"type":"step_started","item":11,"input":{}}');
INSERT INTO planwright.commits VALUES (9, 18, '{"v":1,"at":1798583561370,"type":"lessons_kept","through":13}');
INSERT INTO planwright.commits VALUES (9, 21, '{"v":1,"at":1798583561382,"type":"step_completed","item":11,"output":"driven"}
{"v":1,"at":1798583561382,"type":"step_completed","item":2,"output":"driven"}
{"v":1,"at":1798583561382,"type":"step_started","item":3,"input":{}}');
INSERT INTO planwright.format VALUES (1);
INSERT INTO planwright.letters OVERRIDING SYSTEM VALUE VALUES (2, 'unread-letter', '{"v":1,"at":1798583561659,"type":"cancel","by":null,"reason":null}');
INSERT INTO planwright.notes VALUES ('be5054603fe9489f', 11, 'frozen', 'assignment', 'ada', 1798583558518, 5, '{1,cas,task}', NULL, NULL, '{"id":"be5054603fe9489f","definition":"frozen","kind":"assignment","owner":"ada","text":"1 in the case task","importance":5,"at":1798583558518,"data":{"case":"task","actions":1,"until":1801175558518}}');
INSERT INTO planwright.notes VALUES ('e744fb7ff2afb301', 18, 'frozen', 'memory', 'default', 1798583561283, 5, '{7,order,quot}', NULL, NULL, '{"id":"e744fb7ff2afb301","definition":"frozen","kind":"memory","owner":"default","text":"Order 7 was quoted.","importance":5,"at":1798583561283}');
INSERT INTO planwright.notes VALUES ('a7e7b11c0719daa6', 19, 'frozen', 'memory', 'default', 1798583561362, 5, '{1,cod,dron,exit,fail,sh,tri}', NULL, NULL, '{"id":"a7e7b11c0719daa6","definition":"frozen","kind":"memory","owner":"default","text":"You tried drone, which failed: `sh` exited with code 1","importance":5,"at":1798583561362}');
SELECT pg_catalog.setval('planwright.cases_number_seq', 9, true);
SELECT pg_catalog.setval('planwright.keepings', 19, true);
SELECT pg_catalog.setval('planwright.letters_number_seq', 2, true);
SELECT pg_catalog.setval('planwright.owners', 11, true);
ALTER TABLE ONLY planwright.cases
    ADD CONSTRAINT cases_id_key UNIQUE (id);
ALTER TABLE ONLY planwright.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (number);
ALTER TABLE ONLY planwright.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (case_id);
ALTER TABLE ONLY planwright.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (case_number, last);
ALTER TABLE ONLY planwright.letters
    ADD CONSTRAINT letters_pkey PRIMARY KEY (number);
ALTER TABLE ONLY planwright.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);
CREATE INDEX cases_name_due_idx ON planwright.cases USING btree (name, due) WHERE (due IS NOT NULL);
CREATE INDEX letters_case_id_idx ON planwright.letters USING btree (case_id);
CREATE INDEX notes_definition_kind_owner_number_idx ON planwright.notes USING btree (definition, kind, owner, number);
CREATE INDEX notes_words_idx ON planwright.notes USING gin (words);
