//! Masking passwords, tokens and keys. A masked text has the same lines as the original.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern;

/// What stands in for a secret.
pub const MASK: &str = "[masked]";

/// Credentials that their issuers make recognisable.
const ISSUED: &[&str] = &[
    r"sk-[\w-]{20,}",
    r"[sr]k_(?:live|test)_\w{16,}",
    r"whsec_\w{24,}",
    r"gh[pousr]_\w{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt)-[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    r"A[KS]IA[0-9A-Z]{16}\b",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w-]{20,}",
    r"(?:npm|hf)_[A-Za-z0-9]{30,}",
    r"pypi-[\w-]{50,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"AGE-SECRET-KEY-\w{20,}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
];

/// Places that hold a credential whatever it looks like. The group is the credential.
const PLACES: &[&str] = &[
    r#"://[^\s/:@"']*:([^\s/"']+)@"#,
    r#"(?i:authorization)["']?[ \t]*[:=][ \t]*["']?(?:[A-Za-z]+ +)?([\w.~+/=-]{8,})"#,
    r"Bearer +([\w.~+/=-]{16,})",
    r"(?i:cookie): *([\w.-]+=[^\r\n]{8,})",
    r"hooks\.slack\.com/services/([\w/]{20,})",
    r"[?&](?i:sig|signature|x-amz-signature)=([\w%+/=-]{16,})",
    r#"\bcurl\b[^\n|;]* (?:-u|--user)[ =]?["']?[^\s:"']+:([^\s$"'][^\s"']*)"#,
    r#"\b(?:mysql\w*|mariadb)\b[^\n|;]* -p["']?([^\s$"'][^\s"']{3,})"#,
    r#"\b(?:sshpass|docker login\b[^\n|;]*) -p *["']?([^\s$"'][^\s"']*)"#,
    r"--(?:password|token|api-key|secret) +([^\s$<-]\S{5,})",
];

/// How the name of a secret ends.
const NAME: &str = r"(?i:pass(?:word|wd|phrase)|_pass|_pwd|secret(?:_key_base)?|token|credentials?|(?:api|access|account|secret|private|signing|encryption|master)[_-]?key)";

static ISSUED_OR_PLACED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b({})|{}", ISSUED.join("|"), PLACES.join("|"))));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#""((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|\\"([^"\\\n]+)|([^\s"'`:=][^\s"'`&]*)"#;
    pattern(&format!(r#"({NAME})\\?["']?([ \t]*(?::=|=>|[:=])[ \t]*)(?:{value})"#))
});
static SECRET_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{NAME}$")));
static KEY_EDGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"-----(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"));
static KEY_BODY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z0-9+/=]{16,}|^[A-Za-z0-9+/=]+\r?$"));

/// A key whose end never comes is taken to be over after this many bytes.
const LONGEST_KEY: usize = 16 << 10;

/// A text with its secrets masked.
pub fn mask(text: &str) -> Cow<'_, str> {
    Masker::default().mask(text)
}

/// Masks a text that arrives in pieces, each of whole lines.
#[derive(Debug, Default, Clone)]
pub struct Masker {
    known: Vec<String>,
    /// How many more bytes may belong to a private key that an earlier piece began.
    key_left: usize,
}

impl Masker {
    /// Also masks the values of those variables that are named like secrets, wherever they appear.
    pub fn knowing<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let secret = |(name, value): &(&str, &str)| {
            looks_random(value)
                && !value.contains('\n')
                && SECRET_VARIABLE.is_match(name.as_bytes())
        };
        let known = variables.into_iter().filter(secret).map(|(_, value)| value.to_owned());
        Self { known: known.collect(), key_left: 0 }
    }

    pub fn mask<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let bytes = text.as_bytes();
        let mut secrets = self.private_keys(bytes);
        for found in ISSUED_OR_PLACED.captures_iter(bytes) {
            secrets.extend(found.iter().skip(1).flatten().map(|group| group.range()));
        }
        secrets.extend(assigned(text));
        for value in &self.known {
            secrets.extend(memchr::memmem::find_iter(bytes, value).map(|at| at..at + value.len()));
        }
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        secrets.sort_unstable_by_key(|secret| secret.start);
        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            if secret.start >= done {
                masked.extend([&text[done..secret.start], MASK]);
            }
            done = done.max(secret.end);
        }
        Cow::Owned(masked + &text[done..])
    }

    fn private_keys(&mut self, text: &[u8]) -> Vec<Range<usize>> {
        let mut keys = Vec::new();
        let mut open = (self.key_left > 0).then_some(0..self.key_left);
        for edge in KEY_EDGE.captures_iter(text) {
            let at = edge.get_match();
            keys.extend(open.map(|key| key.start..key.end.min(at.start())));
            open = (&edge[1] == b"BEGIN").then(|| at.end()..at.end() + LONGEST_KEY);
        }
        self.key_left = open.as_ref().map_or(0, |key| key.end.saturating_sub(text.len()));
        keys.extend(open.map(|key| key.start..key.end.min(text.len())));
        let body = |key: Range<usize>| {
            let runs = KEY_BODY.find_iter(&text[key.clone()]);
            runs.map(move |run| key.start + run.start()..key.start + run.end())
        };
        keys.into_iter().flat_map(body).collect()
    }
}

/// The values in `password=…`, `"api_key": "…"` and the like. Compilers quote source code, in which
/// such names stand beside types and expressions, so the looser the form, the more a value must
/// look like a secret.
fn assigned(text: &str) -> impl Iterator<Item = Range<usize>> {
    ASSIGNED.captures_iter(text.as_bytes()).filter_map(|found| {
        let name = found.get(1)?;
        let range = (3..=6).find_map(|group| found.get(group))?.range();
        let quoted = found.get(6).is_none();
        let mut value = text.get(range.clone())?;
        if !quoted {
            // An ampersand is part of the value, unless it starts the next field of a query.
            let rest = text.as_bytes()[range.end..].iter().take(64);
            let rest = rest.take_while(|byte| byte.is_ascii_graphic() && !b"\"'`".contains(byte));
            if rest.clone().all(|byte| *byte != b'=') {
                value = &text[range.start..range.end + rest.count()];
            }
            value = value.trim_end_matches([',', ';', ')', '}']);
        }
        let in_prose = name.as_bytes() == b"token" && text[..name.start()].ends_with(' ');
        let is_password = name.as_bytes().to_ascii_lowercase().starts_with(b"pass");
        let secret = if is_placeholder(value) {
            false
        } else if &found[2] == b"=" || quoted && !in_prose {
            value.len() >= 4
        } else {
            !looks_like_code(value) && (looks_random(value) || is_password && value.len() >= 4)
        };
        secret.then(|| range.start..range.start + value.len())
    })
}

fn is_placeholder(value: &str) -> bool {
    let words = ["true", "false", "null", "none", "undefined", "string", "required", MASK];
    let variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
        || ["${", "$(", "{{", "<", "***"].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(variable)
}

fn looks_like_code(value: &str) -> bool {
    let is_path = value.contains('.') && !value.bytes().any(|byte| byte.is_ascii_digit());
    is_path || value.starts_with('&') || value.contains(['(', '<', '[']) || value.contains("::")
}

fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 20 || value.len() >= 8 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Put together here, so that no scanner takes this file for a leak.
    fn made_up(prefix: &str, length: usize) -> String {
        prefix.chars().chain("MADEUP00".chars().cycle().take(length)).collect()
    }

    fn key_edge(edge: &str) -> String {
        format!("-----{edge} RSA {} KEY-----", "PRIVATE")
    }

    #[test]
    fn issued_tokens_are_masked_wherever_they_stand() {
        let jwt = [made_up("eyJ", 12), made_up("eyJ", 20), made_up("", 20)].join(".");
        let prefixes = ["sk-ant-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "npm_"];
        let tokens = prefixes.map(|prefix| made_up(prefix, 36));
        for token in tokens.into_iter().chain([made_up("AKIA", 16), made_up("AIza", 35), jwt]) {
            assert_eq!(mask(&format!("é using ({token}) now")), "é using ([masked]) now");
        }
    }

    #[test]
    fn a_value_is_masked_by_its_place() {
        for form in [
            "DB_PASSWORD=@@",
            "export AWS_SECRET_ACCESS_KEY=\"@@\"",
            "aws_secret_access_key = @@",
            r#"{"apiKey": "@@", "n": 1}"#,
            r#"{\"client_secret\":\"@@\"}"#,
            "  password: @@",
            "token: @@",
            "X-Api-Key: @@\r",
            "postgres://app:@@@localhost/app",
            "> Authorization: Basic @@",
            "GET /items?access_token=@@&page=2",
            "GET /items?token=none&secret=@@",
            "login --password @@ --verbose",
            "curl -s -u admin:@@ localhost",
            "mysql -u root -p@@ shop",
            "sshpass -p @@ ssh localhost",
            "docker login -u me -p '@@'",
            "//localhost/:_authToken=@@",
        ] {
            let filled = |value: &str| form.replacen("@@", value, 1);
            assert_eq!(mask(&filled(&made_up("x", 11))), filled(MASK));
        }
        assert_eq!(mask("password: wörter"), "password: [masked]");
        assert_eq!(mask("PASSWORD=made&up now"), "PASSWORD=[masked] now");
    }

    #[test]
    fn code_and_diagnostics_are_left_alone() {
        for line in [
            "error: unexpected token: 'identifier'",
            "src/token.rs:12:5: error",
            "test auth::token::expires_after_30s ... ok",
            "12 |     let token = lexer.next_token();",
            "fn login(password: &str, secret: Option<u8>, api_key: String) {",
            "assert token == expected_value_1",
            "self.password = form.password",
            "input_tokens: 12345678, max_tokens=4096",
            "GITHUB_TOKEN=$GITHUB_TOKEN",
            "task-runner-with-a-very-long-name at http://localhost:8080/a@b",
            "--- PASS: TestLogin (0.00s)",
            "commit 0123456789abcdef0123456789abcdef01234567",
        ] {
            assert_eq!(mask(line), line);
        }
    }

    #[test]
    fn a_private_key_is_masked_across_pieces_and_keeps_its_lines() {
        let (begin, end, body) = (key_edge("BEGIN"), key_edge("END"), made_up("", 64));
        let mut masker = Masker::default();
        assert_eq!(masker.mask(&format!("{begin}\n{body}\n")), format!("{begin}\n{MASK}\n"));
        assert_eq!(
            masker.mask(&format!("web | {body}\nAB==\n{end}\n{body}\n")),
            format!("web | {MASK}\n{MASK}\n{end}\n{body}\n")
        );
    }

    #[test]
    fn a_key_with_no_end_does_not_swallow_the_errors_after_it() {
        let text = format!("{}\nerror: the key is cut short\n", key_edge("BEGIN"));
        assert_eq!(mask(&text), text);
    }

    #[test]
    fn the_value_of_a_secret_variable_is_masked_without_its_name() {
        let value = made_up("", 12);
        let mut masker = Masker::knowing([("DEPLOY_TOKEN", &*value), ("BUILD", "release-2024")]);
        assert_eq!(masker.mask(&format!("{value} release-2024")), "[masked] release-2024");
    }
}
