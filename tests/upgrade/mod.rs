//! From a database that 0.1.0 wrote to this release.

mod fixture;
mod interrupted;
mod opened;
mod record;
mod under_load;
