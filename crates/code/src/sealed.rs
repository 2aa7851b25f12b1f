//! The form in which what was worked out from a text is kept between runs.

use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

pub trait Sealed: Sized {
    fn to_bytes(&self) -> Vec<u8>;
    fn from_bytes(bytes: &[u8]) -> Option<Self>;

    /// Bytes that [`Sealed::unseal`] accepts for this very text and `build`, and for no other.
    fn seal(&self, text: &str, build: u64) -> Vec<u8> {
        let mut bytes = self.to_bytes();
        bytes.extend(seal_of(&bytes, text, build));
        bytes
    }

    /// `None` if the text or the build is another, or the bytes are damaged.
    fn unseal(bytes: &[u8], text: &str, build: u64) -> Option<Self> {
        let (content, seal) = bytes.split_last_chunk()?;
        (*seal == seal_of(content, text, build)).then(|| Self::from_bytes(content))?
    }
}

fn seal_of(content: &[u8], text: &str, build: u64) -> [u8; 8] {
    hash(content, hash(text.as_bytes(), build)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::Syntax;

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
