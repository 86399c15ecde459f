//! Base against head, measured in pairs.
