//! The allowed lists: whom each HubID's apps may write to without asking.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Db, Result, Tx};
use crate::domain::{HubId, Subject, Time, Ven};
use crate::secrets::Sealed;

#[derive(Clone, Debug, FromRow)]
pub struct AllowedEntry {
    pub id: String,
    #[sqlx(flatten)]
    pub subject: Subject,
    /// The Ven that may go to a person unasked.
    pub per_24h: Ven,
    /// The name, if one was known.
    pub sealed: Option<Sealed>,
    pub added_at: Time,
}

impl AllowedEntry {
    pub fn id_of(hubid: HubId, subject: Subject) -> String {
        let (kind, target) = columns_of(subject);
        format!("{hubid}:{kind}:{target}")
    }
}

fn columns_of(subject: Subject) -> (&'static str, i64) {
    match subject {
        Subject::Person(id) => ("person", id),
        Subject::Hub(id) => ("hub", id),
        Subject::StatusLine => ("status_line", 0),
    }
}

impl FromRow<'_, AnyRow> for Subject {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let kind: String = row.try_get("kind")?;
        let target = row.try_get("target")?;
        let candidates = [Self::Person(target), Self::Hub(target), Self::StatusLine];
        let subject = candidates.into_iter().find(|subject| columns_of(*subject).0 == kind);
        subject.ok_or_else(|| sqlx::Error::Decode("an unknown kind of entry on an allowed list".into()))
    }
}

impl Db {
    pub async fn allowed_list(&self, hubid: HubId) -> Result<Vec<AllowedEntry>> {
        self.allowed_between(hubid, i64::MIN, i64::MAX).await
    }

    /// The part of a list that has any entries for these subjects. It may have others too.
    pub async fn allowed_among(&self, hubid: HubId, subjects: &[Subject]) -> Result<Vec<AllowedEntry>> {
        let targets = || subjects.iter().map(|subject| columns_of(*subject).1);
        match targets().min().zip(targets().max()) {
            Some((first, last)) => self.allowed_between(hubid, first, last).await,
            None => Ok(Vec::new()),
        }
    }

    async fn allowed_between(&self, hubid: HubId, first: i64, last: i64) -> Result<Vec<AllowedEntry>> {
        let between = "SELECT id, kind, target, per_24h, sealed, added_at FROM allowed
                       WHERE hubid = $1 AND target BETWEEN $2 AND $3";
        self.all(sql!(between, hubid, first, last).shared()).await
    }
}

/// Each of these needs the HubID's lock, so that a write is judged wholly before the change or wholly after.
impl Tx {
    /// Adds an entry. One that is there already keeps its name and its amount, where none is given.
    pub async fn allow(
        &self,
        hubid: HubId,
        subject: Subject,
        name: Option<Sealed>,
        per_24h: Option<Ven>,
        now: Time,
    ) -> Result<()> {
        let (kind, target) = columns_of(subject);
        self.run(sql!(
            "INSERT INTO allowed (id, hubid, kind, target, per_24h, sealed, added_at)
             VALUES ($1, $2, $3, $4, COALESCE($5, 0), $6, $7)
             ON CONFLICT (id) DO UPDATE
             SET per_24h = COALESCE($5, allowed.per_24h), sealed = COALESCE($6, allowed.sealed)",
            AllowedEntry::id_of(hubid, subject),
            hubid,
            kind,
            target,
            per_24h,
            name,
            now,
        ))
        .await
        .map(drop)
    }

    /// Does nothing if the person is not on the list.
    pub async fn set_allowance(&self, hubid: HubId, person: HubId, per_24h: Ven) -> Result<()> {
        let id = AllowedEntry::id_of(hubid, Subject::Person(person));
        self.run(sql!("UPDATE allowed SET per_24h = $1 WHERE id = $2", per_24h, id)).await.map(drop)
    }

    pub async fn disallow(&self, hubid: HubId, subject: Subject) -> Result<()> {
        self.run(sql!("DELETE FROM allowed WHERE id = $1", AllowedEntry::id_of(hubid, subject))).await.map(drop)
    }

    pub async fn empty_allowed_list(&self, hubid: HubId) -> Result<u64> {
        self.run(sql!("DELETE FROM allowed WHERE hubid = $1", hubid)).await
    }

    /// Takes no HubID's lock, so it is for when no server runs.
    pub async fn empty_all_allowed_lists(&self) -> Result<u64> {
        self.run(sql!("DELETE FROM allowed")).await
    }
}
