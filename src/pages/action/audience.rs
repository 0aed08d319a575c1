//! Who is in an audience. The model chose the ids, so the guardian is told whom HubID says that they are.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use minijinja::{Value, context};

use crate::actions::Details;
use crate::actions::allowed::{self, Listed};
use crate::domain::{HubId, Party, Subject};
use crate::pages::directory::{Directory, is_private};
use crate::pages::names::Skeleton;
use crate::pages::viewer::Viewer;
use crate::pages::{PageError, Visit};
use crate::store::Action;
use crate::upstream::hubid::hubs::Hub;
use crate::upstream::hubid::people::User;

const PATIENCE: Duration = Duration::from_millis(1500);

/// What is known of the people and hubs that one HubID's actions would reach.
#[derive(Default)]
pub struct Knowledge {
    viewer: HubId,
    list: HashMap<Subject, Listed>,
    paid: HashSet<HubId>,
    /// The friends, and the people in the audiences.
    people: HashMap<HubId, User>,
    friends: HashSet<HubId>,
    knows_all_friends: bool,
    hubs: HashMap<i64, Hub>,
    /// The names of the friends and of those on the list.
    trusted_names: Vec<(HubId, Skeleton)>,
    was_asked: bool,
}

/// From what is stored.
pub fn party(party: &Party) -> Value {
    let (kind, id) = match *party {
        Party::Person { id, .. } => ("person", Some(id)),
        Party::Address(_) => ("address", None),
        Party::Unidentified { .. } => ("unidentified", None),
        Party::Hub { id, .. } => ("hub", Some(id)),
        Party::StatusLine => ("status_line", None),
    };
    context! { kind, id, name => party.name(), address => party.address() }
}

impl Knowledge {
    pub async fn gather(
        visit: &Visit,
        viewer: &Viewer,
        hubid: HubId,
        actions: &[(&Action, &Details)],
    ) -> Result<Self, PageError> {
        let cx = visit.cx();
        let list = allowed::list(cx, hubid).await?.into_iter().map(|entry| (entry.subject, entry)).collect();
        let mut knowledge = Self { viewer: viewer.hubid(), list, ..Self::default() };

        let waiting = actions.iter().filter(|(action, _)| action.is_waiting(cx.now()));
        let subjects: Vec<_> = waiting.flat_map(|(_, details)| details.audience.subjects()).collect();
        let people: BTreeSet<_> = subjects.iter().copied().filter_map(person_of).collect();
        let hubs: BTreeSet<_> = subjects.iter().copied().filter_map(hub_of).collect();
        if people.is_empty() && hubs.is_empty() {
            return Ok(knowledge);
        }
        let directory = Directory::open(visit, viewer, hubid, PATIENCE).await?;
        let friends = async { if people.is_empty() { None } else { Some(directory.friends().await) } };
        let paid = async {
            let mut paid = HashSet::<HubId>::new();
            for id in &people {
                paid.extend(cx.store.has_paid(hubid, *id).await?.then_some(*id));
            }
            Ok::<_, PageError>(paid)
        };
        let (friends, found, hubs, paid) =
            tokio::join!(friends, directory.people(people.clone()), directory.hubs(hubs), paid);
        knowledge = Self { people: found, hubs, paid: paid?, was_asked: true, ..knowledge };
        if let Some(friends) = friends {
            knowledge.knows_all_friends = friends.is_complete;
            knowledge.learn_friends(friends.items);
        }
        Ok(knowledge)
    }

    fn learn_friends(&mut self, friends: Vec<User>) {
        for friend in friends {
            let Some(id) = friend.id else { continue };
            self.friends.insert(id);
            self.trusted_names.extend(friend.name.as_deref().map(|name| (id, Skeleton::of(name))));
            self.people.entry(id).or_insert(friend);
        }
        let listed = |entry: &Listed| Some((person_of(entry.subject)?, Skeleton::of(entry.name.as_deref()?)));
        self.trusted_names.extend(self.list.values().filter_map(listed));
    }

    pub fn describe(&self, described: &Party) -> Value {
        let id = described.hubid();
        let person = id.and_then(|id| self.people.get(&id));
        let hub = described.subject().and_then(hub_of).and_then(|id| self.hubs.get(&id));
        let entry = described.subject().and_then(|subject| self.list.get(&subject));
        context! {
            name => self.name_of(described).or(hub.and_then(|hub| hub.name.as_deref())),
            location => person.and_then(|person| person.location.as_deref()),
            is_you => id == Some(self.viewer),
            is_agent => person.is_some_and(|person| person.agent == Some(true)),
            is_friend => id.and_then(|id| self.is_friend(id)),
            was_paid => id.filter(|_| self.was_asked).map(|id| self.paid.contains(&id)),
            is_private => hub.map(is_private),
            is_listed => entry.is_some(),
            per_24h => entry.map(|entry| entry.per_24h.in_full()),
            ..party(described)
        }
    }

    /// The variables of each warning that these people call for.
    pub fn warnings(&self, details: &Details) -> Vec<Value> {
        let people = || details.audience.0.iter().filter_map(|party| Some((party.hubid()?, party)));
        let namesakes = people().filter_map(|(id, party)| {
            let name = self.name_of(party)?;
            Some(context! { namesake => context! { name, id, other_id => self.namesake_of(id, name)? } })
        });
        let new: Vec<_> = people()
            .filter(|(id, _)| !self.is_vouched_for(*id))
            .map(|(id, party)| context! { id, name => self.name_of(party) })
            .collect();
        let doubt = match (new.is_empty(), self.knows_all_friends) {
            (true, _) => None,
            (false, true) => Some(context! { strangers => new }),
            (false, false) => Some(context! { unchecked => true }),
        };
        namesakes.chain(doubt).collect()
    }

    fn name_of<'a>(&'a self, party: &'a Party) -> Option<&'a str> {
        party.hubid().and_then(|id| self.people.get(&id)?.name.as_deref()).or(party.name())
    }

    /// Nothing, if the friends could not all be read.
    fn is_friend(&self, id: HubId) -> Option<bool> {
        Some(self.friends.contains(&id)).filter(|is_friend| *is_friend || self.knows_all_friends)
    }

    fn is_vouched_for(&self, id: HubId) -> bool {
        id == self.viewer || self.friends.contains(&id) || self.list.contains_key(&Subject::Person(id))
    }

    fn namesake_of(&self, id: HubId, name: &str) -> Option<HubId> {
        let name = Skeleton::of(name);
        let others = self.trusted_names.iter().filter(|(other, theirs)| *other != id && theirs.resembles(&name));
        others.map(|(other, _)| *other).min()
    }
}

fn person_of(subject: Subject) -> Option<HubId> {
    if let Subject::Person(id) = subject { Some(id) } else { None }
}

fn hub_of(subject: Subject) -> Option<i64> {
    if let Subject::Hub(id) = subject { Some(id) } else { None }
}
