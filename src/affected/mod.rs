//! Selection and its reasons. No I/O.
