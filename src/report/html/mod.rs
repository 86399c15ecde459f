//! report.html.
