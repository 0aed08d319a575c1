//! The lists in replies, and what each may arrive as.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::{IgnoredAny, MapAccess, SeqAccess};

use super::lenient::{Key, Lenient, Reading};

/// Unusable items are left out, but a list of nothing else is unusable: it must not pass for an empty one.
impl<T: Lenient> Lenient for Vec<T> {
    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Items::default();
        while let Some(item) = list.next_element()? {
            items.add(item);
        }
        Ok(items.finish())
    }

    /// PHP writes an array with gaps as an object with numbers for keys.
    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let mut items = Items::default();
        while let Some((Key(key), item)) = object.next_entry()? {
            items.add(if key.parse::<u64>().is_ok() { item } else { Reading::Unusable });
        }
        Ok(items.finish())
    }
}

struct Items<T> {
    usable: Vec<T>,
    any_unusable: bool,
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self { usable: Vec::new(), any_unusable: false }
    }
}

impl<T> Items<T> {
    fn add(&mut self, item: Reading<T>) {
        self.any_unusable |= matches!(item, Reading::Unusable);
        self.usable.extend(item.found());
    }

    fn finish(self) -> Reading<Vec<T>> {
        if self.usable.is_empty() && self.any_unusable { Reading::Unusable } else { Reading::Found(self.usable) }
    }
}

/// A list, which arrives as a page or as a bare array.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Page<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    pub items: Vec<T>,
}

impl<T> Page<T> {
    fn of(items: Vec<T>) -> Self {
        Self { total: None, offset: None, limit: None, items }
    }
}

impl<T: Lenient> Lenient for Page<T> {
    fn when_empty() -> Option<Self> {
        Some(Self::of(Vec::new()))
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Reading<Self>, A::Error> {
        Ok(Vec::from_list(list)?.map(Self::of))
    }

    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Reading<Self>, A::Error> {
        let (mut page, mut items, mut any_key) = (Self::of(Vec::new()), None, false);
        while let Some(Key(key)) = object.next_key()? {
            any_key = true;
            match &*key {
                "total" => page.total = object.next_value::<Reading<_>>()?.found(),
                "offset" => page.offset = object.next_value::<Reading<_>>()?.found(),
                "limit" => page.limit = object.next_value::<Reading<_>>()?.found(),
                "items" | "orders" => items = Some(object.next_value()?),
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        Ok(match items {
            Some(Reading::Found(items)) => Reading::Found(Self { items, ..page }),
            Some(Reading::Empty) => Reading::Found(page),
            None if !any_key || page.total.is_some_and(|total| page.offset.unwrap_or(0) >= total) => {
                Reading::Found(page)
            }
            Some(Reading::Unusable) | None => Reading::Unusable,
        })
    }
}

/// A whole unpaged list, of which only the head is kept and the rest is counted.
pub struct Feed<T> {
    pub total: i64,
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
        let (mut items, mut total) = (Items::default(), 0);
        while items.usable.len() < Self::MAX_KEPT
            && let Some(item) = list.next_element()?
        {
            items.add(item);
            total += 1;
        }
        while list.next_element::<IgnoredAny>()?.is_some() {
            total += 1;
        }
        Ok(items.finish().map(|head| Self { total, head }))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Reading<Self>, A::Error> {
        let feed = |page: Page<T>| Self { total: page.total.unwrap_or(page.items.len() as i64), head: page.items };
        Ok(Page::from_object(object)?.map(feed))
    }
}
