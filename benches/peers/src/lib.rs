//! What the Rust contenders share: their settings and the typed profile call.

pub mod profile;
pub mod settings;
