//! Adding to an allowed list, changing an amount on it, and removing from it.

use super::form::{Draft, ListForm};
use super::show::show_again;
use crate::actions::allowed::{self, Edit, Listed};
use crate::domain::{Subject, Ven};
use crate::pages::notice::{ListChange, Notice, Unheeded};
use crate::pages::viewer::Viewer;
use crate::pages::{Page, PageError, Visit, amount};

pub async fn change(visit: &Visit) -> Page {
    let cx = visit.cx();
    let viewer = Viewer::poster(visit).await?;
    let guardian = viewer.guardian()?;
    let form = ListForm::of(visit, &viewer)?;
    let subjects = Draft::sent(visit)?.subjects;
    let allowance = amount::allowance(&cx.settings).sent(&visit.params)?;
    let list = allowed::list(cx, form.hubid).await?;
    let chosen: Vec<_> = list.iter().filter(|entry| subjects.contains(&entry.subject)).collect();

    let (edits, change): (Vec<_>, _) = match (visit.params.required("decision")?, allowance.amount()) {
        ("tick_all", _) | ("add" | "save", Err(_)) => return show_again(visit, &viewer, &form).await,
        _ if subjects.is_empty() => return visit.go_with(&form.target(), Notice::Unheeded(Unheeded::NothingTicked)),
        ("add", Ok(per_24h)) => {
            let candidates = form.candidates(visit, &viewer).await?;
            let add = |&subject: &Subject| Edit::Add {
                subject,
                name: candidates.name_of(subject).map(String::from),
                per_24h,
            };
            (subjects.iter().map(add).collect(), ListChange::Added { count: subjects.len() })
        }
        ("save", Ok(per_24h)) => saving(&chosen, per_24h.unwrap_or_default()),
        ("remove", _) => {
            let names = chosen.iter().map(|entry| name_of(entry));
            (subjects.iter().copied().map(Edit::Remove).collect(), ListChange::removed(names))
        }
        _ => return Err(PageError::ForeignForm),
    };
    allowed::edit(cx, guardian, form.hubid, edits).await?;
    visit.go_with(&form.target(), Notice::List(change))
}

fn saving(entries: &[&Listed], per_24h: Ven) -> (Vec<Edit>, ListChange) {
    let edit = |entry: &&Listed| match entry.subject {
        Subject::Person(person) if entry.per_24h != per_24h => Some(Edit::SetAmount { person, per_24h }),
        _ => None,
    };
    let edits: Vec<_> = entries.iter().filter_map(edit).collect();
    let change = ListChange::saved(entries.iter().map(|entry| name_of(entry)), per_24h, !edits.is_empty());
    (edits, change)
}

fn name_of(entry: &Listed) -> String {
    let number = match entry.subject {
        Subject::Person(id) => format!("HubID {id}"),
        Subject::Hub(id) => format!("hub {id}"),
        Subject::StatusLine => "The status line".into(),
    };
    match &entry.name {
        Some(name) => format!("{name} ({number})"),
        None => number,
    }
}
