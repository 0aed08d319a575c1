//! A device's poll (RFC 8628 §3.5).

use super::denial::Denial;
use super::issue::{self, Outcome};
use super::span::is_within;
use crate::context::Context;
use crate::secrets::Digest;
use crate::store::{self, DeviceState, Tx};

pub async fn poll(cx: &Context, tx: &Tx, client_id: &str, code: Digest) -> store::Result<Outcome> {
    let Some(mut device) = tx.lock_device(code).await?.filter(|device| device.client_id == client_id) else {
        return Ok(Err(Denial::DeadDeviceCode));
    };
    let now = cx.now();
    let outcome = match (device.state, device.connection_id) {
        _ if device.is_denied() => {
            device.state = DeviceState::DenialReported;
            Err(Denial::Denied)
        }
        (DeviceState::Collected, _) => return Ok(Err(Denial::DeadDeviceCode)),
        _ if now >= device.expires_at => return Ok(Err(Denial::DeviceCodeExpired)),
        (DeviceState::Approved, Some(id)) => {
            device.state = DeviceState::Collected;
            match tx.connection(id).await?.filter(|connection| connection.serves(&cx.settings.resource, now)) {
                Some(connection) => Ok(issue::first(cx, tx, &connection, now).await?),
                None => Err(Denial::DeadDeviceCode),
            }
        }
        _ if device.polled_at.is_some_and(|last| is_within(cx.settings.lifetimes.device_poll, last, now)) => {
            return Ok(Err(Denial::TooFast));
        }
        _ => {
            device.polled_at = Some(now);
            Err(Denial::Pending)
        }
    };
    tx.save_device(&device).await?;
    Ok(outcome)
}
