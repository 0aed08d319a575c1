//! HubID, with Mandala, its gateway for agents.

mod events;
mod hubs;
mod messages;
mod people;
mod signin;
mod view;
mod wallet;

use super::access::Access::{AgentKey, Mandala, Member, Open, Public, Renewal};
use super::replies::Reply;
use super::routes::Route;

pub const ROUTES: &[Route] = &[
    ("GET /oauth/authorization", Open, signin::authorize),
    ("PUT /token", Renewal, signin::renew),
    ("POST /mandala/key/token", AgentKey, signin::exchange_key),
    // Only a probe of the app's key comes here.
    ("GET /markets", Member, |_, _| Ok(Reply::done())),
    ("GET /user", Member, people::me),
    ("GET /user/{id}", Member, people::one),
    ("GET /users/search", Member, people::search),
    ("PUT /user/status-message", Member, people::set_status),
    ("GET /friends", Member, people::friends),
    ("POST /friends", Member, people::ask),
    ("GET /v2/friends/requests", Member, people::incoming),
    ("GET /v2/friends/pending", Member, people::outgoing),
    ("PUT /friend/request/{id}", Member, people::accept),
    ("DELETE /friend/request/{id}", Member, people::close_request),
    ("GET /user/hubs", Member, hubs::mine),
    ("GET /group/id/{id}", Member, hubs::by_id),
    ("GET /group/url/{slug}", Member, hubs::by_slug),
    ("GET /group/id/{id}/users", Member, hubs::members),
    ("GET /wall/group/{id}/list", Member, hubs::wall),
    ("POST /wall/group/{id}/add", Member, hubs::post),
    ("GET /articles/group/{id}/news", Member, hubs::news),
    ("GET /v2/pavilions/list", Member, hubs::pavilions),
    ("GET /pavilions/{id}", Member, hubs::pavilion),
    ("GET /zeke/{feed}/all", Public, hubs::feed),
    ("GET /events/list/group/{id}", Member, events::list),
    ("GET /event/{id}", Member, events::one),
    ("POST /events/new/v2", Member, events::create),
    ("GET /v2/messages/thread/{id}", Member, messages::read),
    ("GET /v2/messages/thread/{box}", Member, messages::list),
    ("POST /messages/thread", Member, messages::start),
    ("PUT /messages/thread/{id}", Member, messages::reply),
    ("GET /v2/alerts", Member, messages::alerts),
    ("GET /v2/alerts/{filter}", Member, messages::alerts),
    ("GET /statistic/ven", Public, wallet::supply),
    ("GET /balance", Member, wallet::balance),
    ("GET /v2/transactions", Member, wallet::transactions),
    ("GET /transactions/{id}", Member, wallet::transaction),
    ("POST /transactions", Member, wallet::member_send),
    ("POST /mandala/send", Mandala, wallet::agent_send),
    ("POST /v2/transactions/request", Member, wallet::request),
    ("POST /mandala/request", Mandala, wallet::request),
];
