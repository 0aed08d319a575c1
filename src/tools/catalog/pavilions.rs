//! Pavilions, which are Hub Culture's venues.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Scope, ToolError};
use crate::tools::results::{Listing, Shown};
use crate::tools::{About, Call, Kind, Tool, Trial};
use crate::upstream::hubid::Paging;
use crate::upstream::hubid::hubs::{self, Pavilion, PavilionInFull};

pub struct ListPavilions;

#[derive(Deserialize, JsonSchema)]
pub struct WhichPavilions {
    title: Option<String>,
    territory: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListPavilions {
    const ABOUT: About = About::new("hubs_list_pavilions", "List pavilions", Scope::HubsRead, Kind::Read)
        .describe("Hub Culture's venues and their addresses, by part of the name or by country or region.");
    type Input = WhichPavilions;
    type Output = Listing<Pavilion>;

    async fn run(
        call: &Call,
        WhichPavilions { title, territory, paging }: WhichPavilions,
    ) -> Result<Self::Output, ToolError> {
        let page = call.read(hubs::pavilions(title.as_deref(), territory.as_deref(), paging)).await?;
        Ok(Listing::of_page(page, paging))
    }
}

pub struct GetPavilion;

#[derive(Deserialize, JsonSchema)]
pub struct WhichPavilion {
    #[schemars(range(min = 1))]
    pavilion_id: i64,
}

impl Tool for GetPavilion {
    const ABOUT: About = About::new("hubs_get_pavilion", "Get a pavilion", Scope::HubsRead, Kind::Read)
        .describe("One venue, with its hub (group) and description.")
        .ids_from("hubs_list_pavilions")
        .tried_with(&[Trial::borrowing("pavilion_id", "hubs_list_pavilions", "/items/0/id")]);
    type Input = WhichPavilion;
    type Output = Shown<PavilionInFull>;

    async fn run(call: &Call, input: WhichPavilion) -> Result<Shown<PavilionInFull>, ToolError> {
        call.read(hubs::pavilion(input.pavilion_id)).await.map(Shown::whole)
    }
}
