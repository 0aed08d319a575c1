use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Paging {
    pub offset: Option<usize>,
    #[schemars(range(min = 1, max = 50))]
    pub limit: Option<usize>,
}

impl Paging {
    /// What HubID gives when it is sent no limit.
    pub const DEFAULT_LIMIT: usize = 10;

    pub fn at(offset: usize, limit: usize) -> Self {
        Self { offset: Some(offset), limit: Some(limit) }
    }

    pub fn or_limit(self, limit: usize) -> Self {
        Self { limit: self.limit.or(Some(limit)), ..self }
    }
}
