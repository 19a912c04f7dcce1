CREATE TABLE links (
    id TEXT PRIMARY KEY,
    -- The file's name and text, as the fragment of a self-contained link.
    fragment TEXT NOT NULL,
    view TEXT NOT NULL,
    title TEXT NOT NULL,
    preview TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    created TIMESTAMPTZ NOT NULL DEFAULT now()
);

-- One row: the sum of links.bytes.
CREATE TABLE link_usage (bytes BIGINT NOT NULL);
INSERT INTO link_usage VALUES (0);

CREATE FUNCTION count_link_bytes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE link_usage SET bytes = bytes + coalesce(NEW.bytes, 0) - coalesce(OLD.bytes, 0);
    RETURN NULL;
END $$;
CREATE TRIGGER links_changed AFTER INSERT OR DELETE ON links
    FOR EACH ROW EXECUTE FUNCTION count_link_bytes();
