//! The server that orders an island's sealed messages and keeps its time.
