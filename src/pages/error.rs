//! Every error page: what happened, and what to do about it.

use actix_web::http::StatusCode;

use crate::auth::limits::Limited;
use crate::auth::oauth::documents::DocumentError;
use crate::http::request::{BodyError, ParamError};
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("The app's request is not valid: {0}.")]
    BadClientRequest(String),
    #[error("This sign-in has already been decided, or it was left for more than 15 minutes.")]
    RequestOver,
    #[error("This sign-in was begun in another browser, or its link has already been used.")]
    WrongBrowser,
    #[error("The form did not come from this site in this browser, so nothing was changed.")]
    ForeignForm,
    #[error("A sign-in here lasts 15 minutes, and yours has ended. Nothing was changed.")]
    SignedOut { return_to: String },
    #[error("The form could not be read: {0}. Nothing was changed.")]
    BadForm(#[from] ParamError),
    #[error("The form could not be read: {0}. Nothing was changed.")]
    Body(#[from] BodyError),
    #[error("There is nothing at this address for you.")]
    NotFound,
    #[error("There have been too many attempts from here. You can try again in {} seconds.", .0.seconds)]
    Limited(#[from] Limited),
    #[error("This service cannot do that just now.")]
    Unavailable,
    #[error("This page could not be shown.")]
    Broken(anyhow::Error),
}

impl PageError {
    /// The status, a title, and the next step.
    pub fn explain(&self) -> (StatusCode, &'static str, &'static str) {
        use PageError::*;
        const START_AGAIN: &str = "Go back to the app. If it is not connected, connect again from there.";
        const RELOAD: &str = "Go back, reload the page and try again. This site needs cookies.";
        match self {
            BadClientRequest(_) => (
                StatusCode::BAD_REQUEST,
                "This app cannot connect",
                "Remove this connector from the app and add it again. If that does not help, send this message to whoever runs this service.",
            ),
            RequestOver => (StatusCode::BAD_REQUEST, "This sign-in is over", START_AGAIN),
            WrongBrowser => (StatusCode::BAD_REQUEST, "This sign-in cannot go on here", START_AGAIN),
            ForeignForm => (StatusCode::FORBIDDEN, "That form was not accepted", RELOAD),
            SignedOut { .. } => {
                (StatusCode::FORBIDDEN, "Please sign in again", "Sign in, then repeat what you were doing.")
            }
            BadForm(_) => (StatusCode::BAD_REQUEST, "That form was not accepted", RELOAD),
            Body(error) => (error.status(), "That form was not accepted", RELOAD),
            NotFound => (
                StatusCode::NOT_FOUND,
                "Not found",
                "Check the link, and that you are signed in as the person it was meant for.",
            ),
            Limited(_) => (StatusCode::TOO_MANY_REQUESTS, "Too many attempts", "Wait a moment, then reload this page."),
            Unavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, "Please try again shortly", "Wait a moment, then reload this page.")
            }
            Broken(_) => (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong", "Tell whoever runs this service."),
        }
    }
}

impl From<StoreError> for PageError {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        Self::Unavailable
    }
}

impl From<DocumentError> for PageError {
    fn from(error: DocumentError) -> Self {
        match error {
            DocumentError::Busy => Self::Unavailable,
            DocumentError::Limited(limit) => Self::Limited(limit),
            DocumentError::BadUrl(_) | DocumentError::Unfetchable(_) | DocumentError::Invalid(_) => {
                Self::BadClientRequest(error.to_string())
            }
        }
    }
}
