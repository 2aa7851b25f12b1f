//! Every billed request of a transcript.
