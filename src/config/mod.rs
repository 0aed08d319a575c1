//! The settings. The environment overrides `.env`, which overrides the TOML file, which overrides the defaults.

mod dot_env;
mod reader;
mod settings;
mod sources;
mod values;

pub use reader::SettingsError;
pub use settings::{Caps, HubidApp, LogFormat, Service, Settings};
pub use sources::Sources;
pub use values::{database_url as parse_database_url, scopes as parse_scopes};
