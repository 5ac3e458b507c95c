-- A call's key is its start in microseconds, so that every table, and the word index, is in order of time.
ALTER TABLE calls RENAME TO calls_before;
CREATE TABLE calls (
    moment INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    started TEXT NOT NULL,
    dialled TEXT NOT NULL,
    caller TEXT NOT NULL,
    seconds REAL NOT NULL,
    outcome TEXT NOT NULL,
    flags INTEGER NOT NULL DEFAULT 0,
    gaps BLOB NOT NULL DEFAULT x'',  -- milliseconds, two bytes each
    stops BLOB NOT NULL DEFAULT x''
);
-- Every page that is read must be decrypted, so each kind of scan has a narrow index of its own.
CREATE INDEX calls_to_filter ON calls (moment, flags, outcome, caller, dialled);
CREATE INDEX calls_to_sum ON calls (outcome, moment, gaps, stops);
CREATE INDEX calls_flagged ON calls (flags, moment) WHERE flags > 0;
CREATE TABLE call_details (
    moment INTEGER PRIMARY KEY REFERENCES calls ON DELETE CASCADE,
    events BLOB NOT NULL,  -- JSON: compressed, or text where this migration moved it
    frames BLOB NOT NULL DEFAULT x''
);
CREATE TABLE call_patients (
    moment INTEGER NOT NULL REFERENCES call_details ON DELETE CASCADE,
    patient TEXT NOT NULL,
    PRIMARY KEY (moment, patient)
) WITHOUT ROWID;
CREATE INDEX calls_by_patient ON call_patients (patient);
CREATE TABLE recordings (
    moment INTEGER PRIMARY KEY REFERENCES call_details ON DELETE CASCADE,
    pcm BLOB NOT NULL
);
CREATE VIRTUAL TABLE call_words USING fts5 (caller, agent);
INSERT INTO call_words (call_words, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER forget_words AFTER DELETE ON call_details
BEGIN DELETE FROM call_words WHERE rowid = old.moment; END;
INSERT INTO calls (moment, id, started, dialled, caller, seconds, outcome)
SELECT
    CAST(round(unixepoch(started, 'subsec') * 1000) AS INTEGER) * 1000
        + row_number() OVER (PARTITION BY unixepoch(started, 'subsec') ORDER BY started) - 1,
    id, started, dialled, caller, seconds,
    coalesce(
        (SELECT value ->> 'action' FROM json_each(events) WHERE value ->> 'event' = 'Acted'
            ORDER BY value ->> 'action' = 'hangup', key DESC),
        'left'
    )
FROM calls_before;
INSERT INTO call_details (moment, events) SELECT moment, events FROM calls JOIN calls_before USING (id);
INSERT OR IGNORE INTO call_patients
SELECT moment, value ->> 'patient' FROM call_details, json_each(events) WHERE value ->> 'event' = 'Identified';
INSERT INTO call_words (rowid, caller, agent)
SELECT
    moment,
    group_concat(value ->> 'text', char(10)) FILTER (WHERE value ->> 'event' = 'Commit'),
    group_concat(value ->> 'heard', char(10))
FROM call_details, json_each(events) GROUP BY moment;
DROP TABLE calls_before;
