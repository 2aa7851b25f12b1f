//! A text's size, and as much of the text as is worth keeping.

use std::borrow::Cow;

use ctxview_core::{Tokenizer, Tokens};

/// The bytes that an excerpt keeps of a text's start and of its end.
const HEAD: usize = 1_200;
const TAIL: usize = 400;
const GAP: &str = "\n[...]\n";

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Text {
    /// The text, or its start and its end around a line that reads `[...]`, or what a
    /// [`super::Keep`] chose.
    pub text: String,
    /// An estimate for all of it, attachments included.
    pub tokens: Tokens,
    /// The images and documents that came with it, each estimated at a flat rate.
    pub media: u32,
}

impl Text {
    pub(super) fn whole(text: &str, tokenizer: Tokenizer) -> Self {
        Self { text: text.to_owned(), tokens: tokenizer.estimate(text), media: 0 }
    }

    pub(super) fn with_media(self, media: u32) -> Self {
        let tokens = self.tokens + ctxview_core::estimate::IMAGE.scaled(media.into(), 1);
        Self { tokens, media, ..self }
    }
}

pub(super) fn excerpt(text: &str) -> Cow<'_, str> {
    if text.len() <= HEAD + GAP.len() + TAIL {
        return Cow::Borrowed(text);
    }
    let boundary = |from: usize| (0..=from).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    Cow::Owned([&text[..boundary(HEAD)], GAP, &text[boundary(text.len() - TAIL)..]].concat())
}
