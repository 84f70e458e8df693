-- A part of a run that has been sent to a queue. Its epoch is the latest of Temporal's attempts to take it.
CREATE TABLE work (
  id      TEXT PRIMARY KEY,
  lineage INTEGER NOT NULL REFERENCES run,
  step    TEXT NOT NULL,
  basis   TEXT NOT NULL,
  brief   TEXT NOT NULL, -- JSON
  stop    TEXT NOT NULL DEFAULT '', -- JSON
  epoch   INTEGER NOT NULL DEFAULT 0,
  takers  INTEGER NOT NULL DEFAULT 0,
  done    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX work_of_run ON work (lineage);
-- What a worker tells the submitter, or asks of it.
CREATE TABLE work_note (
  id     INTEGER PRIMARY KEY AUTOINCREMENT,
  work   TEXT NOT NULL REFERENCES work ON DELETE CASCADE,
  body   TEXT NOT NULL, -- JSON
  answer TEXT NOT NULL DEFAULT '' -- JSON
);
CREATE INDEX note_of_work ON work_note (work, id);

ALTER TABLE attempt ADD COLUMN worker TEXT NOT NULL DEFAULT '';
DROP VIEW attempts;
CREATE VIEW attempts AS
SELECT lineage, id AS attempt_id, process, step, form, iterations, attempt, status AS result, TIME[started]TIME AS started,
  duration / 1e9 AS seconds, called, worker
FROM attempt;
