/// A version of MCP that we serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
pub enum Version {
    /// Has no handshake: each request describes its client.
    #[strum(serialize = "2026-07-28")]
    Modern,
    #[strum(serialize = "2025-11-25")]
    LastWithHandshake,
    #[strum(serialize = "2025-06-18")]
    FirstWithHeader,
    /// The only one with batches.
    #[strum(serialize = "2025-03-26")]
    Oldest,
}

impl Version {
    pub fn is_modern(self) -> bool {
        self == Self::Modern
    }
}
