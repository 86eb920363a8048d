/** Each entry takes the store from its index to the next version. A released entry is never changed. */
export const MIGRATIONS = [
  `
  CREATE TABLE workbooks (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    identity TEXT
  );
  CREATE TABLE trusted (path TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE links (address TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workbook INTEGER NOT NULL REFERENCES workbooks,
    env TEXT NOT NULL,
    job TEXT NOT NULL,
    status TEXT NOT NULL,
    trigger TEXT NOT NULL,
    kind TEXT NOT NULL,
    called_by TEXT,
    schedule TEXT,
    clock TEXT NOT NULL,
    zone TEXT NOT NULL,
    started TEXT NOT NULL,
    ms INTEGER,
    variables TEXT NOT NULL DEFAULT '{}',
    error TEXT,
    owner TEXT NOT NULL,
    chain TEXT NOT NULL,
    cause TEXT NOT NULL,
    basis TEXT,                            -- null until the run has begun
    in_line INTEGER NOT NULL DEFAULT 0,    -- it holds its job's turn, or waits for nothing else
    outlasts_owner INTEGER NOT NULL,       -- another process runs it, if its own dies before it begins
    must_trigger INTEGER NOT NULL,         -- its dependents have yet to hear how it ended
    cancel_asked INTEGER NOT NULL DEFAULT 0,
    appends INTEGER NOT NULL DEFAULT 0,    -- appends that no kept value accounts for yet
    wait TEXT,                             -- what it waits for, or last did
    bytes INTEGER NOT NULL DEFAULT 0       -- the size of its results: at least 1 from its start until they are pruned
  );
  CREATE INDEX runs_of_workbook ON runs (workbook, env, number);
  CREATE INDEX runs_of_job ON runs (workbook, env, job, number);
  CREATE INDEX runs_of_chain ON runs (chain, job);
  CREATE INDEX unfinished_runs ON runs (workbook, job) WHERE status IN ('queued', 'running', 'waiting');
  CREATE INDEX untriggered_runs ON runs (workbook, env) WHERE must_trigger;
  CREATE INDEX owing_runs ON runs (workbook, env, job) WHERE appends > 0;
  CREATE INDEX runs_with_results ON runs (number) WHERE bytes > 0;
  CREATE TABLE steps (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (run, position)
  ) WITHOUT ROWID;
  CREATE TABLE progress (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    round TEXT NOT NULL,
    key TEXT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (run, round, key)
  ) WITHOUT ROWID;
  CREATE TABLE log (
    number INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    level TEXT NOT NULL,
    step TEXT,
    message TEXT NOT NULL
  );
  CREATE INDEX log_of_run ON log (run);
  CREATE TABLE used_outcomes (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    dependent TEXT NOT NULL,
    PRIMARY KEY (run, dependent)
  ) WITHOUT ROWID;
  CREATE TABLE kept (
    workbook INTEGER NOT NULL REFERENCES workbooks,
    env TEXT NOT NULL,
    job TEXT NOT NULL,                     -- empty for a global variable
    name TEXT NOT NULL,
    schedule INTEGER NOT NULL,             -- 0 unless the value is one schedule's own
    cell TEXT NOT NULL,
    value TEXT NOT NULL,
    since TEXT NOT NULL,
    PRIMARY KEY (workbook, env, job, name, schedule)
  ) WITHOUT ROWID;
  CREATE TABLE served (
    workbook INTEGER NOT NULL REFERENCES workbooks,
    env TEXT NOT NULL,
    is_on INTEGER NOT NULL,
    PRIMARY KEY (workbook, env)
  ) WITHOUT ROWID;
  CREATE TABLE schedules (
    id INTEGER PRIMARY KEY,
    workbook INTEGER NOT NULL REFERENCES workbooks,
    env TEXT NOT NULL,
    name TEXT NOT NULL,
    job TEXT NOT NULL,
    is_there INTEGER NOT NULL,             -- the saved file has its row
    essence TEXT NOT NULL,
    row_mark TEXT NOT NULL,
    variables_mark TEXT NOT NULL,          -- the job's variables when the row last changed
    looked INTEGER,                        -- its slots up to here are accounted for; null while it does not count
    trouble TEXT                           -- what has kept it from being looked at since
  );
  CREATE INDEX schedules_of_workbook ON schedules (workbook, env);
  CREATE TABLE slots (
    schedule INTEGER NOT NULL REFERENCES schedules,
    time INTEGER,                          -- null for a file
    in_order INTEGER NOT NULL,             -- it waits for all that earlier slots have led to
    run TEXT REFERENCES runs (id) ON DELETE CASCADE,  -- null until its turn has come
    UNIQUE (schedule, time)
  );
  CREATE INDEX slot_of_run ON slots (run, schedule, time);
  CREATE TABLE missed (
    schedule INTEGER NOT NULL REFERENCES schedules,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    count INTEGER,
    zone TEXT NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (schedule, first, count)
  );
  CREATE TABLE arrived (
    schedule INTEGER NOT NULL REFERENCES schedules,
    file TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (schedule, file)
  ) WITHOUT ROWID;
  CREATE TABLE companions (owner TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE panes (path TEXT NOT NULL, owner TEXT NOT NULL, PRIMARY KEY (path, owner)) WITHOUT ROWID;
  CREATE TABLE pane_writes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    table_name TEXT NOT NULL COLLATE NOCASE,
    write TEXT NOT NULL
  );
  `,
];
