use strum::VariantArray;

use crate::config::Settings;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum GrantType {
    AuthorizationCode,
    RefreshToken,
    #[strum(serialize = "urn:ietf:params:oauth:grant-type:device_code")]
    DeviceCode,
}

impl GrantType {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn enabled(settings: &Settings) -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|grant| match grant {
            Self::AuthorizationCode => true,
            Self::RefreshToken => settings.features.refresh_tokens,
            Self::DeviceCode => settings.features.device_flow,
        })
    }
}
