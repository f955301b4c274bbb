//! Tulgey's model: spaces, objects, people and physics.
