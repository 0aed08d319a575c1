//! The guard: which actions wait for their guardian.
//!
//! Any call may be an attacker's, so nothing here depends on what the model read, said or did before.

use crate::domain::{AskFirst, Audience, HoldReason, HubId, Subject, Ven};

/// A HubID's allowed list, as far as one action needs it.
#[derive(Default)]
pub struct AllowedList {
    /// Each with the Ven that may go to it unasked in 24 hours.
    pub entries: Vec<(Subject, Ven)>,
    /// An agent's owner is on its list, with no Ven.
    pub owner: Option<HubId>,
}

/// What the guard is told of an action.
pub struct Proposal<'a> {
    pub audience: &'a Audience,
    /// A reason of the tool's own, which no list lifts.
    pub exception: Option<HoldReason>,
    pub has_link_or_markup: bool,
    /// For a send: its amount, and what has gone to its recipient unasked in 24 hours.
    pub ven: Option<(Ven, Ven)>,
}

impl AllowedList {
    /// Nothing, if the subject is not on the list.
    fn allowance(&self, subject: Subject) -> Option<Ven> {
        let listed = self.entries.iter().find(|(listed, _)| *listed == subject).map(|(_, per_24h)| *per_24h);
        listed.or((self.owner.map(Subject::Person) == Some(subject)).then_some(Ven::ZERO))
    }
}

/// Nothing, if the action may go at once.
pub fn hold_reason(ask_first: AskFirst, list: &AllowedList, action: &Proposal) -> Option<HoldReason> {
    match ask_first {
        AskFirst::Never => None,
        AskFirst::New => by_the_list(list, action),
        AskFirst::Always => by_the_list(list, action).or(Some(HoldReason::AlwaysAsked)),
    }
}

fn by_the_list(list: &AllowedList, action: &Proposal) -> Option<HoldReason> {
    let allowances = action.audience.0.iter().map(|party| list.allowance(party.subject()?));
    let Some(allowances) = allowances.collect::<Option<Vec<Ven>>>() else { return Some(HoldReason::NotAllowed) };
    if action.has_link_or_markup {
        return Some(HoldReason::LinkOrMarkup);
    }
    let allowance = allowances.into_iter().min().unwrap_or_default();
    if action.ven.is_some_and(|(amount, sent_unasked)| amount > allowance.less(sent_unasked)) {
        return Some(HoldReason::OverAllowance);
    }
    action.exception
}
