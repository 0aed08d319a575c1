//! The services, and how a request finds its handler.

use super::access::Access;
use super::call::Call;
use super::journal::Journal;
use super::network::Network;
use super::replies::Reply;
use super::route::{Handler, Route};
use super::{hubid, payments, rates, zeke};

/// One of the stand-ins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// HubID, with Mandala.
    HubId,
    /// Ven rates.
    Rates,
    /// Ven purchases.
    Payments,
    /// Zeke, the assistant.
    Zeke,
}

const ROOT: Route = ("GET /", Access::Open, |_, _| Ok(Reply::new(200, "text/plain", "hub-mcp sandbox\n".into())));

impl Service {
    pub(super) const ALL: [Self; 4] = [Self::HubId, Self::Rates, Self::Payments, Self::Zeke];

    fn routes(self) -> impl Iterator<Item = &'static Route> {
        let routes = match self {
            Self::HubId => hubid::ROUTES,
            Self::Rates => &[rates::ROUTES],
            Self::Payments => &[payments::ROUTES],
            Self::Zeke => &[zeke::ROUTES],
        };
        routes.iter().copied().flatten().chain([&ROOT])
    }

    /// The route of this name, if someone who is signed in can change the network by it.
    pub(super) fn write_route(name: &str) -> Option<&'static Route> {
        Self::ALL.into_iter().flat_map(Self::routes).find(|(route, access, _)| {
            *route == name
                && !name.starts_with("GET")
                && matches!(access, Access::Member | Access::Mandala | Access::Signed)
        })
    }

    /// Finds the route, names the caller and checks its credentials. Broken rules are noted here, on arrival, so
    /// that a fault does not hide them.
    pub(super) fn admit(self, network: &Network, journal: &mut Journal, call: &mut Call) -> Result<Handler, Reply> {
        let Some(&(_, access, handler)) = self.routes().find(|(route, ..)| call.follow(route)) else {
            journal.blame(&call.request, Some(format!("{self:?} has no such route")));
            return Err(Reply::not_found());
        };
        call.request.caller = access.caller(network, call);
        journal.blame(&call.request, access.tolerated_mistake(call));
        access.check(network, call).map(|()| handler).map_err(|mut refusal| {
            journal.blame(&call.request, refusal.broken_rule.take());
            refusal
        })
    }
}
