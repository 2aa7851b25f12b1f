//! Opening a page in the user's browser.
