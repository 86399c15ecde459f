//! The difficulty gate's table.
