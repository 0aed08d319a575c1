//! The lists in replies, and what each may arrive as.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::{IgnoredAny, MapAccess, SeqAccess};

use super::lenient::{Key, Lenient, Reading};
use crate::domain::Time;

/// An item of a list that can be gathered from its pages.
pub trait Record: Lenient + Send + Sync {
    /// How far out of order the times in a sorted list may seem.
    const DISORDER: Duration = Duration::ZERO;

    fn id(&self) -> Option<i64>;

    /// What `since` and `until` are compared with.
    fn time(&self) -> Option<Time> {
        None
    }
}

/// The usable items of a list, and a count of the others.
struct Items<T> {
    usable: Vec<T>,
    received: usize,
    any_unusable: bool,
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self { usable: Vec::new(), received: 0, any_unusable: false }
    }
}

impl<T> Items<T> {
    fn add(&mut self, item: Reading<T>) {
        self.received += 1;
        self.any_unusable |= matches!(item, Reading::Unusable);
        self.usable.extend(item.found());
    }

    /// A list of nothing but unusable items must not pass for an empty one.
    fn finish(self) -> Reading<Self> {
        if self.usable.is_empty() && self.any_unusable { Reading::Unusable } else { Reading::Found(self) }
    }
}

impl<T: Lenient> Lenient for Items<T> {
    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Self::default();
        while let Some(item) = list.next_element()? {
            items.add(item);
        }
        Ok(items.finish())
    }

    /// PHP writes an array with gaps as an object with numbers for keys.
    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Self::default();
        while let Some((Key(key), item)) = object.next_entry()? {
            items.add(if key.parse::<u64>().is_ok() { item } else { Reading::Unusable });
        }
        Ok(items.finish())
    }
}

impl<T: Lenient> Lenient for Vec<T> {
    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Reading<Self>, A::Error> {
        Ok(Items::from_list(list)?.map(|items| items.usable))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        Ok(Items::from_object(object)?.map(|items| items.usable))
    }
}

/// Where a page stands in its list. A bare array says none of this.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Counts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

/// A list, which arrives as a page or as a bare array.
#[derive(Debug)]
pub struct Page<T> {
    pub counts: Counts,
    pub items: Vec<T>,
    /// How many places of the list it covers, those of null and unusable items included.
    pub received: usize,
    pub any_unusable: bool,
}

impl<T> Page<T> {
    fn new(counts: Counts, Items { usable, received, any_unusable }: Items<T>) -> Self {
        Self { counts, items: usable, received, any_unusable }
    }
}

impl<T: Lenient> Lenient for Page<T> {
    fn when_empty() -> Option<Self> {
        Some(Self::new(Counts::default(), Items::default()))
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Reading<Self>, A::Error> {
        Ok(Items::from_list(list)?.map(|items| Self::new(Counts::default(), items)))
    }

    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let mut counts = Counts::default();
        let mut items = None;
        let mut any_key = false;
        while let Some(Key(key)) = object.next_key()? {
            any_key = true;
            match &*key {
                "total" => counts.total = object.next_value::<Reading<_>>()?.found(),
                "offset" => counts.offset = object.next_value::<Reading<_>>()?.found(),
                "limit" => counts.limit = object.next_value::<Reading<_>>()?.found(),
                "items" | "orders" => items = Some(object.next_value()?),
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        let is_past_the_end = counts.total.is_some_and(|total| counts.offset.unwrap_or(0) >= total);
        Ok(match items {
            Some(Reading::Found(items)) => Reading::Found(Self::new(counts, items)),
            Some(Reading::Empty) => Reading::Found(Self::new(counts, Items::default())),
            None if !any_key || is_past_the_end => Reading::Found(Self::new(counts, Items::default())),
            Some(Reading::Unusable) | None => Reading::Unusable,
        })
    }
}

/// A whole unpaged list, of which only the head is kept and the rest is counted.
pub struct Feed<T> {
    pub total: usize,
    pub head: Vec<T>,
}

impl<T> Feed<T> {
    const MAX_KEPT: usize = 100;
}

impl<T: Lenient> Lenient for Feed<T> {
    fn when_empty() -> Option<Self> {
        Some(Self { total: 0, head: Vec::new() })
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Items::default();
        while items.usable.len() < Self::MAX_KEPT
            && let Some(item) = list.next_element()?
        {
            items.add(item);
        }
        let mut total = items.received;
        while list.next_element::<IgnoredAny>()?.is_some() {
            total += 1;
        }
        Ok(items.finish().map(|items| Self { total, head: items.usable }))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        let feed = |page: Page<T>| Self { total: page.counts.total.unwrap_or(page.received), head: page.items };
        Ok(Page::from_object(object)?.map(feed))
    }
}
