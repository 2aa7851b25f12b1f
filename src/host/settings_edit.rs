//! Changing a settings file without disturbing the rest of it.
