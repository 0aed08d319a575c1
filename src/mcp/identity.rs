//! What the server says of itself, at `initialize` and at `server/discover`.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    DiscoverResult, Icon, Implementation, InitializeResult, JsonObject, ProtocolVersion, ServerCapabilities,
};
use serde_json::json;
use strum::VariantNames;

use super::resources;
use super::result::McpResult;
use super::version::Version;
use crate::config::Settings;
use crate::tools::INSTRUCTIONS;

pub struct Identity(Implementation);

impl Identity {
    pub fn new(settings: &Settings, png: &[u8]) -> Self {
        let icon = Icon::new(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)));
        let server = Implementation::new("hub-mcp", env!("CARGO_PKG_VERSION"))
            .with_title(&settings.brand_name)
            .with_website_url(settings.url("/"))
            .with_icons(vec![icon.with_mime_type("image/png")]);
        Self(server)
    }

    pub fn initialize(&self, agreed: Version) -> McpResult<'static> {
        let result = InitializeResult::new(capabilities())
            .with_protocol_version(protocol_version(agreed.into()))
            .with_server_info(self.0.clone())
            .with_instructions(INSTRUCTIONS);
        McpResult::plain(result)
    }

    pub fn discover(&self) -> McpResult<'static> {
        let versions = Version::VARIANTS.iter().copied().map(protocol_version).collect();
        let mut result = DiscoverResult::new(versions, capabilities()).with_server_info(self.0.clone());
        result.instructions = Some(INSTRUCTIONS.into());
        McpResult::cacheable(result)
    }
}

/// No `listChanged` and no `subscribe`: there is no stream on which to say that something changed.
fn capabilities() -> ServerCapabilities {
    let apps = JsonObject::from_iter([("mimeTypes".into(), json!([resources::MIME_TYPE]))]);
    let mut capabilities = ServerCapabilities::default();
    capabilities.tools = Some(Default::default());
    capabilities.prompts = Some(Default::default());
    capabilities.resources = Some(Default::default());
    capabilities.extensions = Some([("io.modelcontextprotocol/ui".into(), apps)].into());
    capabilities
}

fn protocol_version(name: &str) -> ProtocolVersion {
    serde_json::from_value(name.into()).unwrap_or_default()
}
