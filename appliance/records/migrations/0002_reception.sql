-- Moments are ISO text in UTC, so they sort, and daylight saving cannot repeat one.
CREATE TABLE patients (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    birth_date TEXT NOT NULL,
    phone TEXT NOT NULL
);
CREATE INDEX patients_by_birth ON patients (birth_date);
CREATE INDEX patients_by_phone_ending ON patients (substr(phone, -4));
CREATE TABLE slots (
    id TEXT PRIMARY KEY,
    department TEXT NOT NULL,
    clinician TEXT NOT NULL,
    start TEXT NOT NULL,
    finish TEXT NOT NULL
);
CREATE INDEX slots_by_department ON slots (department, start);
CREATE INDEX slots_by_clinician ON slots (clinician, start);
CREATE TABLE appointments (
    id TEXT PRIMARY KEY,
    patient TEXT NOT NULL REFERENCES patients (id),
    slot TEXT NOT NULL,
    department TEXT NOT NULL,
    clinician TEXT NOT NULL,
    start TEXT NOT NULL,
    finish TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('booked', 'moved', 'cancelled')),
    changed TEXT NOT NULL,
    changed_by TEXT NOT NULL  -- empty when it was the patient
);
CREATE UNIQUE INDEX one_booking_a_slot ON appointments (slot) WHERE status = 'booked';
CREATE INDEX appointments_by_patient ON appointments (patient, start);
CREATE INDEX appointments_by_start ON appointments (start);
CREATE TABLE identity_checks (
    id INTEGER PRIMARY KEY,
    checked TEXT NOT NULL,
    patient TEXT NOT NULL,
    passed INTEGER NOT NULL,
    caller_id TEXT NOT NULL,
    caller_name TEXT,
    relation TEXT
);
CREATE INDEX identity_checks_by_patient ON identity_checks (patient, checked);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    created TEXT NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL,
    done TEXT
);
CREATE TABLE closure (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    notice TEXT NOT NULL
);
