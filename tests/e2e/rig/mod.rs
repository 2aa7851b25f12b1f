//! The real client, a scripted API and a terminal.
