//! How many tokens a text will take, before the API has counted it.

use crate::Tokens;

/// A generation of Claude's tokenizer.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Tokenizer {
    /// Up to the 4.6 models.
    Classic,
    /// From Opus 4.7: about a third more tokens for the same text.
    #[default]
    Current,
}

/// What an image is taken to cost, whatever the length of its encoding.
pub const IMAGE: Tokens = Tokens(1_600);

impl Tokenizer {
    pub fn estimate(self, text: &str) -> Tokens {
        // Thousandths of a token for a letter, a space, any other ASCII character and a wide one.
        let [letter, space, symbol, wide]: [u64; 4] = match self {
            Self::Classic => [215, 120, 720, 900],
            Self::Current => [330, 120, 720, 1_075],
        };
        let weight = |byte: u8| match byte {
            b'a'..=b'z' | b'A'..=b'Z' => letter,
            b' ' => space,
            0x80..=0xbf => 0,
            0xc0..=0xdf => 2 * letter,
            0xe0.. => wide,
            _ => symbol,
        };
        Tokens(text.bytes().map(weight).sum::<u64>().div_ceil(1_000))
    }
}
