//! Settings: defaults, then a TOML file, then `.env`, then the environment.

mod dot_env;
mod reader;
mod settings;
mod sources;
mod values;

pub use reader::SettingsError;
pub use settings::{Caps, HubidApp, LogFormat, Service, Settings};
pub use sources::Sources;
pub use values::scopes as parse_scopes;
