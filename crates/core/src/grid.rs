//! Sharing the cells of a grid among the parts of a window.
