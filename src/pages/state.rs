use std::sync::Arc;

use super::templates::Templates;
use crate::auth::oauth::OAuth;

/// What every request for a page shares.
pub struct Pages {
    pub(super) oauth: Arc<OAuth>,
    pub(super) templates: Templates,
}

impl Pages {
    pub fn new(oauth: Arc<OAuth>, templates: Templates) -> Arc<Self> {
        Arc::new(Self { oauth, templates })
    }
}
