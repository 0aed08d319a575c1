use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::auth::oauth::OAuth;
use crate::context::Context;
use crate::mcp::Endpoint;
use crate::pages::Pages;

/// What the workers share.
pub struct Services {
    pub cx: Arc<Context>,
    pub mcp: Endpoint,
    pub oauth: Arc<OAuth>,
    pub pages: Arc<Pages>,
    pub draining: AtomicBool,
}
