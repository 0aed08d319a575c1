-- `actions` takes the place of `writes`. Sealing the rows needs the keys, so the server moves them as it starts, and
-- leaves this table empty. Under its new name, a replica of 0.1.0 that is still running cannot claim a write.
ALTER TABLE writes RENAME TO legacy_writes;
DROP INDEX writes_by_key;
DROP INDEX writes_expiring;
DROP INDEX writes_open;
DROP INDEX writes_waiting;
DROP INDEX writes_unknown;
DROP INDEX sends_counted;
DROP INDEX sends_by_owner;

-- Every write that was asked for. The rows with an `amount` are the Ven ledger, and are never removed.
CREATE TABLE actions (
    id            TEXT PRIMARY KEY,
    tool          TEXT NOT NULL,
    -- Its connection must keep one of these while it waits.
    scopes        TEXT NOT NULL,
    principal     TEXT NOT NULL,
    hubid         BIGINT NOT NULL,
    connection_id TEXT NOT NULL,
    -- These three are its connection's, which it may outlive.
    owner         BYTEA NOT NULL,
    client_name   TEXT NOT NULL,
    client_claim  TEXT,
    -- A digest of the HubID, the tool and the idempotency key; NULL if there was none, or once the key is free.
    key_digest    BYTEA,
    -- A digest of the arguments and the key, as in the audit chain.
    arguments     BYTEA NOT NULL,
    -- A digest that is equal for two calls which ask for the same thing.
    fingerprint   BYTEA NOT NULL,
    -- The arguments, the audience, the summary and the result.
    sealed        BYTEA,
    state         TEXT NOT NULL,
    -- NULL if it was never held.
    hold_reason   TEXT,
    cancellation  TEXT,
    created_at    BIGINT NOT NULL,
    approved_at   BIGINT,
    -- When it ended. While it is in flight or held: when it lapses.
    ends_at       BIGINT NOT NULL,
    amount        BIGINT,
    recipient     BIGINT,
    -- A digest of the email address by which the recipient was named.
    address       BYTEA,
    counts_until  BIGINT,
    -- When an unknown send was last found to have been sent, or not.
    settled_at    BIGINT,
    -- When to look for it again among the sender's transactions.
    next_check_at BIGINT
);
CREATE UNIQUE INDEX actions_by_key ON actions (key_digest) WHERE key_digest IS NOT NULL;
CREATE INDEX actions_by_hubid ON actions (hubid, id);
CREATE INDEX actions_open ON actions (hubid, ends_at) WHERE state IN ('in_flight', 'awaiting_member');
CREATE INDEX actions_held ON actions (connection_id, fingerprint) WHERE hold_reason IS NOT NULL;
CREATE INDEX actions_expiring ON actions (ends_at) WHERE amount IS NULL;
CREATE INDEX sends_counted ON actions (hubid, counts_until, connection_id, hold_reason, recipient, amount)
    WHERE amount IS NOT NULL;
CREATE INDEX sends_watched ON actions (next_check_at, hubid) WHERE next_check_at IS NOT NULL;

-- The further keys under which a held action was asked for again.
CREATE TABLE action_aliases (
    key_digest BYTEA PRIMARY KEY,
    action_id  TEXT NOT NULL,
    arguments  BYTEA NOT NULL,
    created_at BIGINT NOT NULL
);

-- Whom a HubID's apps may write to without asking. `kind` is `person`, `hub` or `status_line`.
CREATE TABLE allowed (
    id       TEXT PRIMARY KEY,
    hubid    BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    target   BIGINT NOT NULL,
    per_24h  BIGINT NOT NULL,
    -- The name.
    sealed   BYTEA,
    added_at BIGINT NOT NULL
);
CREATE INDEX allowed_by_hubid ON allowed (hubid, target);

-- A HubID's writes in one minute, over all its connections. Its row is also the lock on its keys, caps and list.
CREATE TABLE write_counts (
    hubid  BIGINT PRIMARY KEY,
    minute BIGINT NOT NULL,
    count  BIGINT NOT NULL
);
