//! HubID, with Mandala, its gateway for agents.

mod events;
mod hubs;
mod messages;
mod people;
mod signin;
mod view;
mod wallet;

use super::route::Route;

pub const ROUTES: &[&[Route]] =
    &[signin::ROUTES, people::ROUTES, hubs::ROUTES, events::ROUTES, messages::ROUTES, wallet::ROUTES];
