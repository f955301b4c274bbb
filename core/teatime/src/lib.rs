//! Replicated deterministic islands, sealed end to end, with no I/O and no clock.
