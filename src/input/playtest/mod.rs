//! Playtest events and tables of counts.
