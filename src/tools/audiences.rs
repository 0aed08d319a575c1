//! The look-ups that several write tools need before they can say whom they would reach. If one fails, nothing leaves.

use super::Call;
use crate::domain::{Audience, HubId, Party, Principal, ToolError};
use crate::scan::PAGE_SIZE;
use crate::upstream::Reading;
use crate::upstream::hubid::lookups::{self, Record};
use crate::upstream::hubid::{Paging, Request};

const MAX_PAGES: usize = 80;

/// The pages of a list.
pub struct Pages {
    pub pages: Vec<Record>,
    pub is_complete: bool,
}

/// The id and the address each come with the name of their argument.
pub fn check_addressee(
    caller: Principal,
    (id_argument, id): (&str, Option<HubId>),
    (address_argument, address): (&str, Option<&str>),
) -> Result<(), ToolError> {
    match (id, address) {
        (Some(id), None) if id == caller.hubid => Err(ToolError::bad_argument(id_argument, "is the caller's own id")),
        (Some(_), None) | (None, Some(_)) => Ok(()),
        _ => Err(ToolError::bad_argument(
            id_argument,
            format!("give exactly one of {id_argument} and {address_argument}"),
        )),
    }
}

/// Someone named by id or by email address. An address stands for the one user who has exactly that address.
pub async fn addressee(call: &Call, id: Option<HubId>, address: Option<&str>) -> Result<Party, ToolError> {
    let address = match (id, address) {
        (Some(id), _) => return Ok(Party::Person { id, name: None, address: None }),
        (None, address) => address.ok_or_else(|| ToolError::internal("a recipient has neither id nor address"))?,
    };
    let holders = match look_up(call, lookups::users_with(address)).await? {
        Some(users) => users.holders_of(address).ok_or_else(|| call.unreadable())?,
        None => Vec::new(),
    };
    let person = |id, name| Party::Person { id, name, address: Some(address.into()) };
    Ok(match &holders.into_iter().collect::<Audience>().0[..] {
        [Party::Person { id, name, .. }] => person(*id, name.clone()),
        // A search may leave out whoever makes it.
        _ if call.read(lookups::me()).await?.has_address(address) => person(call.principal().hubid, None),
        _ => Party::Address(address.into()),
    })
}

/// Reads a list to its end, or until a page `is_enough`.
pub async fn read_pages(
    call: &Call,
    list: impl Fn() -> Request<Record>,
    is_enough: impl Fn(&Record) -> bool,
) -> Result<Pages, ToolError> {
    let mut pages: Vec<Record> = Vec::new();
    let mut offset = 0;
    while pages.len() < MAX_PAGES {
        let request = list().paged(Paging::at(offset, PAGE_SIZE));
        let Some(page) = look_up(call, request).await? else {
            // A page that gave a total and was not the last has promised more.
            let is_complete = pages.last().and_then(Record::total).is_none();
            return Ok(Pages { pages, is_complete });
        };
        let count = page.item_count().ok_or_else(|| call.unreadable())?;
        offset += count;
        let is_stuck = count == 0 || pages.last() == Some(&page);
        let is_at_end = match page.total() {
            Some(total) => offset as i64 >= total && !pages.last().is_some_and(|last| *last == page),
            // A short page proves nothing, since the route may have a page size of its own.
            None => is_stuck,
        };
        let is_complete = is_at_end || is_enough(&page);
        pages.push(page);
        if is_complete || is_stuck {
            return Ok(Pages { pages, is_complete });
        }
    }
    Ok(Pages { pages, is_complete: false })
}

/// Nothing, if the reply has no data. A 404 stays an error.
async fn look_up(call: &Call, request: Request<Record>) -> Result<Option<Record>, ToolError> {
    let reply = call.auth().credentials.ask(&call.session, &request).await?;
    match reply.data {
        Reading::Found(record) => Ok(Some(record)),
        Reading::Empty => Ok(None),
        Reading::Unusable => Err(call.unreadable()),
    }
}
