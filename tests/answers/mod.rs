//! What the read tools answer for a busy member, judged against the sandbox's own data.

mod budget;
mod busy;
mod catch_up;
mod filters;
mod gaps;
mod money;
mod random;
mod scopes;
mod search;
mod text;
