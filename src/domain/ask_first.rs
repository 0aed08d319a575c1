use serde::Serialize;

/// Which writes are held for the guardian, from the least strict to the most.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    clap::ValueEnum,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum AskFirst {
    /// Only sends above a Ven threshold
    Never,
    /// Writes to anyone who is not on the allowed list
    New,
    /// Every write
    Always,
}

impl AskFirst {
    /// Its name in settings, forms and JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
