-- A digest of the browser and the request's parameters, by which Back and reload find the same request again.
ALTER TABLE authorizations ADD COLUMN fingerprint BYTEA;
CREATE UNIQUE INDEX authorizations_by_fingerprint ON authorizations (fingerprint);

-- Rises whenever the decision changes. A trip to HubID counts only for the revision that began it.
ALTER TABLE authorizations ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE hubid_logins ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

-- When the sign-in that the request's code stands for reached us. A slower, earlier one does not replace it.
ALTER TABLE authorizations ADD COLUMN signed_in_at BIGINT;
