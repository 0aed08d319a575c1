//! The Ven ledger: the actions that have an amount.

use sqlx::FromRow;

use super::{Action, Db, LedgerEntry, Result, Tx};
use crate::domain::{ActionState, HubId, Id, Time, Ven};
use crate::secrets::Digest;

/// The Ven that counts against the limits just now. A send is unasked if it was never held.
#[derive(Clone, Copy, Debug, Default, FromRow)]
pub struct Usage {
    pub by_hubid: Ven,
    pub by_connection: Ven,
    pub unasked_by_hubid: Ven,
    pub unasked_by_connection: Ven,
    pub unasked_to_recipient: Ven,
}

impl Db {
    pub async fn usage(&self, hubid: HubId, connection: Option<Id>, to: Option<HubId>, now: Time) -> Result<Usage> {
        self.one(
            sql!(
                "SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) AS by_hubid,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE connection_id = $2), 0) AS BIGINT) AS by_connection,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE hold_reason IS NULL), 0) AS BIGINT) AS unasked_by_hubid,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE hold_reason IS NULL AND connection_id = $2), 0) AS BIGINT)
                        AS unasked_by_connection,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE hold_reason IS NULL AND recipient = $3), 0) AS BIGINT)
                        AS unasked_to_recipient
             FROM actions WHERE hubid = $1 AND counts_until > $4 AND amount IS NOT NULL",
                hubid,
                connection,
                to,
                now,
            )
            .shared(),
        )
        .await
    }

    /// What counts against each recipient's amount on the allowed list.
    pub async fn unasked_by_recipient(&self, hubid: HubId, now: Time) -> Result<Vec<(HubId, Ven)>> {
        self.all(sql!(
            "SELECT recipient, CAST(SUM(amount) AS BIGINT) FROM actions
             WHERE hubid = $1 AND counts_until > $2 AND amount IS NOT NULL AND hold_reason IS NULL
               AND recipient IS NOT NULL
             GROUP BY recipient",
            hubid,
            now,
        ))
        .await
    }

    /// Whether a HubID has ever paid this person through the connector.
    pub async fn has_paid(&self, hubid: HubId, recipient: HubId) -> Result<bool> {
        let paid = "SELECT id FROM actions
                    WHERE hubid = $1 AND counts_until > 0 AND recipient = $2 AND amount IS NOT NULL AND state = 'done'
                    LIMIT 1";
        self.exists(sql!(paid, hubid, recipient)).await
    }

    /// The counted sends of this amount to this recipient, less finished ones that had another purpose.
    pub async fn sends_like(
        &self,
        hubid: HubId,
        fingerprint: Digest,
        send: &LedgerEntry,
        now: Time,
    ) -> Result<Vec<Action>> {
        self.all(
            sql!(
                select_actions!(
                    "WHERE hubid = $1 AND counts_until > $2 AND amount = $3 AND (recipient = $4 OR address = $5)
                   AND (fingerprint = $6 OR state <> 'done')"
                ),
                hubid,
                now,
                send.amount,
                send.recipient,
                send.address,
                fingerprint,
            )
            .shared(),
        )
        .await
    }

    /// The sender's other sends of this amount that may have gone to this recipient, less those known to have gone
    /// before `since`.
    pub async fn lookalike_sends(&self, action: &Action, send: &LedgerEntry, since: Time) -> Result<Vec<Action>> {
        self.all(sql!(
            select_actions!(
                "WHERE hubid = $1 AND amount = $2 AND (recipient = $3 OR recipient IS NULL) AND id <> $4
                   AND (state <> 'done' OR ends_at >= $5 OR settled_at >= $5)"
            ),
            action.principal.hubid,
            send.amount,
            send.recipient,
            action.id,
            since,
        ))
        .await
    }

    /// The next sends after one, of a HubID or of all; the oldest first.
    pub async fn ledger_page(&self, hubid: Option<HubId>, after: Option<Id>) -> Result<Vec<Action>> {
        let after = after.map(|id| id.to_string()).unwrap_or_default();
        let of_one = select_actions!("WHERE id > $1 AND amount IS NOT NULL AND hubid = $2 ORDER BY id LIMIT 1000");
        let of_all = select_actions!("WHERE id > $1 AND amount IS NOT NULL ORDER BY id LIMIT 1000");
        self.all(match hubid {
            Some(hubid) => sql!(of_one, after, hubid),
            None => sql!(of_all, after),
        })
        .await
    }

    /// Those stored as unknown, and those in flight past their deadline; the oldest first.
    pub async fn unknown_sends(&self, now: Time) -> Result<Vec<Action>> {
        let either = concat!(
            select_actions!("WHERE next_check_at IS NOT NULL UNION ALL "),
            select_actions!("WHERE state IN ('in_flight', 'awaiting_member') AND ends_at <= $1"),
        );
        let mut sends: Vec<Action> = self.all(sql!(either, now)).await?;
        sends.retain(|action| action.send.is_some() && action.state_at(now) == ActionState::Unknown);
        sends.sort_by_key(|action| action.id);
        Ok(sends)
    }

    /// The sends that are due to be looked for among their senders' transactions.
    pub async fn sends_to_check(&self, now: Time) -> Result<Vec<Action>> {
        let due =
            select_actions!("WHERE next_check_at IS NOT NULL AND next_check_at <= $1 ORDER BY next_check_at LIMIT 64");
        self.all(sql!(due, now)).await
    }

    /// A HubID's sends that a transaction could still settle.
    pub async fn watched_sends(&self, hubid: HubId) -> Result<Vec<Action>> {
        // The sum keeps the query off the index of all the HubID's actions.
        self.all(sql!(select_actions!("WHERE next_check_at IS NOT NULL AND hubid + 0 = $1"), hubid)).await
    }
}

impl Tx {
    /// Takes the check that is due, and sets the next. False if another process took it.
    pub async fn take_check(&self, action: Id, due: Option<Time>, next: Option<Time>) -> Result<bool> {
        let take = "UPDATE actions SET next_check_at = $1 WHERE id = $2 AND next_check_at = $3";
        Ok(self.run(sql!(take, next, action, due)).await? == 1)
    }
}
