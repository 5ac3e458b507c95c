CREATE TABLE tunings (
    version INTEGER PRIMARY KEY,
    saved TEXT NOT NULL,
    author TEXT NOT NULL,
    note TEXT NOT NULL,
    tuning TEXT NOT NULL
);
CREATE TABLE switched_off (id INTEGER PRIMARY KEY CHECK (id = 1));
ALTER TABLE health ADD COLUMN status TEXT NOT NULL DEFAULT '{}';
