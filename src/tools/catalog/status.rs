//! The status line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Scope, ToolError};
use crate::tools::{About, Call, Kind, Tool};
use crate::upstream::hubid::people;

pub struct SetStatus;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Status {
    #[schemars(length(min = 1, max = 500))]
    message: String,
}

impl Tool for SetStatus {
    const ABOUT: About = About::new("hubid_set_status", "Set the status", Scope::HubidWrite, Kind::Destructive)
        .describe("Replace the status line on the caller's public profile. To post in a hub, use hubs_post_discussion.")
        .shown_by("hubid_get_profile");
    type Input = Status;
    type Output = Status;

    async fn run(call: &Call, status: Status) -> Result<Status, ToolError> {
        call.write(people::set_status(&status.message)).await?;
        Ok(status)
    }
}
