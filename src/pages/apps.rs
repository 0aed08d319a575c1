//! What the pages call a connected app.

use minijinja::{Value, context};

use crate::auth::oauth::authorize::LOCAL_APP;
use crate::domain::Id;

/// Local apps share one name, and can claim any other, so each is told apart by the end of its connection's id.
pub fn name(connection: Id, vouched: &str) -> String {
    if vouched == LOCAL_APP { format!("{vouched} #{:04x}", connection.bits() & 0xffff) } else { vouched.into() }
}

pub fn view(connection: Id, vouched: &str, claim: Option<&str>) -> Value {
    context! { name => name(connection, vouched), claim => claim.filter(|claim| *claim != vouched) }
}
