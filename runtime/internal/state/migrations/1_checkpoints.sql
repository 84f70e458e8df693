CREATE TABLE run (
  lineage    INTEGER PRIMARY KEY AUTOINCREMENT,
  id         TEXT NOT NULL UNIQUE,
  package    TEXT NOT NULL,
  file       TEXT NOT NULL,
  parameters TEXT NOT NULL,
  status     TEXT NOT NULL,
  superseded INTEGER NOT NULL DEFAULT 0,
  started    INTEGER NOT NULL,
  ended      INTEGER,
  machine    TEXT NOT NULL,
  login      TEXT NOT NULL
);
CREATE INDEX run_unfinished ON run (file, lineage) WHERE status <> 'succeeded' AND superseded = 0;
CREATE TABLE checkpoint (
  lineage INTEGER NOT NULL REFERENCES run,
  step    TEXT NOT NULL,
  record  TEXT NOT NULL,
  PRIMARY KEY (lineage, step)
);
