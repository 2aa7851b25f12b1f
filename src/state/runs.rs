//! The whole output of commands that were summarised.
