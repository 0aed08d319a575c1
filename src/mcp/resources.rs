//! The cards, as resources. Nothing else is one.

use rmcp::model::{
    JsonObject, ListResourceTemplatesResult, ListResourcesResult, MetaObject, ReadResourceResult, Resource,
    ResourceContents,
};
use serde_json::json;

use super::error::McpError;
use super::result::McpResult;
use super::version::Version;
use crate::cards::{Cards, Document};

pub const MIME_TYPE: &str = "text/html;profile=mcp-app";

pub fn list(cards: &Cards) -> McpResult<'static> {
    let resource = |card: &Document| {
        Resource::new(&card.uri, card.name)
            .with_title(card.title)
            .with_description("A view in which the client shows a tool's result. It holds no data.")
            .with_mime_type(MIME_TYPE)
            .with_meta(framing())
    };
    McpResult::cacheable(ListResourcesResult::with_all_items(cards.documents.iter().map(resource).collect()))
}

pub fn list_templates() -> McpResult<'static> {
    McpResult::cacheable(ListResourceTemplatesResult::default())
}

pub fn read(cards: &Cards, uri: &str, version: Version) -> Result<McpResult<'static>, McpError> {
    let card = cards.documents.iter().find(|card| card.uri == uri);
    let card = card.ok_or_else(|| McpError::NoSuchResource { uri: uri.into(), version })?;
    let contents = ResourceContents::text(&card.html, uri).with_mime_type(MIME_TYPE).with_meta(framing());
    Ok(McpResult::cacheable(ReadResourceResult::new(vec![contents])))
}

/// The host draws the border, so that it matches its own, and lets the card reach no network.
fn framing() -> MetaObject {
    let ui = json!({ "prefersBorder": true, "csp": { "connectDomains": [], "resourceDomains": [] } });
    JsonObject::from_iter([("ui".into(), ui)]).into()
}
