CREATE TABLE writes (
    key TEXT PRIMARY KEY,
    owner TEXT NOT NULL,  -- the kind of process that is seeing it through
    call TEXT NOT NULL,
    created REAL NOT NULL,
    tool TEXT NOT NULL,
    patient TEXT NOT NULL,  -- empty unless verified
    payload TEXT NOT NULL,
    details TEXT NOT NULL,  -- for staff
    sent TEXT NOT NULL DEFAULT '[]',  -- the steps that may have left this machine
    outcome TEXT,  -- NULL while it is being pursued
    told TEXT,  -- the outcome that the caller heard
    awaited INTEGER NOT NULL DEFAULT 1,  -- the caller may yet be told
    task INTEGER
);
CREATE INDEX writes_open ON writes (created) WHERE outcome IS NULL OR awaited;
ALTER TABLE tasks ADD COLUMN patient TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN write TEXT;
CREATE UNIQUE INDEX one_request_a_write ON tasks (write);
ALTER TABLE slots ADD COLUMN type TEXT NOT NULL DEFAULT '';
ALTER TABLE appointments ADD COLUMN type TEXT NOT NULL DEFAULT '';
ALTER TABLE appointments ADD COLUMN ended_by_write TEXT;
CREATE INDEX appointments_by_write ON appointments (ended_by_write) WHERE ended_by_write IS NOT NULL;
