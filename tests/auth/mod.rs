//! Who a caller is and what it may do, from sign-in until its connection ends.

mod agents;
mod ask_first;
mod store;
