//! The views of what fills a window.
