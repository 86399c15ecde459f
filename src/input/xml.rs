//! A streaming walk over an XML document.
