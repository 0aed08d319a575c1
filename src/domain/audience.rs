//! Whom an action reaches, and which of those can be put on an allowed list.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::HubId;

/// Everyone who would get an action's text or Ven. The default is nobody.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience(pub(crate) Vec<Party>);

/// One part of an audience. A name is there once it has been learnt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Person {
        id: HubId,
        name: Option<String>,
        /// The email address by which the caller named them.
        address: Option<String>,
    },
    /// An email address that is not exactly one user's.
    Address(String),
    /// Someone in a thread for whom HubID gave no id.
    Unidentified {
        name: Option<String>,
        /// Tells apart those in one list who have the same name, or none.
        #[serde(default)]
        ordinal: usize,
    },
    Hub {
        id: i64,
        name: Option<String>,
    },
    /// The public, through the caller's profile.
    StatusLine,
}

/// What an entry of an allowed list is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Person(HubId),
    Hub(i64),
    StatusLine,
}

impl Audience {
    /// These members or agents.
    pub fn people(ids: impl IntoIterator<Item = HubId>) -> Self {
        ids.into_iter().map(|id| Party::Person { id, name: None, address: None }).collect()
    }

    /// Everyone who can read this hub.
    pub fn hub(id: i64) -> Self {
        Party::Hub { id, name: None }.into()
    }

    /// What a caller writes to itself reaches nobody.
    pub(crate) fn without(mut self, caller: HubId) -> Self {
        self.0.retain(|party| party.hubid() != Some(caller));
        self
    }

    /// Whether `other` has nobody who is not in this one.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.0.iter().all(|party| self.0.iter().any(|own| own.stands_for(party)))
    }

    /// Fills in the names that are missing.
    pub(crate) fn learn_names(&mut self, mut name_of: impl FnMut(Subject) -> Option<String>) {
        for party in &mut self.0 {
            let subject = party.subject();
            if let Party::Person { name: name @ None, .. } | Party::Hub { name: name @ None, .. } = party {
                *name = subject.and_then(&mut name_of);
            }
        }
    }

    pub(crate) fn name_of(&self, subject: Subject) -> Option<&str> {
        self.0.iter().find(|party| party.subject() == Some(subject))?.name()
    }

    pub(crate) fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.0.iter().filter_map(Party::subject)
    }
}

impl From<Party> for Audience {
    fn from(party: Party) -> Self {
        Self(vec![party])
    }
}

/// Each party is kept once, with a name if any mention of it had one.
impl FromIterator<Party> for Audience {
    fn from_iter<I: IntoIterator<Item = Party>>(parties: I) -> Self {
        let mut distinct: Vec<Party> = Vec::new();
        for party in parties {
            match distinct.iter_mut().find(|known| known.stands_for(&party)) {
                Some(known) if known.name().is_none() => *known = party,
                Some(_) => {}
                None => distinct.push(party),
            }
        }
        Self(distinct)
    }
}

impl Party {
    /// Nothing, for one that cannot be put on a list.
    pub fn subject(&self) -> Option<Subject> {
        match *self {
            Self::Person { id, .. } => Some(Subject::Person(id)),
            Self::Hub { id, .. } => Some(Subject::Hub(id)),
            Self::StatusLine => Some(Subject::StatusLine),
            Self::Address(_) | Self::Unidentified { .. } => None,
        }
    }

    pub fn hubid(&self) -> Option<HubId> {
        if let Self::Person { id, .. } = *self { Some(id) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Person { name, .. } | Self::Unidentified { name, .. } | Self::Hub { name, .. } => name.as_deref(),
            Self::Address(_) | Self::StatusLine => None,
        }
    }

    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Person { address, .. } => address.as_deref(),
            Self::Address(address) => Some(address),
            Self::Unidentified { .. } | Self::Hub { .. } | Self::StatusLine => None,
        }
    }

    /// Whether a guardian who was shown this one was thereby shown `other`. An address stands for whoever holds it.
    fn stands_for(&self, other: &Self) -> bool {
        match self {
            Self::Address(own) => other.address().is_some_and(|address| address.eq_ignore_ascii_case(own)),
            Self::Unidentified { .. } => self == other,
            Self::Person { .. } | Self::Hub { .. } | Self::StatusLine => self.subject() == other.subject(),
        }
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person { id, name: Some(name), .. } => write!(f, "{name} (HubID {id})"),
            Self::Person { id, name: None, .. } => write!(f, "HubID {id}"),
            Self::Address(address) => f.write_str(address),
            Self::Unidentified { .. } => f.write_str("someone with no HubID"),
            Self::Hub { id, name: Some(name) } => write!(f, "{name} (hub {id})"),
            Self::Hub { id, name: None } => write!(f, "hub {id}"),
            Self::StatusLine => f.write_str("the public"),
        }
    }
}
