//! Replaying a history against candidate nudge points.
