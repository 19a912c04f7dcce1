CREATE TABLE links (
    id TEXT PRIMARY KEY,
    -- The file's name and text, as the fragment of a self-contained link.
    fragment TEXT NOT NULL,
    view TEXT NOT NULL,
    title TEXT NOT NULL,
    preview TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;

-- One row: the sum of links.bytes.
CREATE TABLE link_usage (bytes INTEGER NOT NULL) STRICT;
INSERT INTO link_usage VALUES (0);

CREATE TRIGGER link_added AFTER INSERT ON links BEGIN
    UPDATE link_usage SET bytes = bytes + NEW.bytes;
END;
CREATE TRIGGER link_removed AFTER DELETE ON links BEGIN
    UPDATE link_usage SET bytes = bytes - OLD.bytes;
END;
