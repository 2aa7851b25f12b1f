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

// Fitted to the client's characters per token for English, Python, JSON and CJK.
static CLASSIC: [u16; 256] = weights(150, 400, 900, 900);
static CURRENT: [u16; 256] = weights(250, 460, 940, 1_075);

/// Thousandths of a token for each byte of UTF-8, from those for a letter, a space, any other
/// ASCII character and a wide one.
const fn weights(letter: u16, space: u16, symbol: u16, wide: u16) -> [u16; 256] {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' => letter,
            b' ' => space,
            0x80..=0xbf => 0,
            0xc0..=0xdf => 2 * letter,
            0xe0.. => wide,
            _ => symbol,
        };
        byte += 1;
    }
    table
}

impl Tokenizer {
    pub fn estimate(self, text: &str) -> Tokens {
        let weights = match self {
            Self::Classic => &CLASSIC,
            Self::Current => &CURRENT,
        };
        let weight = |byte: u8| u64::from(weights[usize::from(byte)]);
        Tokens(text.bytes().map(weight).sum::<u64>().div_ceil(1_000))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: &str = "Before each request the client adds its estimate of the pending text to the last reported figure, and compacts the conversation if the total has reached the threshold. ";
    const JSON: &str =
        r#"{"name":"window","settings":{"autoCompactWindow":300000},"args":[],"mode":"auto"},"#;
    const CJK: &str = "上下文窗口已经接近极限，请先完成当前的步骤。";

    #[test]
    fn estimates_are_within_a_tenth_of_the_clients() {
        let cases = [
            (Tokenizer::Current, ENGLISH, 3.3),
            (Tokenizer::Current, JSON, 1.9),
            (Tokenizer::Current, CJK, 0.93),
            (Tokenizer::Classic, ENGLISH, 4.7),
            (Tokenizer::Classic, JSON, 2.2),
        ];
        for (tokenizer, sample, characters_per_token) in cases {
            let text = sample.repeat(100);
            let ratio = text.chars().count() as f64 / tokenizer.estimate(&text).0 as f64;
            assert!((ratio / characters_per_token - 1.0).abs() < 0.1, "{sample}: {ratio}");
        }
    }
}
