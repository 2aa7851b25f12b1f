//! Starting a process that outlives this one.
