-- Each refresh moves `idle_expires_at`, but never past `absolute_expires_at`. `ended_at` is when it did end.
ALTER TABLE connections RENAME COLUMN expires_at TO idle_expires_at;
ALTER TABLE connections RENAME COLUMN ends_at TO absolute_expires_at;

-- `never`, `new` or `always`. NULL follows the operator's ASK_FIRST.
ALTER TABLE connections ADD COLUMN ask_first TEXT;
ALTER TABLE authorizations ADD COLUMN ask_first TEXT;

-- What Mandala last said of an agent. `scopes` is NULL until it has been asked; after that, so is `owner_hubid` if
-- the agent has no owner.
ALTER TABLE agents ADD COLUMN name TEXT;
ALTER TABLE agents ADD COLUMN scopes TEXT;
ALTER TABLE agents ADD COLUMN owner_hubid BIGINT;
CREATE INDEX agents_by_owner ON agents (owner_hubid) WHERE owner_hubid IS NOT NULL;
