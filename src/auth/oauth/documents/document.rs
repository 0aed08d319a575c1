use serde_json::Value;

use super::{DocumentError, DocumentUrl};
use crate::auth::oauth::client_name::claimed_name;
use crate::auth::oauth::grant_type::GrantType;
use crate::domain::RedirectUris;
use crate::store::Client;

/// Claude's host refuses requests from some cloud addresses, and its clients do not then try `/register`.
const PINNED: &str = include_str!("pinned.json");
/// A parsed URI is many times the size of a short one's text, and documents are cached.
const MAX_URIS: usize = 256;

pub struct Document {
    /// Public, whatever authentication the document declares.
    pub client: Client,
    pub lists_device_grant: bool,
}

impl Document {
    pub fn read(url: &DocumentUrl, json: &Value) -> Result<Self, DocumentError> {
        let texts = |field: &str| json[field].as_array().into_iter().flatten().filter_map(Value::as_str);
        if json["client_id"] != url.id() {
            return Err(DocumentError::Invalid("it must be a JSON object whose client_id is exactly its own URL"));
        }
        let name = json["client_name"]
            .as_str()
            .and_then(claimed_name)
            .ok_or(DocumentError::Invalid("it has no client_name"))?;
        if json["redirect_uris"].as_array().is_none_or(|uris| uris.len() > MAX_URIS) {
            return Err(DocumentError::Invalid("it must have a list of at most 256 redirect_uris"));
        }
        let redirect_uris = RedirectUris(texts("redirect_uris").filter_map(|uri| uri.parse().ok()).collect());
        let client = Client::of_document(url.id().into(), Some(name), redirect_uris);
        let lists_device_grant = texts("grant_types").any(|grant| grant == GrantType::DeviceCode.name());
        Ok(Self { client, lists_device_grant })
    }

    pub fn pinned(url: &DocumentUrl) -> Option<Self> {
        serde_json::from_str::<Vec<Value>>(PINNED).ok()?.iter().find_map(|json| Self::read(url, json).ok())
    }
}
