//! Every error page: what happened, and what to do about it.

use actix_web::http::StatusCode;

use super::notice::Unheeded;
use crate::actions::DecisionError;
use crate::auth::limits::Limited;
use crate::auth::oauth::consent::Closed;
use crate::auth::oauth::documents::DocumentError;
use crate::http::request::{BodyError, ParamError};
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("The app's request is not valid: {0}.")]
    BadClientRequest(String),
    #[error(transparent)]
    DeadEnd(#[from] DeadEnd),
    #[error("The form did not come from this site in this browser, so nothing was changed.")]
    ForeignForm,
    /// The browser is sent back to the form's page, which says why.
    #[error("Nothing was changed.")]
    Unheeded(Unheeded),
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

/// Why a sign-in cannot go on. Each has a name, by which an address can lead to its page.
#[derive(Clone, Copy, Debug, thiserror::Error, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DeadEnd {
    #[error("It was left for more than 15 minutes.")]
    Expired,
    #[error("It was denied, and the app has been told so.")]
    Denied,
    #[error("The app has already connected with it. To allow it less, or to revoke it, see your connections.")]
    Collected,
    #[error("You made another choice after this one, in another tab or after going back. That one stands.")]
    Superseded,
    #[error("It was begun in another browser, or this one has lost its cookies.")]
    WrongBrowser,
    #[error("Its link is not complete, or is too old.")]
    UnknownLink,
    #[error("There have been too many attempts from here.")]
    Limited,
    #[error("This service could not finish the sign-in just now.")]
    Interrupted,
}

const TRY_LATER: &str = "Please try again shortly";
const TOO_MANY: &str = "Too many attempts";

impl PageError {
    /// The status, a title, and the next step.
    pub fn explain(&self) -> (StatusCode, &'static str, &'static str) {
        const NOT_ACCEPTED: &str = "That form was not accepted";
        const GO_BACK: &str = "Go back, reload the page and try again. This site needs cookies.";
        const RELOAD: &str = "Wait a moment, then reload this page.";
        match self {
            Self::BadClientRequest(_) => (
                StatusCode::BAD_REQUEST,
                "This app cannot connect",
                "Remove this connector from the app and add it again. If that does not help, send this message to \
                 whoever runs this service.",
            ),
            Self::DeadEnd(why) => why.explain(),
            Self::ForeignForm | Self::Unheeded(_) => (StatusCode::FORBIDDEN, NOT_ACCEPTED, GO_BACK),
            Self::BadForm(_) => (StatusCode::BAD_REQUEST, NOT_ACCEPTED, GO_BACK),
            Self::Body(error) => (error.status(), NOT_ACCEPTED, GO_BACK),
            Self::NotFound => (
                StatusCode::NOT_FOUND,
                "Not found",
                "Check the link, and that you are signed in as the person it was meant for.",
            ),
            Self::Limited(_) => (StatusCode::TOO_MANY_REQUESTS, TOO_MANY, RELOAD),
            Self::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, TRY_LATER, RELOAD),
            Self::Broken(_) => {
                (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong", "Tell whoever runs this service.")
            }
        }
    }

    pub fn log(&self) {
        match self {
            Self::Broken(cause) => tracing::error!(%cause, "a page could not be rendered"),
            _ => tracing::debug!(reason = %self, "showed an error page"),
        }
    }
}

impl DeadEnd {
    fn explain(self) -> (StatusCode, &'static str, &'static str) {
        const START_AGAIN: &str = "Go back to the app. If it is not connected, connect again from there.";
        const REPEAT: &str = "Wait a minute, then go back and sign in again.";
        match self {
            Self::Expired | Self::Denied | Self::Collected => {
                (StatusCode::BAD_REQUEST, "This sign-in is over", START_AGAIN)
            }
            Self::Superseded => (
                StatusCode::BAD_REQUEST,
                "This sign-in was replaced",
                "Finish the later one, or go back to the app and connect again from there.",
            ),
            Self::WrongBrowser | Self::UnknownLink => {
                (StatusCode::BAD_REQUEST, "This sign-in cannot go on here", START_AGAIN)
            }
            Self::Limited => (StatusCode::TOO_MANY_REQUESTS, TOO_MANY, REPEAT),
            Self::Interrupted => (StatusCode::SERVICE_UNAVAILABLE, TRY_LATER, REPEAT),
        }
    }
}

impl From<Closed> for PageError {
    fn from(closed: Closed) -> Self {
        Self::DeadEnd(match closed {
            Closed::Expired => DeadEnd::Expired,
            Closed::Denied => DeadEnd::Denied,
            Closed::Collected => DeadEnd::Collected,
            Closed::Superseded => DeadEnd::Superseded,
        })
    }
}

impl From<StoreError> for PageError {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        Self::Unavailable
    }
}

impl From<DecisionError> for PageError {
    fn from(error: DecisionError) -> Self {
        match error {
            DecisionError::NotFound => Self::NotFound,
            DecisionError::NotNow(_) => Self::Unavailable,
            DecisionError::Store(error) => error.into(),
        }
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
