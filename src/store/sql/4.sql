-- Store format 4. Settings are "key=value" lines.

-- How `sparktop run` or `sparktop tune` started a run. The command has no secrets, and its words end in U+001F.
CREATE TABLE launch (
    run INTEGER PRIMARY KEY REFERENCES run ON DELETE CASCADE,
    command, had_secrets, folder, settings, output, status, error
);

-- The runs that `sparktop tune` made for a session. One that wrote no log has no run, and is no round.
CREATE TABLE trial (
    session INTEGER REFERENCES session ON DELETE CASCADE, position INTEGER,
    run INTEGER REFERENCES run ON DELETE SET NULL,
    goal, outcome, base, settings, change, overridden, status, wall_ms, duration_ms, core_ms, mib_ms, rows,
    PRIMARY KEY (session, position)
);
