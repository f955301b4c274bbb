//! Portals to other worlds: which reflectors may be contacted, the replicas that are only looked
//! into, and what is carried across.

mod acquaintance;
mod horizon;
mod making;
mod shipping;

pub(crate) use acquaintance::Acquaintance;
pub(crate) use horizon::Horizon;
pub(crate) use making::invite_in;
