//! What the map leads with, and the map at a session's start.

use super::{ask_json, columns, project};
use crate::support::{Machine, write};

fn ranked(machine: &Machine) -> Vec<String> {
    columns(&ask_json(machine, "outline")["declarations"], &["qualified", "referrers"])
}

#[test]
fn a_librarys_name_or_a_private_one_does_not_outrank_what_is_imported() {
    let machine = project(&[
        ("map.rs", "pub fn map() {}\npub struct Read;\n"),
        ("store.rs", "fn path() {}\nstruct Item;\n"),
        ("order.rs", "pub struct Order;\npub fn load() {}\n"),
    ]);
    for user in ["a", "b", "c"] {
        let body = "use crate::order::{\n    Order,\n};\nuse std::io::Read;\n\
            fn f(o: Order) -> Item { o.iter().map(g); path(); order::load() }\n";
        write(&machine.project.join(format!("{user}.rs")), body);
    }
    let ranked = ranked(&machine);
    assert_eq!(ranked[..2], ["Order 3", "load 3"]);
    assert!(ranked[3..].iter().all(|entry| entry.ends_with(" 0")), "{ranked:?}");
}

#[test]
fn in_go_a_name_belongs_to_its_package() {
    let machine = project(&[
        ("cart/cart.go", "package cart\nfunc New() {}\n"),
        ("cart/more.go", "package cart\nfunc a() { New() }\n"),
        ("user/user.go", "package user\nfunc New() {}\n"),
        ("main.go", "package main\nfunc main() { cart.New(); errors.New() }\n"),
    ]);
    let ranked = columns(&ask_json(&machine, "outline")["declarations"], &["path", "referrers"]);
    assert_eq!(ranked[0], "cart/cart.go 2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_map_that_runs_out_of_memory_costs_the_hook_nothing_else() {
    use serde_json::json;

    use crate::support::BINARY;

    let steps: String = (0..60_000).map(|n| format!("def step_{n}(): a.b(c[{n}] + d)\n")).collect();
    let machine = project(&[("a.py", &steps), ("b.py", &steps)]);
    let line =
        format!("ulimit -c 0 -v 150000; '{BINARY}' hook session-start --repo-map --savers=advise");
    let mut shell = assert_cmd::Command::new("bash");
    shell.env_clear().envs(machine.vars.iter().cloned()).args(["-c", &line]);
    let start = machine.hook_payload("SessionStart", json!({"source": "startup"}));
    let done = shell.write_stdin(start.to_string()).assert().success();
    assert!(String::from_utf8_lossy(&done.get_output().stdout).contains("run -- CMD"));
}
