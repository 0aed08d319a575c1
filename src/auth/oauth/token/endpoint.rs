use actix_web::HttpResponse;

use super::denial::Denial;
use super::{code, device_code, refresh};
use crate::auth::oauth::client_auth::authenticate;
use crate::auth::oauth::error::{Code, OAuthError};
use crate::auth::oauth::grant_type::GrantType;
use crate::auth::oauth::metadata::check_resource;
use crate::auth::oauth::post::Post;
use crate::secrets::Digest;

pub async fn exchange(post: Post) -> Result<HttpResponse, OAuthError> {
    let form = post.form()?;
    let oauth = &post.oauth;
    let cx = oauth.cx.clone();
    let asked = form.required("grant_type")?;
    let Some(grant) = GrantType::enabled(&cx.settings).find(|grant| grant.name() == asked) else {
        let enabled: Vec<_> = GrantType::enabled(&cx.settings).map(GrantType::name).collect();
        return Err(OAuthError::new(
            Code::UnsupportedGrantType,
            format!("grant_type must be one of: {}", enabled.join(", ")),
        ));
    };
    if let (GrantType::RefreshToken, Some(token)) = (grant, form.optional("refresh_token")?) {
        oauth.refresh_limit.check_repeat(Digest::of(token)).await?;
    }
    let client_id = authenticate(&post, &form).await?.id;
    check_resource(&cx.settings, &form)?;

    // Each grant is looked up first, so that made-up ones never queue among the writes.
    let store = &oauth.cx.store;
    let outcome = match grant {
        GrantType::AuthorizationCode => {
            let presented = code::Presented::read(client_id, &form)?;
            store.authorization_by_code(presented.code).await?.ok_or(Denial::DeadCode)?;
            store.write(move |tx| async move { code::redeem(&cx, &tx, presented).await }).await
        }
        GrantType::RefreshToken => {
            let presented = refresh::Presented::read(client_id, &form)?;
            let token = presented.look_up(&cx, store).await?.ok_or(Denial::DeadRefreshToken)?;
            let _turn = oauth.refresh_limit.take_turn(presented.digest(), token.connection.grant.id, cx.now()).await?;
            store.write(move |tx| async move { refresh::rotate(&cx, &tx, presented).await }).await
        }
        GrantType::DeviceCode => {
            let code = Digest::of(form.required("device_code")?);
            store.device(code).await?.ok_or(Denial::DeadDeviceCode)?;
            store.write(move |tx| async move { device_code::poll(&cx, &tx, &client_id, code).await }).await
        }
    }?;
    if let Err(replay @ (Denial::CodeReplayed | Denial::RefreshReplayed)) = outcome {
        tracing::warn!(grant = grant.name(), "a spent grant came again, so its connection has ended");
        oauth.cx.metrics.refresh_replays.inc_by((replay == Denial::RefreshReplayed).into());
        oauth.auth.changes.catch_up().await;
    }
    Ok(HttpResponse::Ok().json(outcome?.reply()))
}
