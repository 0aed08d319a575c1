use std::sync::Arc;

use super::templates::Templates;
use crate::auth::oauth::OAuth;
use crate::tools::Gateway;

/// What every request for a page shares.
pub struct Pages {
    pub(super) oauth: Arc<OAuth>,
    pub(super) gateway: Arc<Gateway>,
    pub(super) templates: Templates,
}

impl Pages {
    pub fn new(oauth: Arc<OAuth>, gateway: Arc<Gateway>, templates: Templates) -> Arc<Self> {
        Arc::new(Self { oauth, gateway, templates })
    }
}
