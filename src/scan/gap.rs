use crate::domain::ToolError;
use crate::upstream::Service;

/// Why something is missing from a result.
#[derive(Clone, Debug)]
pub enum Gap {
    Failed(ToolError),
    /// The call used up its requests, or its time.
    Spent,
    /// The pages of a list overlapped, or did not add up to its total.
    Shifted,
    /// Items lacked what they were to be judged by.
    Unreadable,
    /// It was read, and did not fit.
    TooLong,
    /// The caller has the scope, but not the tool that reads it.
    SwitchedOff,
}

impl Gap {
    /// Whether a later call can go on from where this one stopped.
    pub fn is_pause(&self) -> bool {
        matches!(self, Self::Spent | Self::Failed(ToolError::RateLimited(_)))
    }

    /// In our own words, since a service's may quote a stranger.
    pub fn reason(&self) -> String {
        match self {
            Self::Failed(ToolError::RateLimited(seconds)) => {
                return format!("a rate limit holds for {seconds} seconds");
            }
            Self::Failed(ToolError::Refused(_) | ToolError::Declined { .. } | ToolError::NotFound(_)) => {
                "Hub Culture refused the request"
            }
            Self::Failed(ToolError::Unreadable(_)) | Self::Unreadable => "some of what came could not be read",
            Self::Failed(_) => "Hub Culture did not answer",
            Self::Spent => "there is more than one call can read",
            Self::Shifted => "the list changed while it was read, or its pages did not add up",
            Self::SwitchedOff => "the connector's operator has switched this off",
            Self::TooLong => "not all of it fits in one result",
        }
        .into()
    }

    /// Whether the same call may do better.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Shifted | Self::Failed(ToolError::Outage(_) | ToolError::RateLimited(_)))
    }
}

/// For a call that has nothing else to give.
impl From<Gap> for ToolError {
    fn from(gap: Gap) -> Self {
        match gap {
            Gap::Failed(error) => error,
            Gap::Spent | Gap::Shifted | Gap::Unreadable | Gap::TooLong | Gap::SwitchedOff => {
                Self::Outage(Service::HubId.title())
            }
        }
    }
}
