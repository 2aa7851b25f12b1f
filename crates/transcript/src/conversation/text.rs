//! A text's size, and as much of the text as is worth keeping.

use std::borrow::Cow;

use ctxview_core::{Tokenizer, Tokens};

/// The bytes that an excerpt keeps of a text's start and of its end.
const HEAD: usize = 1_200;
const TAIL: usize = 400;
const GAP: &str = "\n[...]\n";

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Text {
    /// The text, or its start and its end around a line that reads `[...]`.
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

    pub(super) fn excerpt(text: &str, tokenizer: Tokenizer) -> Self {
        Self { text: excerpt(text).into_owned(), tokens: tokenizer.estimate(text), media: 0 }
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

/// A line as JSON that serde will take. JavaScript cuts strings between the halves of a surrogate
/// pair, and writes the half that is left as an escape that stands for no character.
pub(super) fn well_formed(line: &[u8]) -> Cow<'_, str> {
    let mut line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
    let bytes = line.as_bytes();
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut lone, mut paired) = (Vec::new(), None);
    for at in memchr::memmem::find_iter(bytes, br"\u") {
        let is_escape = || bytes[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 0;
        match unit(at) {
            Some(0xd800..=0xdfff) if paired == Some(at) || !is_escape() => {}
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => {
                paired = Some(at + 6);
            }
            Some(0xd800..=0xdfff) => lone.push(at),
            _ => {}
        }
    }
    for at in lone {
        line.to_mut().replace_range(at..at + 6, r"\ufffd");
    }
    line
}
