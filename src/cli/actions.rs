use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::{Value, json};

use super::Invocation;
use super::output::Listing;
use crate::actions::Details;
use crate::context::Context;
use crate::domain::{Clock, HOUR, HubId, Id, Party, Time};
use crate::store::{self, Action};

const COLUMNS: [&str; 10] =
    ["id", "created_at", "hubid", "client_name", "tool", "to", "amount", "status", "made", "arguments"];

/// See what was done in someone's name
#[derive(clap::Subcommand)]
pub enum Actions {
    /// List writes, the newest first: every send, and the others of the last RETENTION_DAYS
    #[command(after_help = "Example:\n  hub-mcp actions list --hubid 42 --since 7d")]
    List {
        /// Only this member's or agent's
        #[arg(long)]
        hubid: Option<HubId>,
        /// Such as 2027-01-15 (UTC), 2027-01-15T09:30+01:00, 12h or 7d
        #[arg(long, value_name = "TIME", value_parser = time)]
        since: Option<Time>,
        /// Also show what was written, and the names of those it went to
        #[arg(long)]
        show_text: bool,
    },
}

impl Actions {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let Self::List { hubid, since, show_text } = self;
        let cx = invocation.open_existing().await?;
        let columns = if show_text { &COLUMNS[..] } else { &COLUMNS[..COLUMNS.len() - 1] };
        let listing = invocation.output.listing(columns, "There are no such actions.");
        list(&cx, listing, hubid, since.unwrap_or_default(), show_text).await
    }
}

pub async fn list(
    cx: &Context,
    mut listing: Listing<'_>,
    hubid: Option<HubId>,
    since: Time,
    show_text: bool,
) -> anyhow::Result<()> {
    let mut before = Id::LAST;
    while let page = cx.store.action_page(hubid, before).await?
        && let Some(oldest) = page.last()
    {
        let wanted = page.iter().filter(|action| action.created_at >= since);
        listing.add(wanted.map(|action| describe(cx, action, show_text)).collect::<Result<_, _>>()?)?;
        // Ids follow the time, but for the difference between replicas' clocks.
        if oldest.created_at < since - HOUR {
            break;
        }
        before = oldest.id;
    }
    listing.finish()
}

fn describe(cx: &Context, action: &Action, show_text: bool) -> store::Result<Value> {
    let details = Details::of(cx, action)?;
    let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
    let result = details.result.as_ref().map(|json| parse(json.get())).unwrap_or_default();
    let send = action.send.as_ref();
    let to: Vec<_> = match send.and_then(|send| send.recipient) {
        Some(recipient) => vec![recipient.into()],
        None => details.audience.0.iter().map(without_name).collect(),
    };
    let mut row = json!({
        "id": action.id,
        "created_at": action.created_at,
        "principal": action.principal.kind,
        "hubid": action.principal.hubid,
        "connection_id": action.connection_id,
        "client_name": action.client_name,
        "client_claim": action.client_claim,
        "tool": action.tool,
        "to": to,
        "amount": send.map(|send| send.amount).or(details.transfer.as_ref().map(|transfer| transfer.amount)),
        "status": action.status_at(cx.now()),
        "hold_reason": action.hold_reason.map(<&str>::from),
        "approved_at": action.approved_at,
        "cancellation": action.cancellation.map(<&str>::from),
        "made": result.get("id").or(result.get("thread_id").filter(|_| result["sent"] == true)),
    });
    if show_text && action.sealed.is_some() {
        row["arguments"] = parse(&details.arguments);
        row["idempotency_key"] = details.key.into();
        row["summary"] = details.summary.into();
        row["audience"] = json!(details.audience);
        row["facts"] = json!(details.facts);
        row["failure"] = details.failure.into();
        row["result"] = result;
    }
    Ok(row)
}

fn without_name(party: &Party) -> Value {
    match *party {
        Party::Person { id, .. } => id.into(),
        Party::Hub { id, .. } => Party::Hub { id, name: None }.to_string().into(),
        Party::Address(_) | Party::Unidentified { .. } | Party::StatusLine => party.to_string().into(),
    }
}

fn time(text: &str) -> Result<Time, &'static str> {
    let in_utc = |_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let ago = |_| {
        let length = text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours())?;
        Ok::<_, jiff::Error>(Clock::default().now() - length.unsigned_abs())
    };
    let instant = text.parse::<Timestamp>().or_else(in_utc).map(|instant| Time::from_millis(instant.as_millisecond()));
    instant.or_else(ago).map_err(|_| "give a date such as 2027-01-15, a date and a time, or a length such as 12h or 7d")
}
