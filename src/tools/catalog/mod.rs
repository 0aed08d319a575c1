//! The built-in tools, one file a domain.

mod actions;
mod balance;
mod catch_up;
mod convert;
mod discussions;
mod events;
mod friendship;
mod guests;
mod hosting;
mod hubs;
mod instructions;
mod knowledge;
mod market;
mod messages;
mod messaging;
mod no_arguments;
mod pavilions;
mod people;
mod people_search;
mod posting;
mod purchases;
mod search;
mod status;
mod thread;
mod transactions;
mod transfers;
mod zeke;

pub use self::instructions::INSTRUCTIONS;
use super::Registry;

impl Registry {
    /// Hub Culture's tools.
    pub fn built_in() -> Self {
        Self::default()
            .with::<people::GetProfile>()
            .with::<people_search::Search>()
            .with::<people::ListFriends>()
            .with::<people::ListFriendRequests>()
            .with_write::<friendship::SendFriendRequest>()
            .with_write::<friendship::AnswerFriendRequest>()
            .with_write::<status::SetStatus>()
            .with::<hubs::List>()
            .with::<hubs::Get>()
            .with::<hubs::ListMembers>()
            .with::<discussions::ReadDiscussions>()
            .with_write::<posting::PostDiscussion>()
            .with::<events::ListEvents>()
            .with::<events::GetEvent>()
            .with_write::<hosting::CreateEvent>()
            .with_write::<guests::AttendEvent>()
            .with_write::<guests::InviteToEvent>()
            .with_write::<hosting::DeleteEvent>()
            .with::<pavilions::ListPavilions>()
            .with::<pavilions::GetPavilion>()
            .with::<messages::List>()
            .with::<thread::GetThread>()
            .with::<messages::ListAlerts>()
            .with_write::<messaging::Start>()
            .with_write::<messaging::Reply>()
            .with_write::<messaging::MarkRead>()
            .with::<market::GetPrice>()
            .with::<market::GetRateHistory>()
            .with::<market::GetSupplyStats>()
            .with::<balance::GetBalance>()
            .with::<transactions::ListTransactions>()
            .with::<transactions::GetTransaction>()
            .with_write::<transfers::RequestVen>()
            .with_write::<transfers::SendVen>()
            .with::<purchases::GetQuote>()
            .with::<purchases::ListOrders>()
            .with_write::<purchases::CreateOrder>()
            .with::<zeke::Ask>()
            .with::<knowledge::ListKnowledge>()
            .with::<catch_up::CatchUp>()
            .with::<search::Search>()
            .with::<convert::Convert>()
            .with::<actions::List>()
            .with::<actions::Cancel>()
    }
}
