CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    started TEXT NOT NULL,
    dialled TEXT NOT NULL,
    caller TEXT NOT NULL,
    seconds REAL NOT NULL,
    outcome TEXT NOT NULL,
    events TEXT NOT NULL
);
CREATE INDEX calls_by_start ON calls (started);
CREATE TABLE health (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    checked REAL NOT NULL,
    problem TEXT
);
