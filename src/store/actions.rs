//! Actions: the stored form of every write, and the idempotency keys that they hold.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Db, Result, Tx};
use crate::domain::{ActionState, Cancellation, HoldReason, HubId, Id, Principal, Scopes, Time, Ven};
use crate::secrets::{Digest, Sealed};

/// The migration that creates `actions` says what each field holds.
#[derive(Clone, Debug, FromRow)]
pub struct Action {
    pub id: Id,
    pub tool: String,
    pub scopes: Scopes,
    #[sqlx(flatten)]
    pub principal: Principal,
    pub connection_id: Id,
    pub owner: Digest,
    pub client_name: String,
    pub client_claim: Option<String>,
    pub key_digest: Option<Digest>,
    pub arguments: Digest,
    pub fingerprint: Digest,
    pub sealed: Option<Sealed>,
    pub state: ActionState,
    pub hold_reason: Option<HoldReason>,
    pub cancellation: Option<Cancellation>,
    pub created_at: Time,
    pub approved_at: Option<Time>,
    /// When it ended. While it is in flight or held: when it lapses.
    pub ends_at: Time,
    #[sqlx(flatten, try_from = "LedgerColumns")]
    pub send: Option<LedgerEntry>,
}

/// What a send adds to its action.
#[derive(Clone, Debug, Default, FromRow)]
pub struct LedgerEntry {
    pub amount: Ven,
    pub recipient: Option<HubId>,
    pub address: Option<Digest>,
    /// The amount counts against the caps until then.
    pub counts_until: Time,
    pub settled_at: Option<Time>,
    pub next_check_at: Option<Time>,
}

struct LedgerColumns(Option<LedgerEntry>);

impl FromRow<'_, AnyRow> for LedgerColumns {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let amount: Option<Ven> = row.try_get("amount")?;
        amount.map(|_| LedgerEntry::from_row(row)).transpose().map(Self)
    }
}

impl From<LedgerColumns> for Option<LedgerEntry> {
    fn from(columns: LedgerColumns) -> Self {
        columns.0
    }
}

impl Action {
    /// An action lapses by the clock, whether or not any process is there to store that.
    pub fn state_at(&self, now: Time) -> ActionState {
        match self.state {
            ActionState::InFlight if now >= self.ends_at => ActionState::Unknown,
            ActionState::AwaitingMember if now >= self.ends_at => ActionState::Expired,
            state => state,
        }
    }

    /// Its state in the words that clients, pages and commands use.
    pub fn status_at(&self, now: Time) -> &'static str {
        let state = self.state_at(now);
        if self.send.is_some() { state.send_status() } else { state.name() }
    }

    pub fn is_waiting(&self, now: Time) -> bool {
        self.state_at(now) == ActionState::AwaitingMember
    }

    /// The earliest that its request can have left.
    pub fn released_at(&self) -> Time {
        self.approved_at.unwrap_or(self.created_at)
    }
}

/// The action that a key is bound to.
#[derive(FromRow)]
pub struct KeyHolder {
    #[sqlx(flatten)]
    pub action: Action,
    /// The digest of the call that first used this key.
    pub bound_arguments: Digest,
}

/// Some of one HubID's actions. The default is all of them.
#[derive(Clone, Copy, Default)]
pub struct ActionFilter {
    pub connection: Option<Id>,
    /// Adds the sends of every other connection.
    pub or_any_send: bool,
    /// Only those made by one member, or with one agent key.
    pub owner: Option<Digest>,
    /// As [`Action::status_at`] gives it.
    pub status: Option<&'static str>,
    /// Only those older than this one.
    pub before: Option<Id>,
}

/// A query over an [`ActionFilter`], which takes the first seven places.
macro_rules! filtered {
    ($columns:expr, $rest:literal, $hubid:expr, $filter:expr $(, $value:expr)*) => {
        sql!(
            concat!(
                "SELECT ", $columns, " FROM actions
                 WHERE hubid = $1 AND id < $2
                   AND ($3 = '' OR connection_id = $3 OR ($4 = 1 AND amount IS NOT NULL))
                   AND ($5 = 0 OR owner = $6)
                   AND $7 IN ('', CASE WHEN state = 'done' AND amount IS NOT NULL THEN 'sent' ELSE state END) ",
                $rest
            ),
            $hubid,
            $filter.before.unwrap_or(Id::LAST),
            $filter.connection.map(|id| id.to_string()).unwrap_or_default(),
            i64::from($filter.or_any_send),
            i64::from($filter.owner.is_some()),
            $filter.owner,
            $filter.status.unwrap_or_default(),
            $($value),*
        )
    };
}

impl Db {
    pub async fn action(&self, id: Id) -> Result<Option<Action>> {
        self.optional(sql!(select_actions!("WHERE id = $1"), id)).await
    }

    pub async fn key_holder(&self, key: Digest) -> Result<Option<KeyHolder>> {
        let either = concat!(
            concat!("SELECT ", action_columns!(), ", arguments AS bound_arguments FROM actions WHERE key_digest = $1"),
            concat!(" UNION ALL SELECT ", action_columns!(), ", bound_arguments FROM actions JOIN"),
            " (SELECT action_id, arguments AS bound_arguments FROM action_aliases WHERE key_digest = $1) alias",
            " ON id = action_id",
        );
        self.optional(sql!(either, key).shared()).await
    }

    /// The newest first.
    pub async fn actions(&self, hubid: HubId, filter: ActionFilter, offset: i64, limit: i64) -> Result<Vec<Action>> {
        self.all(filtered!(action_columns!(), "ORDER BY id DESC LIMIT $8 OFFSET $9", hubid, filter, limit, offset))
            .await
    }

    pub async fn count_actions(&self, hubid: HubId, filter: ActionFilter) -> Result<i64> {
        Ok(self.one::<(i64,)>(filtered!("COUNT(*)", "", hubid, filter)).await?.0)
    }

    /// The next actions before one, of a HubID or of all; the newest first.
    pub async fn action_page(&self, hubid: Option<HubId>, before: Id) -> Result<Vec<Action>> {
        self.all(match hubid {
            Some(hubid) => {
                sql!(select_actions!("WHERE hubid = $1 AND id < $2 ORDER BY id DESC LIMIT 1000"), hubid, before)
            }
            None => sql!(select_actions!("WHERE id < $1 ORDER BY id DESC LIMIT 1000"), before),
        })
        .await
    }

    /// Some of the actions that are stored as held, whoever's they are and whether or not they have lapsed.
    pub async fn some_held_actions(&self) -> Result<Vec<Action>> {
        let held =
            select_actions!("WHERE state IN ('in_flight', 'awaiting_member') AND state <> 'in_flight' LIMIT 500");
        self.all(sql!(held)).await
    }

    /// A HubID's actions that are stored as in flight or held, the oldest first. Some may have lapsed.
    pub async fn open_actions(&self, hubid: HubId) -> Result<Vec<Action>> {
        let open = select_actions!("WHERE hubid = $1 AND state IN ('in_flight', 'awaiting_member') ORDER BY ends_at");
        let mut actions: Vec<Action> = self.all(sql!(open, hubid).shared()).await?;
        actions.sort_by_key(|action| action.id);
        Ok(actions)
    }

    /// A HubID's actions that wait for its guardian, the oldest first.
    pub async fn waiting_actions(&self, hubid: HubId, now: Time) -> Result<Vec<Action>> {
        let mut actions = self.open_actions(hubid).await?;
        actions.retain(|action| action.is_waiting(now));
        Ok(actions)
    }

    /// The calls with this fingerprint that were held on a connection, whatever became of them.
    pub async fn held_like(&self, connection: Id, fingerprint: Digest) -> Result<Vec<Action>> {
        let held = select_actions!("WHERE connection_id = $1 AND fingerprint = $2 AND hold_reason IS NOT NULL");
        self.all(sql!(held, connection, fingerprint).shared()).await
    }

    /// Whether the same HubID has since done anything else with this action's tool, or may have.
    pub async fn has_later_action(&self, action: &Action) -> Result<bool> {
        let later = "SELECT id FROM actions WHERE hubid = $1 AND tool = $2 AND id <> $3 AND ends_at >= $4
                       AND amount IS NULL AND state IN ('in_flight', 'done', 'unknown') LIMIT 1";
        let later = sql!(later, action.principal.hubid, &action.tool, action.id, action.ends_at);
        Ok(self.optional::<(Id,)>(later).await?.is_some())
    }

    /// Actions that are still stored as open, though their time has passed.
    pub async fn lapsed_actions(&self, now: Time) -> Result<Vec<Action>> {
        let lapsed = select_actions!("WHERE state IN ('in_flight', 'awaiting_member') AND ends_at <= $1 LIMIT 500");
        self.all(sql!(lapsed, now)).await
    }

    /// Held actions whose connection has ended, or has run out.
    pub async fn orphaned_actions(&self, now: Time) -> Result<Vec<Action>> {
        let orphaned = select_actions!(
            "WHERE state IN ('in_flight', 'awaiting_member') AND state <> 'in_flight' AND ends_at > $1
               AND NOT EXISTS (SELECT 1 FROM connections c
                               WHERE c.id = actions.connection_id AND c.ended_at IS NULL AND c.idle_expires_at > $1)"
        );
        self.all(sql!(orphaned, now)).await
    }
}

impl Tx {
    pub(super) async fn insert_action(&self, action: &Action) -> Result<()> {
        let send = action.send.as_ref();
        self.run(
            sql!(
                concat!(
                "INSERT INTO actions (",
                action_columns!(),
                ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20,
                           $21, $22, $23, $24, $25)"
            ),
                action.id,
                &action.tool,
                action.scopes,
                action.principal.kind,
                action.principal.hubid,
                action.connection_id,
                action.owner,
                &action.client_name,
                &action.client_claim,
                action.key_digest,
                action.arguments,
                action.fingerprint,
                &action.sealed,
                action.state,
                action.hold_reason,
                action.cancellation,
                action.created_at,
                action.approved_at,
                action.ends_at,
                send.map(|send| send.amount),
                send.and_then(|send| send.recipient),
                send.and_then(|send| send.address),
                send.map(|send| send.counts_until),
                send.and_then(|send| send.settled_at),
                send.and_then(|send| send.next_check_at),
            )
            .shared(),
        )
        .await
        .map(drop)
    }

    /// Stores an action's new state, if it is still in one of the (at most three) states `from`. That decides every
    /// race. It can free the key, but never takes back one that has been freed, nor details that have been erased.
    pub(super) async fn update_action(
        &self,
        action: &Action,
        from: &[ActionState],
        details: Option<&Sealed>,
    ) -> Result<bool> {
        let send = action.send.as_ref();
        let updated = self.run(
            sql!(
                "UPDATE actions
             SET state = $1, cancellation = $2, approved_at = $3, ends_at = $4, recipient = $5, counts_until = $6,
                 settled_at = $7, next_check_at = $8, key_digest = CASE WHEN key_digest = $9 THEN key_digest END,
                 sealed = CASE WHEN sealed IS NOT NULL THEN COALESCE($10, sealed) END
             WHERE id = $11 AND state IN ($12, $13, $14)",
                action.state,
                action.cancellation,
                action.approved_at,
                action.ends_at,
                send.and_then(|send| send.recipient),
                send.map(|send| send.counts_until),
                send.and_then(|send| send.settled_at),
                send.and_then(|send| send.next_check_at),
                action.key_digest,
                details,
                action.id,
                from.first(),
                from.get(1),
                from.get(2),
            )
            .shared(),
        );
        Ok(updated.await? == 1)
    }

    /// Binds a further key to an action. A row that is left from an action which has been removed gives way.
    pub async fn add_alias(&self, key: Digest, arguments: Digest, action: Id, now: Time) -> Result<()> {
        let add = "INSERT INTO action_aliases (key_digest, action_id, arguments, created_at) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (key_digest) DO UPDATE SET action_id = $2, arguments = $3, created_at = $4";
        self.run(sql!(add, key, action, arguments, now)).await.map(drop)
    }
}
