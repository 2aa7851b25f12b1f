//! The form in which a file's syntax is kept between runs.

use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use super::{Reference, Syntax};

impl Syntax {
    /// Bytes that [`Syntax::unseal`] accepts for this very text and `build`, and for no other.
    pub fn seal(&self, text: &str, build: u64) -> Vec<u8> {
        let mut bytes = postcard::to_stdvec(self).unwrap_or_default();
        bytes.extend(self.references.iter().flat_map(|reference| reference.0.to_le_bytes()));
        bytes.extend(seal_of(&bytes, text, build));
        bytes
    }

    /// `None` if the text or the build is another, or the bytes are damaged.
    pub fn unseal(bytes: &[u8], text: &str, build: u64) -> Option<Self> {
        let (content, seal) = bytes.split_last_chunk()?;
        if *seal != seal_of(content, text, build) {
            return None;
        }
        let (syntax, rest) = postcard::take_from_bytes(content).ok()?;
        let references = rest.as_chunks().0.iter().map(|four| Reference(u32::from_le_bytes(*four)));
        Some(Self { references: references.collect(), ..syntax })
    }
}

fn seal_of(content: &[u8], text: &str, build: u64) -> [u8; 8] {
    hash(content, hash(text.as_bytes(), build)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn only_the_same_text_build_and_bytes_are_unsealed() {
        let text = "fn one() { two() }";
        let syntax = Syntax::parse(Path::new("a.rs"), text, None).unwrap();
        let sealed = syntax.seal(text, 7);
        assert_eq!(Syntax::unseal(&sealed, text, 7), Some(syntax));
        assert_eq!(Syntax::unseal(&sealed, "fn one() { owt() }", 7), None);
        assert_eq!(Syntax::unseal(&sealed, text, 8), None);
        for at in 0..sealed.len() {
            let mut damaged = sealed.clone();
            damaged[at] ^= 1;
            assert_eq!(Syntax::unseal(&damaged, text, 7), None);
            assert_eq!(Syntax::unseal(&sealed[..at], text, 7), None);
        }
    }
}
