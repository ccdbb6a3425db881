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

-- What `sparktop fleet` needs of a run, as JSON. It is made again when its version is not the program's.
CREATE TABLE summary (run INTEGER PRIMARY KEY REFERENCES run ON DELETE CASCADE, version, json);

-- Repeats of a plan share their rows of node and metric, in which an index now counts from the plan's root. See plans.c.
CREATE TABLE plan (key INTEGER PRIMARY KEY, query_id, first_node, size, nodes, metrics, figures);
INSERT INTO plan SELECT r.key, r.query_id, r.key - r.import, r.size, r.key - r.import, r.metric, (
    SELECT json_group_array(json(figures)) FROM (
        SELECT CASE WHEN total IS NOT NULL THEN json_array(total, largest, json(stage_ids)) END AS figures FROM metric
        WHERE key >= r.import + r.metric AND key < r.import + l.metric + l.metric_count ORDER BY key
    )
)
FROM (SELECT *, key - key % 0x100000000 AS import FROM node WHERE parent IS NULL) r JOIN node l ON l.key = r.key + r.size - 1;

CREATE TABLE shared_node (key INTEGER PRIMARY KEY, parent, size, name, text, metadata);
INSERT INTO shared_node SELECT n.key, n.parent - p.first_node, n.size, n.name, n.text, n.metadata
FROM plan p JOIN node n ON n.key BETWEEN p.key AND p.key + p.size - 1;
CREATE TABLE shared_metric (key INTEGER PRIMARY KEY, node, name, type);
INSERT INTO shared_metric SELECT m.key, m.node - p.first_node, m.name, m.type
FROM plan p JOIN metric m ON m.key >= p.key - p.first_node + p.metrics
    AND m.key < p.key - p.first_node + p.metrics + json_array_length(p.figures);
DROP TABLE node;
DROP TABLE metric;
PRAGMA legacy_alter_table = ON;
ALTER TABLE shared_node RENAME TO node;
ALTER TABLE shared_metric RENAME TO metric;
PRAGMA legacy_alter_table = OFF;

-- Earlier formats let some forms of secret through. What was worked out from those texts is made again when needed.
DELETE FROM shortcut;
DELETE FROM diagnosis;
UPDATE setting SET value = redacted(value, name) WHERE value IS NOT redacted(value, name);
UPDATE text SET text = redacted(text) WHERE text IS NOT redacted(text);
UPDATE job SET job_group = redacted(job_group) WHERE job_group IS NOT redacted(job_group);
UPDATE job SET tags = redacted(tags) WHERE tags IS NOT redacted(tags);
UPDATE job SET failure = redacted(failure) WHERE failure IS NOT redacted(failure);
UPDATE stage SET failure = redacted(failure) WHERE failure IS NOT redacted(failure);
UPDATE executor SET removal_reason = redacted(removal_reason) WHERE removal_reason IS NOT redacted(removal_reason);
UPDATE query SET failure = redacted(failure) WHERE failure IS NOT redacted(failure);
UPDATE failure SET message = redacted(message) WHERE message IS NOT redacted(message);
UPDATE failure SET stack = redacted(stack) WHERE stack IS NOT redacted(stack);
UPDATE stream SET name = redacted(name) WHERE name IS NOT redacted(name);
UPDATE stream SET failure = redacted(failure) WHERE failure IS NOT redacted(failure);
UPDATE batch SET source = redacted(source) WHERE source IS NOT redacted(source);
UPDATE batch SET sink = redacted(sink) WHERE sink IS NOT redacted(sink);
UPDATE import SET name = redacted(name) WHERE name IS NOT redacted(name);
UPDATE import SET source = redacted(source) WHERE source IS NOT redacted(source);
UPDATE choice SET summary = redacted(summary) WHERE summary IS NOT redacted(summary);
UPDATE choice SET location = redacted(location) WHERE location IS NOT redacted(location);
UPDATE choice SET figure = redacted(figure) WHERE figure IS NOT redacted(figure);
UPDATE choice SET subject = redacted(subject) WHERE subject IS NOT redacted(subject);
UPDATE choice SET unknown = redacted(unknown) WHERE unknown IS NOT redacted(unknown);
UPDATE choice SET advice = redacted(advice) WHERE advice IS NOT redacted(advice);
UPDATE choice SET text = redacted(text) WHERE text IS NOT redacted(text);
UPDATE choice SET code = redacted(code) WHERE code IS NOT redacted(code);
