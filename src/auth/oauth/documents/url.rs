use url::Url;

use super::DocumentError;
use crate::domain::RedirectUri;

/// A `client_id` that may be fetched.
pub struct DocumentUrl(RedirectUri);

impl DocumentUrl {
    pub fn parse(id: &str) -> Result<Self, DocumentError> {
        let uri: RedirectUri =
            id.parse().map_err(|_| DocumentError::BadUrl("must be a URL with no spaces, userinfo or fragment"))?;
        let url = uri.url();
        // A parser resolves dot segments away, so the text is searched.
        let path = id.split('?').next().unwrap_or(id).to_ascii_lowercase().replace("%2e", ".");
        for (holds, rule) in [
            (id.starts_with("https://") && url.port().is_none(), "must be https, on port 443"),
            (url.domain().is_some(), "must name its host, and not give an address"),
            (url.path() != "/", "must have a path"),
            (!path.split('/').any(|segment| matches!(segment, "." | "..")), "must have no dot segment"),
        ] {
            if !holds {
                return Err(DocumentError::BadUrl(rule));
            }
        }
        Ok(Self(uri))
    }

    /// As the client spelled it.
    pub fn id(&self) -> &str {
        self.0.as_str()
    }

    pub fn host(&self) -> &str {
        self.0.host()
    }

    pub(super) fn url(&self) -> &Url {
        self.0.url()
    }
}
