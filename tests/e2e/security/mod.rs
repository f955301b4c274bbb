//! Roles, secrecy and limits, with the world's own messages and the shipped reflector.

#[path = "../../fuzz/checks.rs"]
mod checks;
mod facets;
mod flood;
mod garbling;
mod managing;
#[path = "../../../core/client/tests/network/quic.rs"]
mod quic;
#[path = "../../../core/client/tests/network/rogue.rs"]
mod rogue;
mod secrecy;
#[path = "../../../core/client/tests/network/table.rs"]
mod table;
