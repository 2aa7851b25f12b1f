//! Whatever happens before it, `uninstall` leaves the settings as they would be had setup never run.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;

const OPTIONS: &str = "/pluginConfigs/ctxview@ctxview/options";

/// In a command, `BINARY` stands for the binary's path now, and `N` for the number of the step.
const LINES: [&str; 8] = [
    "date +N",
    r#"echo "it's N" | tr a-z A-Z"#,
    "~/bin/ctxview-wrapper.sh statusline N",
    "/opt/bin/ctxview-wrapper.sh statusline",
    "/opt/bin/ctxview statusline --nudge-from Nk",
    "ctxview statusline --wrap 'echo N'",
    "BINARY statusline --nudge-from Nk",
    "date +N; BINARY statusline",
];

#[derive(Debug, Clone)]
enum Step {
    Setup(&'static str),
    Config(&'static str, Option<&'static str>),
    Uninstall,
    Move(&'static str),
    User(Edit),
}

#[derive(Debug, Clone)]
enum Edit {
    Line(&'static str, Option<u64>),
    NoLine,
    AddFlag,
    Hook(&'static str, &'static str),
    /// A JSON pointer and its value.
    Key(&'static str, Value),
    Reformat,
}

fn edit() -> impl Strategy<Value = Edit> {
    let keys = vec![
        ("/theme", json!("light")),
        ("/env/A", json!("é \"q\"")),
        ("/enabledPlugins/other@place", json!(true)),
        ("/enabledPlugins/ctxview@ctxview", json!(false)),
        ("/extraKnownMarketplaces/ctxview/source", json!({"source": "github", "repo": "a/b"})),
        ("/pluginConfigs/ctxview@ctxview/options/awareness", json!(true)),
    ];
    let commands = vec!["true", "BINARY hook prompt-submit", "ctxview hook post-tool-use"];
    prop_oneof![
        4 => (select(&LINES[..]), select(vec![None, Some(30)])).prop_map(|(it, timer)| Edit::Line(it, timer)),
        1 => select(vec![Edit::NoLine, Edit::Line("date +N", Some(2))]),
        2 => select(vec![Edit::AddFlag, Edit::Reformat]),
        2 => (select(vec!["UserPromptSubmit", "PostToolUse"]), select(commands)).prop_map(|(on, it)| Edit::Hook(on, it)),
        3 => select(keys).prop_map(|(pointer, value)| Edit::Key(pointer, value)),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    let options = vec![
        Step::Config("nudge", Some("on")),
        Step::Config("awareness", Some("off")),
        Step::Config("savers", Some("shorten")),
        Step::Config("savers", None),
    ];
    prop_oneof![
        4 => select(vec!["--plugin", "--no-plugin", "--statusline-only"]).prop_map(Step::Setup),
        2 => select(options),
        1 => Just(Step::Uninstall),
        2 => select(vec!["ctxview", "it's here/ctxview", "ctxview-x86_64"]).prop_map(Step::Move),
        4 => edit().prop_map(Step::User),
    ]
}

fn at<'a>(all: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(all, |value, key| &mut value[key])
}

/// Without the lists and objects that hold nothing.
fn pruned(value: &Value) -> Value {
    let is_something = |it: &Value| ![json!(null), json!({}), json!([])].contains(it);
    match value {
        Value::Array(items) => items.iter().map(pruned).filter(is_something).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, it)| (key, pruned(it)))
            .filter(|it| is_something(&it.1))
            .collect(),
        other => other.clone(),
    }
}

struct World {
    machine: Machine,
    binary: Elsewhere,
    /// The settings that the user's own steps alone would have made.
    theirs: Value,
    /// Each text that a command has replaced.
    replaced: Vec<Vec<u8>>,
}

impl World {
    fn new(is_from_release: bool) -> Self {
        let machine =
            if is_from_release { crate::released::upgraded() } else { with_settings("{}") };
        let mut theirs = json!({});
        if is_from_release {
            theirs =
                json!({"statusLine": {"type": "command", "command": "date"}, "theme": "light"});
            *at(&mut theirs, OPTIONS) = json!({"nudge": true, "nudgeFrom": 80_000});
        }
        Self { machine, binary: Elsewhere::at("ctxview"), theirs, replaced: Vec::new() }
    }

    fn settings(&self) -> Value {
        serde_json::from_str(text(&self.machine).trim_start_matches('\u{feff}')).unwrap()
    }

    fn run(&mut self, args: &[&str]) {
        let before = text(&self.machine);
        self.binary.run(&self.machine, args);
        self.replaced.extend((before != text(&self.machine)).then(|| before.into_bytes()));
    }

    fn take(&mut self, step: Step, number: usize) {
        match step {
            Step::Setup(route) => {
                self.run(&["setup", route]);
                let line = self.settings()["statusLine"]["command"].to_string();
                let folder = self.binary.folder.path().file_name().unwrap().to_str().unwrap();
                assert!(line.contains(folder) || line.starts_with("\"date +"), "{line}");
            }
            Step::Config(key, typed) => {
                let args =
                    typed.map_or(vec!["config", "unset", key], |it| vec!["config", "set", key, it]);
                self.run(&args);
                let value = match typed {
                    Some(switch @ ("on" | "off")) => json!(switch == "on"),
                    other => json!(other),
                };
                at(&mut self.theirs, OPTIONS)[key] = value;
            }
            Step::Uninstall => {
                self.run(&["uninstall"]);
                assert_eq!(pruned(&self.settings()), pruned(&self.theirs));
                assert!(!self.machine.home.join(".claude/ctxview").exists());
            }
            Step::Move(name) => self.binary = Elsewhere::at(name),
            Step::User(edit) => self.edit(edit, number),
        }
    }

    fn edit(&mut self, edit: Edit, number: usize) {
        let binary = shlex::try_quote(self.binary.path.to_str().unwrap()).unwrap();
        let spelled = |command: &str| {
            let pieces = command.split("BINARY").map(|it| it.replace('N', &number.to_string()));
            Vec::from_iter(pieces).join(&binary)
        };
        let mut all = self.settings();
        let present = all["statusLine"]["command"].as_str().map(str::to_owned);
        // To point the marketplace elsewhere is to go on with the plugin.
        let enabled = all["enabledPlugins"]["ctxview@ctxview"].clone();
        if matches!(edit, Edit::Key(it, _) if it.ends_with("/source"))
            && all["extraKnownMarketplaces"]["ctxview"]["source"]["source"] == "directory"
        {
            self.theirs["enabledPlugins"]["ctxview@ctxview"] = enabled;
        }
        for settings in [&mut all, &mut self.theirs] {
            match &edit {
                Edit::Line(command, timer) => {
                    let line = json!({"type": "command", "command": spelled(command), "refreshInterval": timer});
                    settings["statusLine"] = pruned(&line);
                }
                Edit::NoLine => settings["statusLine"] = Value::Null,
                Edit::AddFlag => {
                    if let Some(line) = &present {
                        settings["statusLine"]["type"] = json!("command");
                        settings["statusLine"]["command"] = json!(format!("{line} --glyphs ascii"));
                    }
                }
                Edit::Hook(event, command) => {
                    let mut groups =
                        settings["hooks"][event].as_array().cloned().unwrap_or_default();
                    groups
                        .push(json!({"hooks": [{"type": "command", "command": spelled(command)}]}));
                    settings["hooks"][event] = groups.into();
                }
                Edit::Key(pointer, value) => *at(settings, pointer) = value.clone(),
                Edit::Reformat => {}
            }
        }
        let text = match edit {
            Edit::Reformat => format!("\u{feff}{:#}", pruned(&all)).replace('\n', "\r\n"),
            _ => pruned(&all).to_string(),
        };
        write(&self.machine.user_settings(), text);
    }
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(64))]

    #[test]
    fn all_that_the_user_wrote_is_left_and_all_that_was_replaced_is_kept(
        is_from_release in prop::bool::weighted(0.25),
        earlier in prop::collection::vec(edit(), 0..4),
        steps in prop::collection::vec(step(), 2..12),
    ) {
        let mut world = World::new(is_from_release);
        let steps = earlier.into_iter().map(Step::User).chain(steps).chain([Step::Uninstall]);
        steps.zip(1..).for_each(|(step, number)| world.take(step, number));
        let kept = backups(&world.machine);
        prop_assert!(world.replaced.iter().all(|text| kept.contains(text)));
    }
}
