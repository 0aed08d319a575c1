-- Has a row until the pages that held the unsealed texts of 0.1.0 have been rewritten. That cannot be part of a
-- transaction, so this is how the next start knows that one was interrupted.
CREATE TABLE pending_scrub (
    table_name TEXT PRIMARY KEY
);
INSERT INTO pending_scrub (table_name) SELECT 'legacy_writes' WHERE EXISTS (SELECT 1 FROM legacy_writes);
