//! Text in the user's theme, in as many colours as the terminal has.

use std::fmt::Write;

use ctxview_meter::text::{Line, Tone};

use crate::host::theme::{Colour, Theme};
use crate::platform::Env;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Depth {
    None,
    Basic,
    Indexed,
    True,
}

/// A colour as a terminal is sent it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Basic(&'static str),
    Indexed(u8),
    Rgb([u8; 3]),
}

#[derive(Debug, Clone, Copy)]
pub struct Painter {
    theme: Theme,
    depth: Depth,
}

impl Painter {
    pub fn new(env: &Env, theme: Option<&str>) -> Self {
        let term = env.var("TERM").unwrap_or_default();
        let depth = match env.var("COLORTERM") {
            _ if env.var_os("NO_COLOR").is_some() || term == "dumb" => Depth::None,
            Some("truecolor" | "24bit") => Depth::True,
            _ if env.var("WT_SESSION").is_some()
                || ["direct", "kitty", "ghostty"].iter().any(|name| term.ends_with(name)) =>
            {
                Depth::True
            }
            _ if term.contains("256") => Depth::Indexed,
            _ => Depth::Basic,
        };
        Self { theme: Theme::of(theme, env), depth }
    }

    /// For a report, which has colour only on a terminal.
    pub fn only_if(self, is_terminal: bool) -> Self {
        if is_terminal { self } else { Self { depth: Depth::None, ..self } }
    }

    /// A tone, brought down to what the terminal and the theme allow.
    pub fn ink(&self, tone: Tone) -> Option<Ink> {
        let colour = match tone {
            Tone::Plain => return None,
            Tone::Strong => Colour { rgb: None, basic: "1" },
            Tone::Dim => self.theme.dim,
            Tone::Permission => self.theme.permission,
            Tone::Warning => self.theme.warning,
            Tone::Error => self.theme.error,
            Tone::Claude => self.theme.claude,
            Tone::PlanMode => self.theme.plan_mode,
        };
        match (self.depth, colour.rgb) {
            (Depth::None, _) => None,
            (Depth::True, Some(rgb)) => Some(Ink::Rgb(rgb)),
            (Depth::Indexed, Some(rgb)) => Some(Ink::Indexed(nearest_indexed(rgb))),
            _ => Some(Ink::Basic(colour.basic)),
        }
    }

    pub fn in_tone(&self, text: &str, tone: Tone) -> String {
        let mut painted = String::with_capacity(text.len() + 24);
        let _ = match self.ink(tone).filter(|_| !text.is_empty()) {
            None => painted.write_str(text),
            Some(Ink::Basic(code)) => write!(painted, "\x1b[{code}m{text}\x1b[0m"),
            Some(Ink::Indexed(index)) => write!(painted, "\x1b[38;5;{index}m{text}\x1b[0m"),
            Some(Ink::Rgb([red, green, blue])) => {
                write!(painted, "\x1b[38;2;{red};{green};{blue}m{text}\x1b[0m")
            }
        };
        painted
    }

    pub fn paint(&self, line: &Line) -> String {
        line.spans().iter().map(|span| self.in_tone(&span.text, span.tone)).collect()
    }
}

/// In the 6×6×6 cube, or on the ramp of greys.
fn nearest_indexed([red, green, blue]: [u8; 3]) -> u8 {
    if red == green && green == blue && (8..=238).contains(&red) {
        return 232 + (red - 3) / 10;
    }
    // The cube's levels are 0, 95, 135, 175, 215 and 255.
    let step = |level: u8| if level < 48 { 0 } else { (level.saturating_sub(35) / 40).max(1) };
    16 + 36 * step(red) + 6 * step(green) + step(blue)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(vars: &[(&str, &str)], theme: &str) -> String {
        Painter::new(&Env::of(vars), Some(theme)).in_tone("x", Tone::Warning)
    }

    #[test]
    fn colours_fall_back_with_the_terminal() {
        assert_eq!(warning(&[("COLORTERM", "truecolor")], "light"), "\x1b[38;2;128;76;0mx\x1b[0m");
        assert_eq!(warning(&[("TERM", "xterm-256color")], "dark"), "\x1b[38;5;214mx\x1b[0m");
        assert_eq!(warning(&[("TERM", "xterm")], "dark"), "\x1b[93mx\x1b[0m");
        assert_eq!(warning(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")], "dark"), "x");
    }

    #[test]
    fn an_ansi_theme_keeps_to_the_terminals_palette() {
        assert_eq!(warning(&[("COLORTERM", "truecolor")], "light-ansi"), "\x1b[33mx\x1b[0m");
    }

    #[test]
    fn greys_use_the_ramp() {
        assert_eq!([[168; 3], [95; 3], [255; 3]].map(nearest_indexed), [248, 241, 231]);
    }
}
