//! What is known of each model. A new model is a new row of [`MODELS`].

use ctxview_core::{Price, Tokenizer, Tokens};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Model {
    /// As [`canonical`] gives it.
    pub id: &'static str,
    /// The alias that stands for this model now.
    pub alias: Option<&'static str>,
    pub window: Tokens,
    /// The compaction window when nothing sets one. Without one, the client is reactive.
    pub compacts_at: Option<Tokens>,
    pub tokenizer: Tokenizer,
    pub price: Price,
}

/// What a session starts on when nothing chooses a model.
pub const DEFAULT: &str = "opus";

pub const STANDARD_WINDOW: Tokens = Tokens(200_000);
pub const LARGE_WINDOW: Tokens = Tokens(1_000_000);
/// Of a model with the large window.
pub const USUAL_COMPACTION_WINDOW: Tokens = Tokens(400_000);

/// Rates are input, output and cache read. Cache writes are 1.25 and 2 times the input.
#[rustfmt::skip]
pub const MODELS: &[Model] = &[
    large("claude-fable-5-2",     [8.0, 40.0, 0.20]).fast(2.0).alias("fable"),
    large("claude-fable-5-1",     [10.0, 50.0, 0.25]),
    large("claude-fable-5",       [10.0, 50.0, 1.0]),
    large("claude-opus-5-6",      [4.0, 20.0, 0.20]).fast(2.0).alias("opus"),
    large("claude-opus-5-5",      [4.0, 20.0, 0.20]).fast(2.0),
    large("claude-opus-5",        [5.0, 25.0, 0.50]).fast(2.0),
    large("claude-opus-4-8",      [5.0, 25.0, 0.50]).fast(2.0),
    large("claude-opus-4-7",      [5.0, 25.0, 0.50]).fast(6.0),
    standard("claude-opus-4-6",   [5.0, 25.0, 0.50]).fast(6.0),
    reactive("claude-opus-4-5",   [5.0, 25.0, 0.50]),
    reactive("claude-opus-4-1",   [15.0, 75.0, 1.50]),
    reactive("claude-opus-4",     [15.0, 75.0, 1.50]),
    large("claude-sonnet-5-6",    [2.0, 10.0, 0.10]).alias("sonnet"),
    large("claude-sonnet-5-5",    [2.0, 10.0, 0.10]),
    large("claude-sonnet-5",      [2.0, 10.0, 0.20]),
    standard("claude-sonnet-4-6", [3.0, 15.0, 0.30]),
    reactive("claude-sonnet-4-5", [3.0, 15.0, 0.30]),
    reactive("claude-sonnet-4",   [3.0, 15.0, 0.30]),
    reactive("claude-3-7-sonnet", [3.0, 15.0, 0.30]),
    large("claude-haiku-5-5",     [0.10, 0.50, 0.01]).tier(100_000, 5.0).alias("haiku"),
    reactive("claude-haiku-4-5",  [1.0, 5.0, 0.10]),
];

const fn reactive(id: &'static str, rates: [f64; 3]) -> Model {
    let price = Price::from_rates(rates);
    Model {
        id,
        alias: None,
        window: STANDARD_WINDOW,
        compacts_at: None,
        tokenizer: Tokenizer::Classic,
        price,
    }
}

const fn standard(id: &'static str, rates: [f64; 3]) -> Model {
    Model { compacts_at: Some(STANDARD_WINDOW), ..reactive(id, rates) }
}

const fn large(id: &'static str, rates: [f64; 3]) -> Model {
    Model {
        window: LARGE_WINDOW,
        compacts_at: Some(USUAL_COMPACTION_WINDOW),
        tokenizer: Tokenizer::Current,
        ..reactive(id, rates)
    }
}

impl Model {
    const fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    const fn fast(mut self, factor: f64) -> Self {
        self.price.fast = factor;
        self
    }

    const fn tier(mut self, above: u64, factor: f64) -> Self {
        self.price.tier = Some((Tokens(above), factor));
        self
    }
}

/// The row of a model, by any spelling of its id or by its alias.
pub fn find(id: &str) -> Option<&'static Model> {
    let id = canonical(id);
    MODELS.iter().find(|model| model.id == id || model.alias == Some(&id))
}

/// The one name of a model, whichever way a provider or the user spells it.
pub fn name(id: &str) -> String {
    find(id).map_or_else(|| canonical(id), |model| model.id.to_owned())
}

/// Whether two ids, or an id and an alias, name one model.
pub fn is_same(one: &str, other: &str) -> bool {
    one == other || name(one) == name(other)
}

/// The id behind a name such as `Opus 4.6 (1M context)` or `Default (Opus 5.6)`, if it is in the table.
pub fn of_display_name(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split([' ', '(', ')']).filter(|word| !word.is_empty()).collect();
    let spelled_out =
        words.windows(2).map(|pair| format!("claude-{}-{}", pair[0], pair[1].replace('.', "-")));
    let model =
        spelled_out.chain(words.first().map(|word| word.to_string())).find_map(|id| find(&id))?;
    Some(format!("{}{}", model.id, if name.contains("1m") { "[1m]" } else { "" }))
}

/// `Opus 5.6`, or the id of a model that is not in the table.
pub fn display_name(id: &str) -> String {
    let Some(model) = find(id) else { return id.to_owned() };
    let is_number = |part: &&str| part.starts_with(|c: char| c.is_ascii_digit());
    let (numbers, family): (Vec<_>, Vec<_>) = model.id.split('-').skip(1).partition(is_number);
    let (initial, rest) = family[0].split_at(1);
    format!("{}{rest} {}", initial.to_ascii_uppercase(), numbers.join("."))
}

pub fn tokenizer(id: &str) -> Tokenizer {
    find(id).map(|model| model.tokenizer).unwrap_or_default()
}

/// Whether an id asks for the large window.
pub fn has_large_suffix(id: &str) -> bool {
    id.trim_end().to_ascii_lowercase().ends_with("[1m]")
}

/// An id as the client compares it: in lower case, without `[1m]`, a date or a provider's additions.
pub fn canonical(id: &str) -> String {
    let id = id.trim().to_ascii_lowercase();
    let id = id.strip_suffix("[1m]").unwrap_or(&id);
    let Some(start) = id.rfind("claude-") else {
        return id.to_owned();
    };
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let ends_the_name = |part: &str| {
        part.len() == 8 && digits(part)
            || part.strip_prefix('v').is_some_and(digits)
            || ["latest", "0"].contains(&part)
    };
    let name = id[start..].split(['@', ':']).next().unwrap_or_default();
    name.split('-').take_while(|part| !ends_the_name(part)).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_providers_spelling_finds_the_same_row() {
        for id in [
            "claude-sonnet-4-5",
            "Claude-Sonnet-4-5[1M]",
            "claude-sonnet-4-5-20250929",
            "claude-sonnet-4-5@20250929",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "anthropic/claude-sonnet-4-5",
        ] {
            assert_eq!(find(id).map(|model| model.id), Some("claude-sonnet-4-5"), "{id}");
        }
    }

    #[test]
    fn a_display_name_gives_its_id() {
        assert_eq!(of_display_name("Opus 4.6 (1M context)").unwrap(), "claude-opus-4-6[1m]");
        assert_eq!(of_display_name("Default (Sonnet 5)").unwrap(), "claude-sonnet-5");
        assert_eq!(of_display_name("Local 7"), None);
    }

    #[test]
    fn a_newer_model_is_not_taken_for_an_older_one() {
        assert_eq!(find("claude-opus-5-9"), None);
        assert_eq!(find("claude-opus-4-20250514").unwrap().id, "claude-opus-4");
    }
}
