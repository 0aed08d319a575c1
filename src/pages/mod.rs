//! All that a browser sees, rendered from `templates/`. Every form works without JavaScript.
//!
//! A form is answered with a redirect, whether it went well or not, so Back and reload only ever read. What was typed
//! goes along in a signed address (`forms`), and what happened in a cookie that is read once (`notice`).

mod account;
mod action;
mod activate;
mod activity;
mod agent_key;
mod allowed;
mod amount;
mod approval;
mod approvals;
mod apps;
mod callback;
mod choices;
mod connections;
mod consent;
mod cookies;
mod directory;
mod error;
mod forms;
mod home;
mod names;
mod notice;
mod routes;
mod safeguards;
mod serve;
mod sign_in;
mod state;
mod templates;
mod viewer;
mod visit;

pub use state::Pages;
pub use templates::Templates;

use error::PageError;
use visit::{Page, Visit};
