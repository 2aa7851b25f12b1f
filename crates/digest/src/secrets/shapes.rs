//! Secrets that need no name: tokens with a recognisable shape, and those in a URL or a command.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::value::Bar;
use crate::pattern;
use crate::text::line_before;

/// The prefixes of tokens that [`is_unlisted`] misses: short, hexadecimal or hyphenated ones.
const ISSUERS: &[&str] = &[
    r"sk-|[sr]k_(?:live|test|prod)_|whsec_|gh[pousr]_|github_pat_|gl[a-z]{2,5}-|glsa_|GR1348941",
    r"xox[abeoprs]-|xapp-|AIza|GOCSPX-|ya29\.|npm_|hf_|pypi-|rubygems_|dckr_pat_|do[opr]_v1_",
    r"shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|EAAA|sbp_|sb_secret_|dapi|PMAK-|pul-|tskey-|ATATT|ATBB",
    r"hv[sbr]\.|SG\.|AGE-SECRET-KEY-|xkeysib-|sntryu_|pplx-|figd_|pat-(?:na|eu)1-|NRAK-|LTAI",
    r"HRKU-|sha256~|pscale_|sgp_|rdme_|fo1_|fio-u-|tk-us-|sm_[aps]at_|atlasv1\.|s-s4t2|FLWSECK",
    r"(?:duffel|shippo)_(?:live|test)_",
];
/// Tokens that their shape alone identifies.
const SHAPES: &[&str] = &[
    r"A[KSB]IA[0-9A-Z]{16}\b",                 // AWS
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",        // JWT
    r"\d{8,10}:AA[\w-]{33}",                   // Telegram
    r"\w{1,3}\dQ~[\w~.-]{31,}",                // Microsoft Entra
    r"A3-[A-Z\d]{6}-[A-Z\d-]{29,}",            // 1Password
    r"SK[a-f\d]{32}\b|pat\w{14}\.[a-f\d]{64}", // Twilio and Airtable
    r"(?:ABSK|bedrock-api-key-|ops_eyJ|eyJrIjoi|glc_|sntrys_|fm[12][ar]?_)[\w+/]{32,}[\w+/=]*", // Base 64
];

static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    let body = r"[\w-]{16,}(?:\.[\w-]{16,})*";
    pattern(&format!(r"(?:\b|_)(?:{}|(?:{})({body}))", SHAPES.join("|"), ISSUERS.join("|")))
});

/// Any other token has a random part of at least this many bytes. A shorter one is often just an id.
const SHORTEST_BODY: usize = 32;
/// What comes just before a digest or a public key, or opens it.
const PUBLIC: &[&str] = &["sha1", "sha2", "sha3", "sha5", "SHA2", "md5", "AAAA"];

/// A place that holds a credential, which is the pattern's group.
struct Place {
    /// One of these texts must be in the match, or earlier in its line.
    signs: &'static [&'static str],
    source: &'static str,
    bar: Bar,
    /// Compiling takes milliseconds in the plugin, so it waits until a sign has been seen.
    pattern: OnceLock<Regex>,
}

const fn place(signs: &'static [&'static str], source: &'static str, bar: Bar) -> Place {
    Place { signs, source, bar, pattern: OnceLock::new() }
}

static PLACES: [Place; 14] = [
    // In `host:80?to=a@b`, what follows the colon is a port and no password.
    place(&["://"], r#"://[^\s/:@"']*:((?:\d+|\d*[^\s/"'?\d][^\s/"']*))@"#, Bar::Literal),
    place(&["@tcp(", "@unix("], r#":([^\s:"']+)@(?:tcp|unix)\("#, Bar::Literal),
    place(&["uth"], r#"[aA]uth ?=? ?\(["'][^"'\n]{0,80}["'], ?["']([^\s"']+)["']\)"#, Bar::Chosen),
    place(&["SecureString"], r#"ConvertTo-SecureString (?:-String )?["']([^\s"']+)"#, Bar::Literal),
    place(
        &["--password-stdin", "--with-token"],
        r#"echo (?:-n )?["']?([^\s"']+)["']? \|[^|\n]{1,200}--(?:password-stdin|with-token)"#,
        Bar::Chosen,
    ),
    place(&["://"], r"://([\w.~%-]+)(?::[\w-]*)?@", Bar::Key),
    place(&["?", "&"], r"[?&](?i:key|code|sig|[\w-]*signature)=([\w%+/=.~-]+)", Bar::Key),
    place(&["//hooks.", "/webhooks/", "/webhook/"], r"/([\w-]{20,})", Bar::NoHash),
    place(&["/IncomingWebhook/"], r"/IncomingWebhook/(\w+)", Bar::Key),
    place(&["Cookie: ", "cookie: "], r"=([\w%+/.:|~-]{20,}=*)", Bar::Key),
    place(&["curl"], r#" (?:-u|--user)[ =]?["']?[^\s:"']+:([^\s"']+)"#, Bar::Literal),
    place(&["mysql", "mariadb", "sshpass"], r#" -p["']?([^\s"']+)"#, Bar::Literal),
    place(&["sshpass", " login", "redis-cli"], r#" -[pa] +["']?([^\s"']+)"#, Bar::Chosen),
    place(&["mongosh ", "sqlcmd ", "ldapsearch "], r#" -[pPw] +["']?([^\s"']+)"#, Bar::Chosen),
];

pub fn issued(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let known = ISSUED.captures_iter(bytes).filter(|found| {
        found.get(1).is_none_or(|body| {
            let body = &text[body.range()];
            let is_unbroken = |run: &str| run.len() >= 20 && run.contains(|c: char| c.is_numeric());
            Bar::Random.is_met_by(body) || body.split(['-', '_']).any(is_unbroken)
        })
    });
    let unknown = long_words(bytes).filter(|word| is_unlisted(text, word));
    known.map(|found| found.get_match().range()).chain(unknown)
}

/// The words that are long enough to be tokens. A regular expression would have to read every byte.
fn long_words(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let from = move |mut start: usize| {
        while let Some(gap) =
            bytes.get(start..start + SHORTEST_BODY)?.iter().rposition(|it| !in_word(it))
        {
            start += gap + 1;
        }
        Some(start..start + bytes[start..].iter().take_while(|it| in_word(it)).count())
    };
    std::iter::successors(from(0), move |last| from(last.end))
}

/// Whether a word is a random body, perhaps after a short prefix such as `acme_live_`.
fn is_unlisted(text: &str, word: &Range<usize>) -> bool {
    let starts = [&text[word.clone()], line_before(text, word.start, 7)];
    let is_public = starts.iter().any(|start| PUBLIC.iter().any(|it| start.starts_with(it)));
    // A piece of a path or of base 64 is no token. Certificates have lines of 64 characters.
    let is_piece = match (&text.as_bytes()[..word.start], &text.as_bytes()[word.end..]) {
        _ if text[word.start..].starts_with(['-', '_']) => true,
        ([.., b'/' | b'+'], _) | (_, [b'/' | b'+' | b'=', ..]) => true,
        ([.., b'\n'], [b'\r' | b'\n', ..]) => word.len() == 64,
        _ => false,
    };
    let is_random = |body: &str| {
        (SHORTEST_BODY..=4_096).contains(&body.len())
            && !body.contains("abcdef")
            && Bar::NoHash.is_met_by(body)
    };
    !is_public && !is_piece && text[word.clone()].split(['-', '_']).take(4).any(is_random)
}

pub fn placed(text: &str) -> impl Iterator<Item = Range<usize>> {
    let has_any = |text: &str, signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    PLACES.iter().filter(move |place| has_any(text, place.signs)).flat_map(move |place| {
        let compiled = place.pattern.get_or_init(|| pattern(place.source));
        compiled.captures_iter(text.as_bytes()).filter_map(move |found| {
            let (all, value) = (found.get_match(), found.get(1)?.range());
            let line = line_before(text, all.end(), all.len() + 400);
            (has_any(line, place.signs) && place.bar.is_met_by(&text[value.clone()]))
                .then_some(value)
        })
    })
}
