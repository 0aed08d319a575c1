use serde_json::Value;

use super::Invocation;

pub async fn run(invocation: &mut Invocation) -> anyhow::Result<()> {
    let cx = invocation.open_existing().await?;
    let spinner = super::output::progress("Removed rows:", None);
    let removed = cx.store.clean_up(cx.now(), cx.settings.lifetimes.retention, |rows| spinner.inc(rows)).await?;
    drop(spinner);
    let lines: Vec<_> = removed.iter().map(|(kind, rows)| format!("{rows:>9}  {}", kind.replace('_', " "))).collect();
    invocation.output.report(removed.into_iter().collect::<Value>(), format!("Removed rows:\n{}", lines.join("\n")))
}
