-- Times are microseconds since 1970, durations nanoseconds and sizes bytes.
ALTER TABLE run ADD COLUMN abandoned     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN version       TEXT NOT NULL DEFAULT '';
ALTER TABLE run ADD COLUMN duration      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN rows_read     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN rows_written  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN rows_rejected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN errors        INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN warnings      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN error         TEXT NOT NULL DEFAULT '';
ALTER TABLE run ADD COLUMN cpu           INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN peak_memory   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN spilled       INTEGER NOT NULL DEFAULT 0;
UPDATE run SET duration = (ended - started) * 1000 WHERE ended > started;
CREATE INDEX run_of_package ON run (package, lineage);
CREATE INDEX run_of_status ON run (status, lineage);
CREATE INDEX run_started ON run (started);

CREATE TABLE process (
  lineage    INTEGER NOT NULL REFERENCES run,
  number     INTEGER NOT NULL,
  version    TEXT NOT NULL,
  status     TEXT NOT NULL,
  started    INTEGER NOT NULL,
  duration   INTEGER NOT NULL,
  machine    TEXT NOT NULL,
  login      TEXT NOT NULL,
  parameters TEXT NOT NULL, -- JSON
  command    TEXT NOT NULL, -- JSON
  PRIMARY KEY (lineage, number)
);
CREATE TABLE attempt (
  lineage    INTEGER NOT NULL REFERENCES run,
  id         INTEGER NOT NULL,
  process    INTEGER NOT NULL,
  step       TEXT NOT NULL,
  form       TEXT NOT NULL,
  iterations TEXT NOT NULL, -- JSON
  attempt    INTEGER NOT NULL,
  status     TEXT NOT NULL,
  started    INTEGER NOT NULL,
  duration   INTEGER NOT NULL,
  called     TEXT NOT NULL,
  parameters TEXT NOT NULL, -- JSON
  components TEXT NOT NULL, -- JSON
  PRIMARY KEY (lineage, id)
);
CREATE TABLE message (
  lineage     INTEGER NOT NULL REFERENCES run,
  id          INTEGER NOT NULL,
  process     INTEGER NOT NULL,
  logged      INTEGER NOT NULL,
  level       TEXT NOT NULL,
  step        TEXT NOT NULL,
  iterations  TEXT NOT NULL, -- JSON
  code        TEXT NOT NULL,
  message     TEXT NOT NULL,
  version     TEXT NOT NULL,
  file        TEXT NOT NULL,
  line        INTEGER NOT NULL,
  line_column INTEGER NOT NULL,
  PRIMARY KEY (lineage, id)
);
CREATE TABLE dataset (
  lineage    INTEGER NOT NULL REFERENCES run,
  id         INTEGER NOT NULL,
  step       TEXT NOT NULL,
  component  TEXT NOT NULL,
  written    INTEGER NOT NULL,
  kind       TEXT NOT NULL,
  name       TEXT NOT NULL,
  short_name TEXT NOT NULL, -- its last part in lower case, to search by
  connection TEXT NOT NULL,
  dialect    TEXT NOT NULL,
  address    TEXT NOT NULL,
  size       INTEGER NOT NULL,
  modified   INTEGER,
  PRIMARY KEY (lineage, id)
);
CREATE INDEX dataset_named ON dataset (short_name, lineage);

CREATE TABLE version (
  hash      TEXT PRIMARY KEY,
  package   TEXT NOT NULL,
  number    INTEGER NOT NULL,
  file      TEXT NOT NULL,
  first_run INTEGER NOT NULL,
  last_run  INTEGER NOT NULL
);
CREATE INDEX version_of_package ON version (package, first_run);
CREATE TABLE version_bundle (
  hash   TEXT PRIMARY KEY REFERENCES version,
  bundle BLOB NOT NULL
);
CREATE TABLE version_file (
  hash    TEXT NOT NULL REFERENCES version,
  name    TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (hash, name)
);
CREATE TABLE version_use (
  lineage INTEGER NOT NULL REFERENCES run,
  hash    TEXT NOT NULL REFERENCES version,
  PRIMARY KEY (lineage, hash)
);
CREATE INDEX version_used ON version_use (hash, lineage);

CREATE TABLE scanned_database (
  database_key TEXT PRIMARY KEY,
  name         TEXT NOT NULL,
  dialect      TEXT NOT NULL,
  scanned      INTEGER NOT NULL,
  scan         TEXT NOT NULL -- as in a scan's file
);
CREATE TABLE entry (
  database_key TEXT NOT NULL,
  table_name   TEXT NOT NULL,
  column_name  TEXT NOT NULL,
  position     INTEGER NOT NULL DEFAULT 0,
  scanned      INTEGER NOT NULL DEFAULT 0,
  type         TEXT NOT NULL DEFAULT '',
  nullable     INTEGER NOT NULL DEFAULT 0,
  primary_key  INTEGER NOT NULL DEFAULT 0,
  description  TEXT NOT NULL DEFAULT '',
  comment      TEXT NOT NULL DEFAULT '',
  folded_name  TEXT NOT NULL, -- these two are in lower case, to search by
  folded_notes TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (database_key, table_name, column_name)
);

CREATE TABLE retention (
  age   INTEGER NOT NULL,
  count INTEGER NOT NULL
);
INSERT INTO retention VALUES (0, 0);

CREATE VIEW runs AS
SELECT lineage, id AS run_id, package, file, version, status AS result, TIME[started]TIME AS started, TIME[ended]TIME AS ended,
  duration / 1e9 AS seconds, machine, login, rows_read, rows_written, rows_rejected, errors, warnings, error,
  cpu / 1e9 AS cpu_seconds, peak_memory, spilled
FROM run;
CREATE VIEW processes AS
SELECT lineage, number AS process, version, status AS result, TIME[started]TIME AS started, duration / 1e9 AS seconds, machine, login
FROM process;
CREATE VIEW parameters AS
SELECT p.lineage, p.number AS process, i.value ->> 'name' AS name, i.value ->> 'value' AS value
FROM process p, ITEMS[p.parameters]ITEMS i;
CREATE VIEW attempts AS
SELECT lineage, id AS attempt_id, process, step, form, iterations, attempt, status AS result, TIME[started]TIME AS started,
  duration / 1e9 AS seconds, called
FROM attempt;
CREATE VIEW components AS
SELECT a.lineage, a.id AS attempt_id, a.step, c.value ->> 'name' AS component, c.value ->> 'class' AS class,
  CAST(c.value ->> 'rows' AS INTEGER) AS row_count, coalesce(CAST(c.value ->> 'time_ns' AS INTEGER), 0) / 1e9 AS seconds,
  coalesce((SELECT CAST(n.value ->> 'value' AS INTEGER) FROM ITEMS[c.value -> 'notes']ITEMS n WHERE n.value ->> 'name' = 'bytes spilled'), 0) AS spilled
FROM attempt a, ITEMS[a.components]ITEMS c;
CREATE VIEW outputs AS
SELECT a.lineage, a.id AS attempt_id, a.step, c.value ->> 'name' AS component, o.value ->> 'name' AS output,
  CAST(o.value ->> 'value' AS INTEGER) AS row_count
FROM attempt a, ITEMS[a.components]ITEMS c, ITEMS[c.value -> 'outputs']ITEMS o;
CREATE VIEW messages AS
SELECT lineage, id AS message_id, process, TIME[logged]TIME AS logged, level, step, iterations, code, message, version, file, line
FROM message;
CREATE VIEW datasets AS
SELECT lineage, step, component, CASE written WHEN 0 THEN 'read' ELSE 'written' END AS access, kind, name, connection, address, size,
  TIME[modified]TIME AS modified
FROM dataset;
CREATE VIEW sources AS
SELECT v.hash AS version, v.package, v.number, TIME[v.first_run]TIME AS first_run, TIME[v.last_run]TIME AS last_run, f.name AS file, f.content
FROM version v JOIN version_file f ON f.hash = v.hash;
CREATE VIEW descriptions AS
SELECT coalesce(d.name, e.database_key) AS database_name, e.table_name, e.column_name, e.type, e.nullable, e.scanned, e.description, e.comment
FROM entry e LEFT JOIN scanned_database d ON d.database_key = e.database_key;
