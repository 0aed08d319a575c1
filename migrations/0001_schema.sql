-- One schema for SQLite and PostgreSQL: only TEXT, BIGINT and BYTEA.
-- Times are milliseconds since 1970, amounts are hundredths of a Ven, and flags are 0 or 1.
-- A `sealed` column is encrypted and bound to its row's `id`. Tokens and codes appear only as digests.

CREATE TABLE keys (
    id     TEXT PRIMARY KEY,
    sealed BYTEA NOT NULL
);

CREATE TABLE clients (
    id            TEXT PRIMARY KEY,
    origin        TEXT NOT NULL,
    name          TEXT,
    redirect_uris TEXT NOT NULL,
    secret_hash   TEXT,
    created_at    BIGINT NOT NULL,
    -- When a self-registered client that never connected was made; else NULL, and the client is kept for ever.
    unused_since  BIGINT
);
CREATE INDEX clients_unused ON clients (unused_since) WHERE unused_since IS NOT NULL;

-- Every HubID that has signed in with an agent key. None of them may sign in as a member.
CREATE TABLE agents (
    hubid BIGINT PRIMARY KEY
);

CREATE TABLE connections (
    id                 TEXT PRIMARY KEY,
    principal          TEXT NOT NULL,
    hubid              BIGINT NOT NULL,
    -- Who sees it on the pages: a digest of a member's HubID, or of an agent's key.
    owner              BYTEA NOT NULL,
    client_id          TEXT NOT NULL,
    client_name        TEXT NOT NULL,
    client_claim       TEXT,
    audience           TEXT NOT NULL,
    scopes             TEXT NOT NULL,
    per_send           BIGINT,
    per_24h            BIGINT,
    approve_above      BIGINT,
    sealed             BYTEA,
    credential_version BIGINT NOT NULL DEFAULT 0,
    renewing_until     BIGINT NOT NULL DEFAULT 0,
    -- NULL until the client collects its first token.
    started_at         BIGINT,
    last_used_at       BIGINT,
    -- Each refresh moves `expires_at`, but never past `ends_at`.
    expires_at         BIGINT NOT NULL,
    ends_at            BIGINT NOT NULL,
    ended_at           BIGINT,
    write_minute       BIGINT NOT NULL DEFAULT 0,
    write_count        BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX connections_by_hubid ON connections (hubid);
CREATE INDEX connections_by_client ON connections (client_id);
CREATE INDEX connections_expiring ON connections (expires_at) WHERE ended_at IS NULL;
CREATE INDEX connections_ended ON connections (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE access_tokens (
    digest        BYTEA PRIMARY KEY,
    connection_id TEXT NOT NULL,
    scopes        TEXT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX access_tokens_expiring ON access_tokens (expires_at);

CREATE TABLE refresh_tokens (
    digest        BYTEA PRIMARY KEY,
    connection_id TEXT NOT NULL,
    spent_at      BIGINT,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX refresh_tokens_expiring ON refresh_tokens (expires_at);

-- A request at /authorize, from the consent page until its code is spent.
CREATE TABLE authorizations (
    id              TEXT PRIMARY KEY,
    browser         BYTEA NOT NULL,
    client_id       TEXT NOT NULL,
    client_name     TEXT NOT NULL,
    client_claim    TEXT,
    redirect_uri    TEXT NOT NULL,
    state           TEXT,
    code_challenge  TEXT NOT NULL,
    offered         TEXT NOT NULL,
    decision        TEXT,
    scopes          TEXT NOT NULL DEFAULT '',
    per_send        BIGINT,
    per_24h         BIGINT,
    approve_above   BIGINT,
    code            BYTEA UNIQUE,
    connection_id   TEXT,
    code_spent_at   BIGINT,
    expires_at      BIGINT NOT NULL
);
CREATE INDEX authorizations_expiring ON authorizations (expires_at);

-- A browser that has been sent to HubID: for an authorization, or for a page.
CREATE TABLE hubid_logins (
    state            BYTEA PRIMARY KEY,
    browser          BYTEA NOT NULL,
    authorization_id TEXT,
    return_to        TEXT,
    expires_at       BIGINT NOT NULL
);
CREATE INDEX hubid_logins_expiring ON hubid_logins (expires_at);

CREATE TABLE page_sessions (
    -- The digest of the cookie, in hex.
    id         TEXT PRIMARY KEY,
    principal  TEXT NOT NULL,
    hubid      BIGINT NOT NULL,
    owner      BYTEA NOT NULL,
    name       TEXT,
    -- The credential that approving a device hands to its connection.
    sealed     BYTEA,
    expires_at BIGINT NOT NULL
);
CREATE INDEX page_sessions_expiring ON page_sessions (expires_at);

CREATE TABLE device_codes (
    digest        BYTEA PRIMARY KEY,
    user_code     BYTEA NOT NULL UNIQUE,
    client_id     TEXT NOT NULL,
    offered       TEXT NOT NULL,
    address       TEXT NOT NULL,
    state         TEXT NOT NULL,
    decided_by    BYTEA,
    connection_id TEXT,
    created_at    BIGINT NOT NULL,
    polled_at     BIGINT,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX device_codes_expiring ON device_codes (expires_at);

-- Every write call that was let through. The rows with an `amount` are the Ven ledger, and are never removed.
CREATE TABLE writes (
    id              TEXT PRIMARY KEY,
    tool            TEXT NOT NULL,
    principal       TEXT NOT NULL,
    hubid           BIGINT NOT NULL,
    connection_id   TEXT NOT NULL,
    -- A digest of the HubID, the tool and the idempotency key; NULL once the key is free.
    key_digest      BYTEA,
    arguments       BYTEA NOT NULL,
    state           TEXT NOT NULL,
    -- What a replay gives: the result as JSON, or the text of a refusal.
    result          TEXT,
    created_at      BIGINT NOT NULL,
    -- When it ended. While it is in flight or waits for the member: when it lapses.
    ends_at         BIGINT NOT NULL,
    -- When the key and the result are forgotten; NULL once they have been.
    expires_at      BIGINT,
    amount          BIGINT,
    recipient       TEXT,
    purpose         TEXT,
    idempotency_key TEXT,
    owner           BYTEA,
    client_name     TEXT,
    needs_approval  BIGINT,
    counts_until    BIGINT
);
CREATE UNIQUE INDEX writes_by_key ON writes (key_digest) WHERE key_digest IS NOT NULL;
CREATE INDEX writes_expiring ON writes (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX writes_open ON writes (ends_at) WHERE state IN ('in_flight', 'awaiting_member');
CREATE INDEX writes_waiting ON writes (connection_id) WHERE state = 'awaiting_member';
CREATE INDEX writes_unknown ON writes (id) WHERE state = 'unknown';
CREATE INDEX sends_counted ON writes (hubid, counts_until, connection_id, needs_approval, amount) WHERE amount IS NOT NULL;
CREATE INDEX sends_by_owner ON writes (owner, id) WHERE amount IS NOT NULL;

CREATE TABLE audit (
    seq       BIGINT PRIMARY KEY,
    at        BIGINT NOT NULL,
    tool      TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    principal BYTEA NOT NULL,
    arguments BYTEA NOT NULL,
    result    BYTEA NOT NULL,
    previous  BYTEA NOT NULL,
    digest    BYTEA NOT NULL
);

-- The last number given out in `audit` and in `changes`. Updating a row locks it, so numbers commit in order.
CREATE TABLE heads (
    name   TEXT PRIMARY KEY,
    seq    BIGINT NOT NULL,
    digest BYTEA
);
INSERT INTO heads (name, seq) VALUES ('audit', 0), ('changes', 0);

-- What the other processes must drop from memory: one connection, or with NULL, everything.
CREATE TABLE changes (
    seq           BIGINT PRIMARY KEY,
    connection_id TEXT,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX changes_expiring ON changes (expires_at);

CREATE TABLE disabled_tools (
    name TEXT PRIMARY KEY
);

CREATE TABLE zeke_threads (
    digest     BYTEA PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX zeke_threads_expiring ON zeke_threads (expires_at);

-- Each process writes only its own count, so writing it twice does no harm.
CREATE TABLE rate_counters (
    minute  BIGINT NOT NULL,
    name    TEXT NOT NULL,
    process TEXT NOT NULL,
    count   BIGINT NOT NULL,
    PRIMARY KEY (minute, name, process)
);
