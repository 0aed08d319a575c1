//! Why a client has no usable document.

use crate::auth::limits::Limited;

#[derive(Clone, Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("client_id is not usable as a document's URL: it {0}")]
    BadUrl(&'static str),
    #[error("the client's document could not be fetched: {0}")]
    Unfetchable(String),
    #[error("the client's document is not valid: {0}")]
    Invalid(&'static str),
    #[error("too many client documents are being fetched")]
    Busy,
    #[error(transparent)]
    Limited(#[from] Limited),
}
