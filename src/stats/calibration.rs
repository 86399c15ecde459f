//! Human pass rates from bot pass rates.
