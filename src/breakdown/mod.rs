//! What fills a window.
