//! The guardian's pages: approvals, the allowed list and activity.

mod activity;
mod allowed;
mod approval;
mod approvals;
mod owners;
mod released_templates;
mod scene;
