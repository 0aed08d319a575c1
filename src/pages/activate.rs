//! `/activate`: a signed-in user enters a device's code, sees who asks, and decides.

use actix_web::http::StatusCode;
use minijinja::context;

use super::choices::ChoicesForm;
use super::{Page, PageError, Visit, sign_in};
use crate::auth::credentials::{Credential, Identity};
use crate::auth::limits::Limit;
use crate::auth::oauth::device::UserCode;
use crate::secrets::Sealed;
use crate::store::{self, Choices, ClientLabel, DeviceCode, DeviceState, Grant, PageSession};

/// A link only fills the code in.
pub async fn ask(visit: &Visit) -> Page {
    let done = visit.params.optional("done")?;
    match visit.signed_in().await?.filter(|user| user.sealed.is_some() || done.is_some()) {
        Some(user) => visit.render(
            "activate.html",
            context! { account => visit.account(&user), user_code => typed_code(visit), done },
        ),
        None => sign_in::ask(visit, visit.target()),
    }
}

pub async fn submit(visit: &Visit) -> Page {
    let (cx, user) = (visit.cx(), visit.poster().await?);
    let wanted = match visit.params.optional("decision")? {
        Some("approve") => Some(DeviceState::Approved),
        Some("deny") => Some(DeviceState::Denied),
        _ => None,
    };
    let Some((code, device)) = find(visit, &user, wanted.is_some()).await? else {
        let variables =
            context! { account => visit.account(&user), user_code => typed_code(visit), wrong_code => true };
        return visit.render_as(StatusCode::BAD_REQUEST, "activate.html", variables);
    };
    if device.state != DeviceState::Pending {
        return show_decided(visit, device.state);
    }
    if wanted == Some(DeviceState::Denied) {
        return show_decided(visit, decide(visit, &user, &device, None).await?);
    }

    let client = visit.oauth().vouched_label(&device.client_id, visit.address()).await??;
    let form = if wanted.is_some() {
        ChoicesForm::posted(&visit.params, device.offered)?
    } else {
        ChoicesForm::offering(device.offered)
    };
    if let (Some(_), Some(client), Some(choices)) = (wanted, &client, form.choices()) {
        let decided = match connection(visit, &user, &device, client.clone(), choices)? {
            Some(connection) => decide(visit, &user, &device, Some(connection)).await?,
            None => DeviceState::Pending,
        };
        return match decided {
            DeviceState::Pending => sign_in::ask(visit, &format!("/activate?user_code={code}")),
            decided => show_decided(visit, decided),
        };
    }
    let variables = context! {
        account => visit.account(&user),
        user_code => code.to_string(),
        client => client.map(|client| context! { name => client.client_name }),
        asked_at => device.created_at.to_string(),
        asked_from => device.address,
        choices => form.view(cx.settings.caps, wanted.is_some()),
    };
    let status = if wanted.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    visit.render_as(status, "activate_confirm.html", variables)
}

fn typed_code(visit: &Visit) -> String {
    visit.params.all("user_code").next().unwrap_or_default().chars().take(32).collect()
}

/// The request that waits under the typed code. When `deciding`, also one that this user has decided, since that is
/// a double click. Every miss is counted (RFC 8628 §5.1).
async fn find(visit: &Visit, user: &PageSession, deciding: bool) -> Result<Option<(UserCode, DeviceCode)>, PageError> {
    let (cx, limiter) = (visit.cx(), &visit.oauth().limiter);
    let misses = Limit::WrongUserCodes.of(format!("{:?}", user.principal));
    limiter.take_exactly(misses).await?;
    let Some(code) = UserCode::parse(&typed_code(visit)) else { return Ok(None) };
    let device = cx.store.device_by_user_code(code.digest(cx)).await?.filter(|device| match device.state {
        DeviceState::Pending => cx.now() < device.expires_at,
        _ => deciding && device.decided_by == Some(user.owner),
    });
    let Some(device) = device else { return Ok(None) };
    limiter.give_back(misses);
    Ok(Some((code, device)))
}

/// Nothing, if this sign-in's credential has already gone to another device.
fn connection(
    visit: &Visit,
    user: &PageSession,
    device: &DeviceCode,
    client: ClientLabel,
    choices: Choices,
) -> Result<Option<(Grant, Sealed)>, PageError> {
    let cx = visit.cx();
    let Some(sealed) = &user.sealed else { return Ok(None) };
    let credential = Credential::open(&cx.settings.keyring, &user.id, sealed).map_err(store::StoreError::from)?;
    let who = Identity { principal: user.principal, owner: user.owner, name: None, credential };
    Ok(Some(who.grant(cx, client, choices, device.expires_at.since(cx.now()))))
}

/// Approves with a connection, or denies without one. Gives the state that the request is left in.
async fn decide(
    visit: &Visit,
    user: &PageSession,
    device: &DeviceCode,
    connection: Option<(Grant, Sealed)>,
) -> store::Result<DeviceState> {
    let (user, digest) = (user.clone(), device.digest);
    let transaction = visit.cx().store.write(move |tx| async move {
        let Some(mut device) = tx.lock_device(digest).await? else { return Ok(DeviceState::Denied) };
        if device.state != DeviceState::Pending {
            return Ok(device.state);
        }
        (device.state, device.decided_by) = (DeviceState::Denied, Some(user.owner));
        if let Some((grant, sealed)) = connection {
            // Renewing a member's JWT voids it, so two connections cannot share one.
            if !user.principal.is_agent() && !tx.give_up_page_credential(&user.id).await? {
                return Ok(DeviceState::Pending);
            }
            tx.add_connection(&grant, &sealed).await?;
            (device.state, device.connection_id) = (DeviceState::Approved, Some(grant.id));
        }
        tx.save_device(&device).await.map(|()| device.state)
    });
    transaction.await
}

fn show_decided(visit: &Visit, state: DeviceState) -> Page {
    visit.go_to(if state == DeviceState::Denied { "/activate?done=denied" } else { "/activate?done=approved" })
}
