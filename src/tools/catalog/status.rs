//! The status line.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actions::Plan;
use crate::domain::{Party, Scope, ToolError};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::Request;

pub struct SetStatus;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Status {
    #[schemars(length(min = 1, max = 500))]
    message: String,
}

impl WriteTool for SetStatus {
    const ABOUT: About = About::new("hubid_set_status", "Set the status", Scope::HubidWrite, Kind::Destructive)
        .describe("Replace the status line on the caller's public profile.")
        .shown_by("hubid_get_profile")
        .shown_in(Card::Action);
    type Input = Status;
    type Output = Status;

    async fn plan(_: &Call, _: &mut Status) -> Result<Plan, ToolError> {
        Ok(Plan::new("Set the status line", "for", Party::StatusLine.into()))
    }

    async fn run(permit: &Permit, status: Status) -> Result<Status, ToolError> {
        permit.write::<()>(Request::with_body(Method::PUT, "/user/status-message", &status)).await?;
        Ok(status)
    }
}
