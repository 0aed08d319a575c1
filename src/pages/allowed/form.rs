//! What the forms of `/allowed` hold: whose list it is, what could be added, and what was sent.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::domain::{HubId, Subject};
use crate::pages::amount::{self, AmountField};
use crate::pages::directory::Directory;
use crate::pages::viewer::Viewer;
use crate::pages::{PageError, Visit};
use crate::upstream::hubid::hubs::Hub;
use crate::upstream::hubid::people::User;

pub const PATH: &str = "/allowed";
const PATIENCE: Duration = Duration::from_secs(4);
/// Proxies refuse a redirect whose headers pass 4 KiB.
const MAX_TARGET_BYTES: usize = 2500;

/// The viewer's own list, or with `agent`, that of an agent of theirs.
pub struct ListForm {
    pub hubid: HubId,
    agent: Option<HubId>,
}

#[derive(Default)]
pub struct Candidates {
    pub friends: HashMap<HubId, User>,
    pub hubs: HashMap<i64, Hub>,
    /// False for an agent that has no connection to ask through.
    pub can_ask: bool,
    pub is_complete: bool,
}

/// A form as it was sent.
#[derive(Default)]
pub struct Draft {
    pub subjects: HashSet<Subject>,
    pub allowance: Option<AmountField>,
    pub ticks_all_friends: bool,
    is_for_saving: bool,
}

impl ListForm {
    pub fn of(visit: &Visit, viewer: &Viewer) -> Result<Self, PageError> {
        let own_agent = |id: &str| viewer.agents.iter().map(|agent| agent.hubid).find(|hubid| hubid.to_string() == id);
        let agent = visit.params.optional("agent")?.map(|id| own_agent(id).ok_or(PageError::NotFound)).transpose()?;
        Ok(Self { hubid: agent.unwrap_or(viewer.hubid()), agent })
    }

    /// None for a sign-in that could add nobody.
    pub async fn candidates(&self, visit: &Visit, viewer: &Viewer) -> Result<Candidates, PageError> {
        if viewer.guardian().is_err() {
            return Ok(Candidates::default());
        }
        let directory = Directory::open(visit, viewer, self.hubid, PATIENCE).await?;
        let (friends, hubs) = tokio::join!(directory.friends(), directory.own_hubs());
        Ok(Candidates {
            can_ask: directory.can_ask(),
            is_complete: friends.is_complete && hubs.is_complete,
            friends: friends.items.into_iter().filter_map(|friend| Some((friend.id?, friend))).collect(),
            hubs: hubs.items.into_iter().filter_map(|hub| Some((hub.id?, hub))).collect(),
        })
    }

    pub fn target(&self) -> String {
        self.agent.map_or(PATH.into(), |agent| format!("{PATH}?agent={agent}"))
    }
}

impl Candidates {
    pub fn name_of(&self, subject: Subject) -> Option<&str> {
        match subject {
            Subject::Person(id) => self.friends.get(&id)?.name.as_deref(),
            Subject::Hub(id) => self.hubs.get(&id)?.name.as_deref(),
            Subject::StatusLine => None,
        }
    }
}

impl Draft {
    /// From this page's address. An unsigned one holds nothing.
    pub fn of(visit: &Visit) -> Result<Self, PageError> {
        if visit.is_signed() { Self::sent(visit) } else { Ok(Self::default()) }
    }

    pub fn sent(visit: &Visit) -> Result<Self, PageError> {
        let params = &visit.params;
        let ids = |name| params.all(name).filter_map(|id| id.parse::<i64>().ok()).filter(|id| *id > 0);
        let decision = params.optional("decision")?;
        let status_line = params.optional("status_line")?.map(|_| Subject::StatusLine);
        Ok(Self {
            subjects: ids("person")
                .map(Subject::Person)
                .chain(ids("hub").map(Subject::Hub))
                .chain(status_line)
                .collect(),
            allowance: Some(amount::allowance(&visit.cx().settings).sent(params)?),
            ticks_all_friends: decision == Some("tick_all"),
            is_for_saving: decision == Some("save"),
        })
    }

    /// The address that shows the posted form again, unless it would be too long.
    pub fn target(&self, visit: &Visit) -> Option<String> {
        let posted = |name: &'static str| visit.params.all(name).map(move |value| (name, value.into()));
        let fields = ["agent", "decision", "hub", "person"].into_iter().flat_map(posted);
        let fields = fields.chain(self.allowance.as_ref().map(AmountField::field)).collect();
        Some(visit.signed_target(PATH, &fields)).filter(|target| target.len() <= MAX_TARGET_BYTES)
    }

    pub fn is_ticked(&self, subject: Subject) -> bool {
        !self.is_for_saving && self.subjects.contains(&subject)
    }

    pub fn allowance_for(&self, subject: Subject) -> Option<&AmountField> {
        self.allowance.as_ref().filter(|_| self.is_for_saving && self.subjects.contains(&subject))
    }

    pub fn allowance_to_add(&self) -> Option<&AmountField> {
        self.allowance.as_ref().filter(|_| !self.is_for_saving)
    }

    pub fn has_mistakes(&self) -> bool {
        self.allowance.as_ref().is_some_and(|allowance| allowance.amount().is_err())
    }
}
