//! Puts a new action, and its history, to the guard and the mandate.

use serde_json::Value;

use super::history::History;
use super::policy::guard::{self, AllowedList, Proposal};
use super::policy::links::has_link_or_markup;
use super::policy::mandate::{Mandate, Similar, check_similar};
use super::{Details, Plan, allowed};
use crate::context::Context;
use crate::domain::{AskFirst, HoldReason, Time};
use crate::store::{self, Action, Db, WriteStanding};

/// More could not be read with care, and would bury the one that matters.
const MAX_WAITING: usize = 20;

pub enum Verdict {
    Go,
    Hold(HoldReason),
    /// The guardian is told only why. The model also gets the advice.
    Refuse {
        why: String,
        advice: &'static str,
    },
}

/// Also gives the audience the names that the allowed list has for it.
pub async fn judge(
    cx: &Context,
    db: &Db,
    standing: &WriteStanding,
    action: &Action,
    plan: &Plan,
    details: &mut Details,
    history: &History,
) -> store::Result<Verdict> {
    let grant = &standing.connection.grant;
    let now = action.created_at;
    let History { similar, allowed: entries, .. } = history;
    let listed_name = |subject| allowed::name_in(cx, entries.iter().find(|entry| entry.subject == subject)?);
    details.audience.learn_names(listed_name);

    let mut over_threshold = None;
    let mut ven = None;
    if let (Some(send), Some(transfer)) = (&action.send, &plan.transfer) {
        let mandate = Mandate { operator: cx.settings.caps, own: grant.choices.limits };
        let usage = history.usage;
        let checked = check_similar(&describe_similar(action, similar, now), transfer.repeat, now);
        if let Err(violation) = checked.and(mandate.check_caps(send.amount, usage)) {
            return Ok(Verdict::Refuse { why: violation.to_string(), advice: violation.advice() });
        }
        let needs_approval = mandate.needs_approval(grant.principal.kind, send.amount, usage);
        over_threshold = needs_approval.then_some(HoldReason::OverThreshold);
        ven = Some((send.amount, usage.unasked_to_recipient));
    }

    let list = AllowedList {
        entries: entries.iter().map(|entry| (entry.subject, entry.per_24h)).collect(),
        owner: standing.agent_owner,
    };
    let proposal = Proposal {
        audience: &plan.audience,
        exception: plan.exception,
        has_link_or_markup: plan.leaves && carries_link(cx, &details.arguments, plan.address_argument),
        ven,
    };
    let ask_first = grant.ask_first(cx.settings.ask_first);
    match guard::hold_reason(ask_first, &list, &proposal).or(over_threshold) {
        Some(reason) => {
            let cautions = [
                proposal.has_link_or_markup.then_some(HoldReason::LinkOrMarkup),
                plan.exception,
                (ask_first == AskFirst::Always).then_some(HoldReason::AlwaysAsked),
            ];
            details.cautions = cautions.into_iter().flatten().filter(|caution| *caution != reason).collect();
            hold_if_possible(db, standing, reason, now).await
        }
        None => Ok(Verdict::Go),
    }
}

async fn hold_if_possible(db: &Db, standing: &WriteStanding, reason: HoldReason, now: Time) -> store::Result<Verdict> {
    let grant = &standing.connection.grant;
    if grant.principal.is_agent() && standing.agent_owner.is_none() {
        return Ok(Verdict::Refuse {
            why: format!("{reason} That needs approval, but this agent has no owner to ask."),
            advice: "Tell the user.",
        });
    }
    let waiting = db.waiting_actions(grant.principal.hubid, now).await?;
    if waiting.iter().filter(|action| action.connection_id == grant.id).count() >= MAX_WAITING {
        return Ok(Verdict::Refuse {
            why: format!("It needs approval, but {MAX_WAITING} of this connection's actions wait already."),
            advice: "Some must first be decided, or withdrawn with actions_cancel.",
        });
    }
    Ok(Verdict::Hold(reason))
}

fn carries_link(cx: &Context, arguments: &str, address_argument: Option<&str>) -> bool {
    let Ok(Value::Object(arguments)) = serde_json::from_str(arguments) else { return true };
    let mut leaving = arguments.iter().filter(|(name, _)| Some(name.as_str()) != address_argument);
    leaving.any(|(_, value)| has_link_or_markup(value, &cx.settings.public_url))
}

pub fn describe_similar(action: &Action, similar: &[Action], now: Time) -> Vec<Similar> {
    let describe = |earlier: &Action| Similar {
        id: earlier.id,
        state: earlier.state_at(now),
        same_purpose: earlier.fingerprint == action.fingerprint,
        created_at: earlier.created_at,
        ended_at: earlier.ends_at,
        settled_at: earlier.send.as_ref().and_then(|send| send.settled_at),
    };
    similar.iter().map(describe).collect()
}
