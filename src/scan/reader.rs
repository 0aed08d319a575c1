use super::gap::Gap;
use crate::upstream::Lenient;
use crate::upstream::hubid::Request;

pub const MAX_AT_ONCE: usize = 8;

/// Makes a scan's requests in someone's name, and decides when there have been enough.
pub trait Reader: Sync {
    fn read<T: Lenient + Send>(&self, request: Request<T>) -> impl Future<Output = Result<T, Gap>> + Send;
}
