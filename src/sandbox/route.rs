//! What each stand-in lists beside its handlers.

use super::access::Access;
use super::call::Call;
use super::network::Network;
use super::replies::Outcome;

pub type Handler = fn(&mut Network, &Call) -> Outcome;

/// A method and path, the credentials that it asks for, and what it does. The first that matches is taken.
pub type Route = (&'static str, Access, Handler);
