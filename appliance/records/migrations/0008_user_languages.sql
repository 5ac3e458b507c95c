-- Of the panel, or NULL for the site's.
ALTER TABLE users ADD COLUMN language TEXT
