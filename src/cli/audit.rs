use std::io::{self, BufWriter, Write};

use anyhow::{Context as _, ensure};
use serde_json::json;

use super::{Invocation, output};
use crate::actions::audit::Verifier;
use crate::context::Context;
use crate::domain::{HubId, Principal, PrincipalKind};
use crate::secrets::Digest;
use crate::store::AuditRecord;

/// How many records one query looks through for a HubID's.
const STRETCH: i64 = 20_000;
const BROKEN: &str = "the audit chain is broken";

/// Export and verify the audit chain
#[derive(clap::Subcommand)]
pub enum Audit {
    /// Print the records as JSON Lines, in order
    #[command(after_help = "Example:\n  hub-mcp audit export --after 1200 >> audit.jsonl")]
    Export {
        /// Begin after this record
        #[arg(long, value_name = "SEQ", default_value_t = 0)]
        after: i64,
        /// Only this member's or agent's; such an export has gaps, so it is no copy of the chain
        #[arg(long)]
        hubid: Option<HubId>,
    },
    /// Check that no record has been edited, removed or moved
    #[command(after_help = "Example:\n  hub-mcp audit verify --head \"$(tail -1 audit.jsonl | jq -r .audit.digest)\"")]
    Verify {
        /// A digest seen earlier, which the chain must still hold; this finds a database put back to an older copy
        #[arg(long, value_name = "DIGEST", value_parser = digest)]
        head: Option<String>,
    },
}

impl Audit {
    pub async fn run(self, invocation: &mut Invocation) -> anyhow::Result<()> {
        let cx = invocation.open_existing().await?;
        match self {
            Self::Export { after, hubid } => {
                let mut out = BufWriter::new(io::stdout());
                let print = |record: &AuditRecord| Ok(out.write_all(record.line().as_bytes())?);
                match hubid {
                    Some(hubid) => each_record_of(&cx, hubid, after, print).await?,
                    None => each_record(&cx, after, print).await?,
                }
                Ok(out.flush()?)
            }
            Self::Verify { head } => {
                let Verifier { seq, digest } = verify(&cx, head).await?;
                let text = format!("The chain is whole. Records: {seq}. Head: {digest}");
                invocation.output.report(json!({ "records": seq, "head": digest.to_string() }), text)
            }
        }
    }
}

/// An empty export gives an empty head, which must not read as lost records.
fn digest(text: &str) -> Result<String, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let is_digest = hex::decode(&text).is_ok_and(|bytes| bytes.len() == size_of::<Digest>());
    if is_digest { Ok(text) } else { Err("give the 64 hex digits of a record's digest") }
}

async fn verify(cx: &Context, mut sought: Option<String>) -> anyhow::Result<Verifier> {
    let (last, _) = cx.store.audit_head().await?;
    let mut verifier = Verifier::default();
    let progress = output::progress("Verifying", last.try_into().ok());
    // The head of an empty chain is where every chain begins.
    sought.take_if(|sought| verifier.digest.matches(sought));
    each_record(cx, i64::MIN, |record| {
        verifier.step(cx, record).context(BROKEN)?;
        sought.take_if(|sought| verifier.digest.matches(sought));
        progress.inc(1);
        Ok(())
    })
    .await?;
    verifier.reached(last).context(BROKEN)?;
    ensure!(
        sought.is_none(),
        "the chain does not hold that digest: records have been lost, or this is another database"
    );
    Ok(verifier)
}

async fn each_record(
    cx: &Context,
    mut after: i64,
    mut visit: impl FnMut(&AuditRecord) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    while let page = cx.store.audit_page(after).await?
        && let Some(last) = page.last()
    {
        after = last.seq;
        page.iter().try_for_each(&mut visit)?;
    }
    Ok(())
}

pub async fn each_record_of(
    cx: &Context,
    hubid: HubId,
    after: i64,
    mut visit: impl FnMut(&AuditRecord) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let digest = |kind| AuditRecord::principal_digest(&cx.digests, Principal { kind, hubid });
    let principals = [PrincipalKind::Member, PrincipalKind::Agent].map(digest);
    let (last, _) = cx.store.audit_head().await?;
    for after in (after.max(0)..last).step_by(STRETCH as usize) {
        cx.store.audit_records_of(principals, after, after + STRETCH).await?.iter().try_for_each(&mut visit)?;
    }
    Ok(())
}
