//! The home page, with the steps for each client that can connect.

use minijinja::context;
use strum::VariantArray;

use super::visit::{Page, Visit};
use crate::domain::{KnownClient, is_loopback};

pub async fn show(visit: &Visit) -> Page {
    let settings = &visit.cx().settings;
    let takes_new_clients = settings.features.registration || settings.features.client_metadata;
    let admitted: Vec<&str> = KnownClient::VARIANTS
        .iter()
        .filter(|client| takes_new_clients && client.is_admitted_by(&settings.allowed_redirect_uris))
        .map(Into::into)
        .collect();
    visit.render("home.html", context! { admitted, local => is_loopback(&settings.public_url) })
}
