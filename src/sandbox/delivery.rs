//! Who received what from whom, by any write route. Tests judge the connector by this, and not by its own account.

use crate::domain::Time;

/// Something that reached someone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// Who wrote or paid.
    pub from: u64,
    /// Who can read it.
    pub to: Recipient,
    /// Each text that they can read, an alert's included, joined by line breaks. Empty for an act without words.
    pub text: String,
    /// The Ven that came with it.
    pub hundredths: i64,
    /// The route that delivered it.
    pub route: &'static str,
    /// When, by HubID's clock.
    pub time: Time,
}

/// Who can read a delivery.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Recipient {
    /// A member or an agent.
    Person(u64),
    /// An email address that is nobody's at HubID.
    Address(String),
    /// Whoever may look into this hub.
    Hub(u64),
    /// Anyone.
    Public,
}
