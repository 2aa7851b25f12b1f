//! Running a command as a group that can be signalled whole.
