//! A page of a result.

use schemars::JsonSchema;
use serde::Serialize;

use super::shown::{Room, Shown};
use crate::domain::ToolError;
use crate::tools::gather::{Coverage, Gap, Gaps};
use crate::upstream::hubid::Paging;
use crate::upstream::{Counts, Page};

#[derive(Serialize, JsonSchema)]
pub struct Listing<T> {
    #[serde(flatten)]
    pub counts: Counts,
    /// There is more, and it starts here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(flatten)]
    pub coverage: Option<Coverage>,
    pub items: Vec<Shown<T>>,
}

impl<T: Serialize> Listing<T> {
    /// A page that HubID made, when asked with `paging`.
    pub fn of_page(page: Page<T>, paging: Paging) -> Self {
        Self::of_page_in(Room::LIST, page, paging)
    }

    pub fn of_page_in(room: Room, page: Page<T>, paging: Paging) -> Self {
        let Page { counts, received, .. } = page;
        let limit = paging.limit.unwrap_or(Paging::DEFAULT_LIMIT);
        let coverage = page.any_unusable.then(Coverage::with_unreadable_items);
        if received > limit && counts.limit.is_none() && counts.total.is_none_or(|total| total == received) {
            // The server ignored the paging, and gave the whole list.
            return Self { coverage, ..Self::of_all_in(room, &page.items, paging.or_limit(limit)) };
        }
        let items = room.for_page(paging.limit).fill(&page.items);
        let is_cut = items.len() < page.items.len();
        let next_offset = paging.offset.unwrap_or(0).saturating_add(if is_cut { items.len() } else { received });
        let has_more = counts.total.map_or(received == limit, |total| received > 0 && next_offset < total);
        Self { counts, next_offset: (is_cut || has_more).then_some(next_offset), coverage, items }
    }

    /// A page of all that was gathered. With no limit, it has as many items as fit.
    pub fn of_all(all: &[T], paging: Paging, coverage: Coverage) -> Self {
        Self { coverage: Some(coverage), ..Self::of_all_in(Room::LIST, all, paging) }
    }

    pub fn of_all_in(room: Room, all: &[T], paging: Paging) -> Self {
        Self::of_stretch(room, all.get(paging.offset.unwrap_or(0)..).unwrap_or_default(), all.len(), paging)
    }

    /// `stretch` is a list of `total` items from the page's offset on, as far as the page may need.
    pub fn of_stretch(room: Room, stretch: &[T], total: usize, Paging { offset, limit }: Paging) -> Self {
        let offset = offset.unwrap_or(0);
        let items = room.for_page(limit).fill(stretch.iter().take(limit.unwrap_or(usize::MAX)));
        let next_offset = Some(offset + items.len()).filter(|next| *next < total);
        Self { counts: Counts { total: Some(total), offset: Some(offset), limit }, next_offset, coverage: None, items }
    }

    /// A list that a tool gives with no paging, so that what does not fit is left out, from the end.
    pub fn unpaged(part: &str, all: &[T], mut gaps: Gaps, advice: &'static str) -> Result<Self, ToolError> {
        let items = Room::LIST.squeeze(all);
        gaps.add(part, (items.len() < all.len()).then_some(Gap::TooLong));
        Ok(Self { counts: Counts::default(), next_offset: None, coverage: Some(gaps.coverage(advice)?), items })
    }
}
