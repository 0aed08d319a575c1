use std::fmt;
use std::ops::BitAnd;

use serde::{Serialize, Serializer};
use strum::VariantArray;

/// One thing that a connection may be allowed to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, VariantArray)]
pub enum Scope {
    /// Read profiles and friends.
    #[strum(serialize = "profile:read")]
    ProfileRead,
    /// Set the status, and send and answer friend requests.
    #[strum(serialize = "hubid:write")]
    HubidWrite,
    /// Read hubs, events, pavilions and the public feeds.
    #[strum(serialize = "hubs:read")]
    HubsRead,
    /// Post in hubs and create events.
    #[strum(serialize = "hubs:write")]
    HubsWrite,
    /// Read private messages and alerts.
    #[strum(serialize = "messages:read")]
    MessagesRead,
    /// Send private messages.
    #[strum(serialize = "messages:send")]
    MessagesSend,
    /// Read the wallet and prices.
    #[strum(serialize = "ven:read")]
    VenRead,
    /// Ask others for Ven.
    #[strum(serialize = "ven:request")]
    VenRequest,
    /// Send Ven.
    #[strum(serialize = "ven:send")]
    VenSend,
    /// Start an order to buy Ven.
    #[strum(serialize = "ven:purchase")]
    VenPurchase,
    /// Ask Zeke.
    #[strum(serialize = "zeke:ask")]
    ZekeAsk,
}

impl Scope {
    /// Its name in OAuth, such as `ven:send`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The scopes that read something of the caller's.
    pub const READS: &[Self] = &[Self::ProfileRead, Self::HubsRead, Self::MessagesRead, Self::VenRead];

    /// The scopes that act in the caller's name.
    pub const WRITES: &[Self] =
        &[Self::HubidWrite, Self::HubsWrite, Self::MessagesSend, Self::VenRequest, Self::VenSend, Self::VenPurchase];
}

/// A set of scopes. It prints as OAuth spells one, and serialises as an array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scopes(u16);

impl Scopes {
    pub fn all() -> Self {
        Scope::VARIANTS.iter().copied().collect()
    }

    pub const fn of(scopes: &[Scope]) -> Self {
        match scopes {
            [] => Self(0),
            [first, rest @ ..] => Self(bit(*first)).union(Self::of(rest)),
        }
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The scopes of ours among these names. Clients ask for `openid` and the like, which mean nothing here.
    pub fn among<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        names.into_iter().filter_map(|name| name.parse().ok()).collect()
    }

    pub fn named_in(text: &str) -> Self {
        Self::among(text.split([' ', ',']))
    }

    pub fn contains(self, scope: Scope) -> bool {
        self.0 & bit(scope) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn with(self, scope: Scope) -> Self {
        Self(self.0 | bit(scope))
    }

    pub fn without(self, scope: Scope) -> Self {
        Self(self.0 & !bit(scope))
    }

    pub fn iter(self) -> impl Iterator<Item = Scope> {
        Scope::VARIANTS.iter().copied().filter(move |scope| self.contains(*scope))
    }
}

const fn bit(scope: Scope) -> u16 {
    1 << scope as u16
}

impl BitAnd for Scopes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Scope> for Scopes {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        scopes.into_iter().fold(Self::default(), Self::with)
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Scope::name).collect::<Vec<_>>().join(" "))
    }
}

impl Serialize for Scopes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(Scope::name))
    }
}
