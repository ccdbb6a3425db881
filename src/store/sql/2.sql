-- Store format 2.

-- See shortcuts.h. Any row may be deleted.
CREATE TABLE shortcut (run INTEGER REFERENCES run ON DELETE CASCADE, kind INTEGER, key INTEGER, bytes, UNIQUE (run, kind));
