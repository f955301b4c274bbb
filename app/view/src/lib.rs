//! Turns worlds into a scene, and pointers into messages.
