//! The last output of a wrapped status line.
