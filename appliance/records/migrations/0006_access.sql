CREATE TABLE users (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    password TEXT NOT NULL,  -- an Argon2 hash
    last_login REAL
);
CREATE TABLE login_tries (
    name_digest TEXT PRIMARY KEY,  -- people type passwords into the name box
    tries INTEGER NOT NULL,
    latest REAL NOT NULL
);
CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL REFERENCES users (name) ON DELETE CASCADE,
    csrf TEXT NOT NULL,
    started REAL NOT NULL,
    active REAL NOT NULL
);
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    created REAL NOT NULL,
    expires REAL
);
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    source TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT,  -- NULL once erased, with its salt
    salt TEXT,
    subject_digest TEXT NOT NULL,
    blanked TEXT NOT NULL,  -- the entries whose subjects this one erased
    seal TEXT NOT NULL
);
CREATE INDEX audit_by_who ON audit (who, id);
CREATE INDEX audit_by_action ON audit (action, id);
CREATE INDEX audit_by_time ON audit (at);
