use sqlx::FromRow;

use super::{Db, Result, Tx};
use crate::domain::{Id, Scopes, Time};
use crate::secrets::Digest;

#[derive(Clone, Debug, FromRow)]
pub struct DeviceCode {
    pub digest: Digest,
    pub user_code: Digest,
    pub client_id: String,
    pub offered: Scopes,
    /// Where the device asked from.
    pub address: String,
    pub state: DeviceState,
    pub decided_by: Option<Digest>,
    pub connection_id: Option<Id>,
    pub created_at: Time,
    pub polled_at: Option<Time>,
    pub expires_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DeviceState {
    Pending,
    Denied,
    /// The device has been told of its denial.
    DenialReported,
    Approved,
    Collected,
}

impl DeviceCode {
    /// Whoever decided can decide again, until the device hears of it.
    pub fn is_open_to(&self, owner: Digest, now: Time) -> bool {
        now < self.expires_at
            && match self.state {
                DeviceState::Pending => true,
                DeviceState::Denied | DeviceState::Approved => self.decided_by == Some(owner),
                DeviceState::DenialReported | DeviceState::Collected => false,
            }
    }

    pub fn is_denied(&self) -> bool {
        matches!(self.state, DeviceState::Denied | DeviceState::DenialReported)
    }
}

macro_rules! device_columns {
    () => {
        "digest, user_code, client_id, offered, address, state, decided_by, connection_id, created_at, polled_at,
         expires_at"
    };
}

impl Db {
    pub async fn device(&self, digest: Digest) -> Result<Option<DeviceCode>> {
        self.optional(sql!(concat!("SELECT ", device_columns!(), " FROM device_codes WHERE digest = $1"), digest)).await
    }

    pub async fn device_by_user_code(&self, user_code: Digest) -> Result<Option<DeviceCode>> {
        let select = concat!("SELECT ", device_columns!(), " FROM device_codes WHERE user_code = $1");
        self.optional(sql!(select, user_code)).await
    }
}

impl Tx {
    /// False if the user code is taken.
    pub async fn add_device(&self, device: &DeviceCode) -> Result<bool> {
        let added = self.run(sql!(
            "INSERT INTO device_codes (digest, user_code, client_id, offered, address, state, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            device.digest,
            device.user_code,
            &device.client_id,
            device.offered,
            &device.address,
            device.state,
            device.created_at,
            device.expires_at,
        ));
        Ok(added.await? == 1)
    }

    /// Reads a device's request, and locks its row.
    pub async fn lock_device(&self, digest: Digest) -> Result<Option<DeviceCode>> {
        let lock = concat!("UPDATE device_codes SET state = state WHERE digest = $1 RETURNING ", device_columns!());
        self.optional(sql!(lock, digest)).await
    }

    pub async fn save_device(&self, device: &DeviceCode) -> Result<()> {
        self.run(sql!(
            "UPDATE device_codes SET state = $1, decided_by = $2, connection_id = $3, polled_at = $4 WHERE digest = $5",
            device.state,
            device.decided_by,
            device.connection_id,
            device.polled_at,
            device.digest,
        ))
        .await
        .map(drop)
    }
}
