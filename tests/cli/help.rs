//! Help, completions and the manual page.

use crate::support::*;

fn commands(machine: &Machine) -> Vec<String> {
    let help = machine.run(&["--help"], "");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect()
}

#[test]
fn every_command_is_in_the_help_the_completions_the_manual_page_and_the_docs() {
    let machine = Machine::new();
    let commands = commands(&machine);
    assert!(
        ["statusline", "hook", "setup", "stats"]
            .iter()
            .all(|name| commands.contains(&name.to_string())),
        "{commands:?}"
    );
    let (fish, manual) = (machine.run(&["completions", "fish"], ""), machine.run(&["manual"], ""));
    for name in commands {
        assert!(fish.contains(&format!("-a \"{name}\"")), "{name}");
        assert!(manual.contains(&format!(".SH \"CTXVIEW {}\"", name.to_uppercase())), "{name}");
        assert!(include_str!("../../docs/commands.md").contains(&format!("`{name}")), "{name}");
    }
}

#[test]
fn every_command_has_an_example() {
    let machine = Machine::new();
    for name in &commands(&machine) {
        let help = machine.run(&[name, "--help"], "");
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, examples)| examples.contains(&format!("ctxview {name}"))),
            "{help}"
        );
    }
}
