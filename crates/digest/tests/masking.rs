//! What masking hides, and what it leaves.

use ctxview_digest::{MASK, Masker, mask};
use proptest::prelude::*;

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// A made-up secret, put together here so that no scanner takes this file for a leak. `<32>` is
/// that many letters and digits, `<h32>` hexadecimal, `<u16>` capitals and `<b40>` base 64.
fn made_up(shape: &str, seed: u64) -> String {
    let mut state = seed;
    let mut pick = |alphabet: &str| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    let mut value = String::new();
    for (index, part) in shape.split(['<', '>']).enumerate() {
        let alphabet = match part.chars().next() {
            _ if index % 2 == 0 => {
                value += part;
                continue;
            }
            Some('h') => "0123456789abcdef".to_owned(),
            Some('u') => ALPHANUMERIC[26..].to_owned(),
            Some('b') => format!("{ALPHANUMERIC}+/"),
            _ => ALPHANUMERIC.to_owned(),
        };
        let length = part.trim_start_matches(char::is_alphabetic).parse().unwrap();
        value.extend((0..length).map(|_| pick(&alphabet)));
    }
    value
}

/// `@@` is where the value stands.
#[track_caller]
fn assert_hidden(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (form, shape) in cases {
        let filled = |value: &str| form.replacen("@@", value, 1);
        let masked = (1..=20).map(|seed| mask(&filled(&made_up(shape, seed))).into_owned());
        wrong.extend(masked.filter(|masked| *masked != filled(MASK)).take(1));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_kept(lines: &[&str]) {
    let changed: Vec<_> = lines.iter().filter(|line| mask(line) != **line).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn issued_tokens_are_hidden_wherever_they_stand() {
    let shapes = [
        "sk-ant-api03-<40>",
        "sk_live_<24>",
        "ghp_<36>",
        "github_pat_<22>_<59>",
        "glpat-<20>",
        "xoxb-1234-5678-<24>",
        "npm_<36>",
        "AKIA<u16>",
        "AIza<35>",
        "eyJ<12>.eyJ<20>.<20>",
        "dop_v1_<h64>",
        "sbp_<h40>",
        "dapi<h32>",
        "gsk_<52>",
        "1234567890:AA<33>",
        "glsoat-<20>",
        "LTAI<20>",
        "HRKU-AA<20>-<37>",
        "sha256~<20>_<22>",
        "sgp_<h16>_<h40>",
        "SK<h32>",
        "pat<14>.<h64>",
        "A3-<u6>-<u11>-<u5>-<u5>-<u5>",
        "<3>8Q~<15>.<9>~<8>",
        "ABSK<b120>==",
        "sntrys_eyJ<b90>=_<b43>",
        // Of no known issuer.
        "<40>",
        "ACME-<36>",
        "acme_live_<40>",
        "zq-<48>",
        "<h32>__<40>",
    ];
    assert_hidden(&shapes.map(|shape| ("é using (@@) now", shape)));
}

#[test]
fn settings_and_structured_files() {
    assert_hidden(&[
        ("PGPASSWORD=@@ psql shop", "<12>"),
        ("export AWS_SECRET_ACCESS_KEY=\"@@\"", "<b40>"),
        ("client_secret = @@", "<h32>"),
        ("STRIPE_KEY_PROD=@@", "<24>"),
        ("MAPS_KEY=@@", "<h32>"),
        ("APP_KEY=@@", "base64:<b43>="),
        ("HEROKU_API_KEY=@@", "<h8>-<h4>-<h4>-<h4>-<h12>"),
        ("SMTP_PW=@@", "<14>"),
        ("HASH_SALT=@@", "<32>"),
        ("pepper: @@", "<h64>"),
        ("spring.datasource.password=@@", "<16>"),
        ("  - ADMIN_PASSWORD=${ADMIN_PASSWORD:-@@}", "<16>"),
        ("ENV NPM_TOKEN @@", "<32>"),
        ("requirepass @@", "<24>"),
        ("machine localhost login me password @@", "<16>"),
        (r#"{"apiKey": "@@", "n": 1}"#, "<24>"),
        (r#"{\"client_secret\":\"@@\"}"#, "<24>"),
        (r#"{"auths": {"localhost": {"auth": "@@"}}}"#, "<b28>"),
        ("- name: API_TOKEN\n  value: @@", "<24>"),
        ("\"name\": \"SMTP_PASSWORD\",\n  \"value\": \"@@\"", "<16>"),
        ("    client-key-data: @@", "<b120>"),
        ("<ApiKey><![CDATA[@@]]></ApiKey>", "<32>"),
        ("subscription_key = \"@@\"", "<h32>"),
        ("psk=\"@@\"", "<14>"),
        ("<password>@@</password>", "<14>"),
        ("<key>APIKey</key><string>@@</string>", "<32>"),
        ("variable \"db_password\" { default = \"@@\" }", "<16>"),
        ("Host=db;Username=app;Password=@@;Pooling=true", "<12>"),
        ("AccountName=shop;AccountKey=@@;EndpointSuffix=local", "<b86>=="),
    ]);
}

#[test]
fn source_code() {
    assert_hidden(&[
        ("private static final String TOKEN = \"@@\";", "<32>"),
        ("apiKey := `@@`", "<32>"),
        ("secret_key: bytes = b'@@'", "<32>"),
        ("var signingKey = []byte(\"@@\")", "<32>"),
        ("os.environ.get(\"API_KEY\", \"@@\")", "<32>"),
        ("const token = process.env.TOKEN || '@@';", "<32>"),
        ("user.setPassword(\"@@\");", "<14>"),
        ("'password' => '@@',", "<14>"),
        ("if token == \"@@\":", "<h40>"),
        ("connect(host=\"db\", passwd=\"@@\")", "<12>"),
        ("api_keys = [\"@@\"]", "<32>"),
        ("char api_key[33] = \"@@\";", "<32>"),
        ("var token string = \"@@\"", "<32>"),
        ("val token = \"\"\"@@\"\"\"", "<32>"),
        ("api_key <- \"@@\"", "<32>"),
        ("get(url, auth=(\"me\", \"@@\"))", "<16>"),
        ("ConvertTo-SecureString \"@@\" -AsPlainText", "<14>"),
        ("ALTER ROLE app WITH PASSWORD '@@';", "<14>"),
    ]);
}

#[test]
fn urls_headers_and_commands() {
    assert_hidden(&[
        ("amqps://app:@@@localhost/shop", "<12>"),
        ("https://@@@localhost/42", "<h32>"),
        ("GET /items?access_token=@@&page=2", "<20>"),
        ("GET /items?token=none&secret=@@", "<20>"),
        ("https://localhost/a.zip?sv=1&sig=@@", "<30>%2B<12>%3D"),
        ("https://hooks.localhost/services/T01/B02/@@", "<24>"),
        ("https://localhost/webhookb2/a@b/IncomingWebhook/@@/c", "<h32>"),
        ("X-Api-Key: @@\r", "<24>"),
        ("> Authorization: Basic @@", "<b26>=="),
        ("-H 'authorization: token @@'", "<h40>"),
        ("Set-Cookie: sid=@@; Path=/; HttpOnly", "<32>"),
        ("login --password @@ --verbose", "<12>"),
        ("curl -s -u admin:@@ localhost", "<12>"),
        ("mysql -u root -p@@ shop", "<12>"),
        ("sshpass -p @@ ssh localhost", "<12>"),
        ("docker login -u me -p '@@'", "<12>"),
        ("redis-cli -h cache -a @@ ping", "<16>"),
        ("app:@@@tcp(localhost:3306)/shop", "<14>"),
        ("sqlcmd -U sa -P @@", "<16>"),
        ("keytool -list -storepass @@", "<16>"),
        ("echo @@ | docker login -u me --password-stdin", "<24>"),
        ("gh secret set DEPLOY_TOKEN --body @@", "<32>"),
    ]);
}

#[test]
fn prose_and_tables() {
    assert_hidden(&[
        ("my token is `@@`, keep it safe", "<32>"),
        ("Use the key @@.", "<32>"),
        ("The password for the staging admin is @@", "<14>"),
        ("I changed the password to @@", "<14>"),
        ("**API key:** @@", "<32>"),
        ("| Client secret | @@ |", "<32>"),
        ("API key — @@", "<32>"),
        ("Root Token:      @@", "<24>"),
    ]);
}

#[test]
fn a_password_that_a_person_chose() {
    for value in
        ["hunter2", "Winter2031!", "p@ssw0rd", "made&up", "MyP@ssw0rd!", "Adm1n@Prod", "grün4ever"]
    {
        for form in ["DB_PASSWORD=@@ now", "  password: @@", "password = \"@@\"", "pg://a:@@@db"] {
            assert_hidden(&[(form, value)]);
        }
    }
    assert_hidden(&[("passphrase: \"@@\"", "blue-kettle-over-moon"), ("PASSWORD=@@", "20481632")]);
}

#[test]
fn names_types_and_calls_are_kept() {
    assert_kept(&[
        "12 |     let token = lexer.next_token();",
        "fn login(password: &str, secret: Option<u8>, api_key: String) {",
        "assert token == expected_value_1",
        "self.password = form.password",
        "connect(user=user, password=db_pw, token=cfg.gh.tok)",
        "check(password=password2)",
        "secret: Uint8Array;",
        "  password: Argon2Hash,",
        "signing_key: Ed25519SigningKey,",
        "token: CSRFToken",
        "auth: OAuth2ClientConfig",
        "password = args[1]",
        "token = tokens[i+1]",
        "secret = os.environ[\"APP_SECRET\"]",
        "password := r.FormValue(\"password\")",
        "password: z.string().min(8),",
        "pwd = ctx->pw_buf2;",
        "const PASSWORD_MIN_LENGTH = 12;",
        "pub const WRONG_PASSWORD: u32 = 0x8009_0033;",
        "const SET_PW: u32 = 2183164128u32;",
        "fields = [\"password\", \"address2\"]",
        "<li key=\"settings-panel-2\" />",
        "autoComplete={isNew ? \"new-password\" : \"current-password\"}",
        "password: \"auth.form.password\",",
        "password: \"^[A-Za-z0-9]{8,}$\"",
        "key: \"ArrowDown\"",
        "type Secret = Base64String",
        "token::TokenKind::OpenDelim(Delimiter::Brace)",
        "sk-learn-compatible-estimator-wrapper",
    ]);
}

#[test]
fn words_numbers_and_placeholders_are_kept() {
    assert_kept(&[
        "error: unexpected token: 'identifier'",
        "src/token.rs:12:5: error",
        "src/auth/password:118:7",
        "test auth::token::expires_after_30s ... ok",
        "--- PASS: TestX509ParseECDSA (0.00s)",
        "PASS: t1000-sha1.sh",
        "hash_password: 120.5ms",
        "input_tokens: 12345678, max_tokens=4096",
        "FATAL: password authentication failed for user \"app\"",
        "The password is base64-encoded, and the token is single-use.",
        "\"password\": \"Mot de passe\",",
        "Authorization: Bearer <your-token>",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        "GITHUB_TOKEN=$GITHUB_TOKEN",
        "DB_PASSWORD=%DB_PASSWORD%",
        "API_KEY=your-api-key-here",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "PASSWORD=********",
        "password: '{{ vault_db_password }}'",
        "postgres://user:password@localhost/app",
        "postgres://app:${PGPASS}@localhost/app",
        "\"generate-password\": \"^1.7.1\",",
        "rpassword = \"0.5.0-rc.1\"",
        "'password' => 'required|string|min:8',",
        "\"forgot_password\": \"Forgot?\"",
        "password: \"#password-field\"",
        "password: \"/reset-password/step2\"",
        "PASSWORD=$S3_LOGIN",
        "https://localhost:3000?mail=a1@localhost",
        "compass: n45e120w3",
        "auth:\n  provider: oauth2",
        "REQUIRE_PASSWORD=always",
        "mysql -u root -p shop",
        "mkdir -p build2024/x86",
        "PASSWORD_FILE=/run/secrets/db1",
        "SSH_AUTH_SOCK=/tmp/ssh-Zq81xKw0Pd/agent.114",
        "task-runner-with-a-very-long-name at http://localhost:8080/a@b",
    ]);
}

#[test]
fn hashes_ids_and_public_keys_are_kept() {
    assert_kept(&[&made_up("shop/cart.py,sha256=qd4_<39>,1828", 1)]);
    assert_kept(&[&format!("ALPHABET = \"{ALPHANUMERIC}\"")]);
    let lines = [
        "commit <h40>",
        "  feature/auth <h12> Add the form",
        "\"integrity\": \"sha512-<b86>==\",",
        "example/auth v1.2.0 h1:<b43>=",
        "cache_key: <h64>",
        "Idempotency-Key: <h8>-<h4>-<h4>-<h4>-<h12>",
        "public_key = \"<b43>=\"",
        "ssh-ed25519 AAAAC3<62> me@localhost",
        "256 SHA256:<43> me@localhost",
        "-----BEGIN CERTIFICATE-----\n<64>\n<64>\n<42>==\n",
        "https://localhost/document/d/<44>/edit",
        "token_id=<24>",
        "request req_<24> failed",
        "assets/auth-<8>.js  12 kB",
    ];
    for seed in 1..=20 {
        let lines = lines.map(|line| made_up(line, seed));
        assert_kept(&lines.each_ref().map(String::as_str));
    }
}

fn key_edge(edge: &str) -> String {
    format!("-----{edge} RSA {} KEY-----", "PRIVATE")
}

#[test]
fn a_private_key_is_masked_across_pieces_and_keeps_its_lines() {
    let (begin, end, body) = (key_edge("BEGIN"), key_edge("END"), made_up("<b64>", 1));
    let mut masker = Masker::default();
    assert_eq!(masker.mask(&format!("{begin}\n{body}\n")), format!("{begin}\n{MASK}\n"));
    assert_eq!(
        masker.mask(&format!("web | {body}\nAB==\n{end}\n{body}\n")),
        format!("web | {MASK}\n{MASK}\n{end}\n{body}\n")
    );
}

#[test]
fn a_key_with_no_end_does_not_swallow_the_errors_after_it() {
    assert_kept(&[&format!(
        "{}\nerror: the key is cut short\nFAILED\nparsePemCertificateChain()\n",
        key_edge("BEGIN")
    )]);
}

#[test]
fn a_value_is_hidden_if_its_name_came_in_the_piece_before() {
    let mut masker = Masker::default();
    masker.mask("- name: API_TOKEN\n");
    assert_eq!(masker.mask(&made_up("  value: <24>\n", 1)), "  value: [masked]\n");
}

#[test]
fn a_value_that_is_wrapped_onto_the_next_line_is_hidden_in_one_piece_or_two() {
    for (first, second) in [
        ("const apiKey =\n", "  \"@@\";"),
        ("API_TOKEN = (\r\n", "    '@@'"),
        ("token: >-\n", "  @@"),
        ("Here is my API key:\n\n", "@@"),
    ] {
        assert_hidden(&[(&format!("{first}{second}"), "<32>")]);
        let mut masker = Masker::default();
        masker.mask(first);
        let value = made_up("<32>", 1);
        assert_eq!(masker.mask(&second.replace("@@", &value)), second.replace("@@", MASK));
    }
}

#[test]
fn the_current_folder_is_no_password() {
    for folder in ["/c/Users/a1/shop", "/Volumes/Data2/shop", "/go/src/shop2", "/my-app/v2"] {
        let line = format!("{folder}/main.go:3: error");
        assert_eq!(Masker::knowing([("PWD", folder)]).mask(&line), line);
    }
}

#[test]
fn the_value_of_a_secret_variable_is_masked_without_its_name() {
    let value = made_up("<12>", 1);
    let others = [("BUILD", "release-2024"), ("OLDPWD", "/home/a1"), ("DB_PASSWORD", "postgres")];
    let mut masker = Masker::knowing(others.into_iter().chain([("DEPLOY_TOKEN", &*value)]));
    let rest = "release-2024 /home/a1 postgres";
    assert_eq!(masker.mask(&format!("{value} {rest}")), format!("[masked] {rest}"));
}

/// Any text, with many of the pieces that the rules look for.
fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "token", "PASSWORD", "api_key", "=", ": ", " is ", "\"", "'", "\\", "\n", "\r\n", " ",
        "://", "@", "curl -u ", "value: ", "sk-", "eyJ", "é", "日本", "/", "<", ">", "hunter2",
    ];
    let piece = prop_oneof![
        6 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned),
        1 => prop::sample::select(vec!["BEGIN", "END"]).prop_map(key_edge),
        1 => "[A-Za-z0-9]{1,70}",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(512))]

    #[test]
    fn masking_keeps_every_line_and_changes_nothing_but_the_secrets(text in text()) {
        let masked = mask(&text);
        prop_assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
        let mut rest = &*text;
        for kept in masked.split(MASK) {
            let at = rest.find(kept);
            prop_assert!(at.is_some(), "{masked:?}");
            rest = &rest[at.unwrap() + kept.len()..];
        }
    }

    #[test]
    fn an_unlisted_token_is_hidden_after_words_of_any_length(words in "([a-z_-]{0,70}[ é.\n]){0,5}", end in "( x)?") {
        let token = format!("acme_{}", made_up("<32>", 1));
        prop_assert_eq!(mask(&format!("{words} {token}{end}")).into_owned(), format!("{words} {MASK}{end}"));
    }

    #[test]
    fn a_token_and_a_variables_value_are_hidden_in_any_text(before in text(), after in text(), seed: u64) {
        let (token, value) = (made_up("ghp_4<35>", seed), made_up("<h32>", 1));
        let text = format!("{before} {token} {after}{value}{before}");
        let masked = Masker::knowing([("API_TOKEN", &*value)]).mask(&text);
        prop_assert!(!masked.contains(&token[20..]) && !masked.contains(&value), "{masked:?}");
    }
}
