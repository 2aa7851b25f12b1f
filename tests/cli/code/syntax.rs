//! The corners of each language, and texts that no one typed.

use super::{ask, ask_json, columns, project};

/// The kind and qualified name of everything that a text declares.
fn declared(path: &str, source: &str) -> Vec<String> {
    let answer =
        ask_json(&project(&[(path, source)]), &format!("outline {path} --fields --budget 0"));
    columns(&answer["declarations"], &["kind", "qualified"])
}

fn used_on(path: &str, source: &str, name: &str) -> Vec<String> {
    columns(
        &ask_json(&project(&[(path, source)]), &format!("usages {name}"))["usages"],
        &["line", "role"],
    )
}

#[test]
fn rust_items_inside_macros_are_declarations() {
    let source = "
gated! { pub fn one() {} }
gated!(impl<> A { fn r#two() {} });
cfg_if! { if #[cfg(unix)] { struct Three; } else { enum Four { Five } } }
fn six() { tokens! { fn not_an_item() {} } }";
    let expected = [
        "function one",
        "impl A",
        "method A.two",
        "struct Three",
        "enum Four",
        "variant Four.Five",
        "function six",
    ];
    assert_eq!(declared("a.rs", source), expected);
}

#[test]
fn a_rust_format_string_uses_the_names_in_its_braces() {
    let source = r#"fn f() {
    println!("{MAX:>4}");
    println!("MAX {{MAX}}");
    let template = "{MAX}";
}"#;
    assert_eq!(used_on("a.rs", source, "MAX"), ["2 mention"]);
}

#[test]
fn a_derive_is_an_implementation_and_a_negative_impl_is_none() {
    let machine =
        project(&[("a.rs", "#[derive(Debug, std::marker::Send)]\nstruct A;\nimpl !Send for B {}")]);
    assert_eq!(
        columns(&ask_json(&machine, "hierarchy Send")["types"][0]["subtypes"], &["name"]),
        ["A"]
    );
}

#[test]
fn python_variables_count_outside_functions_only() {
    let chain = "v = ".repeat(300);
    let source = format!(
        "MAX = a = 1\nb, (c, *d) = e\nclass K:\n    f: int\n    def g(self):\n        {chain}1\n"
    );
    let expected = [
        "constant MAX",
        "variable a",
        "variable b",
        "variable c",
        "variable d",
        "class K",
        "field K.f",
        "method K.g",
    ];
    assert_eq!(declared("a.py", &source), expected);
}

#[test]
fn javascript_functions_are_found_however_they_get_their_name() {
    let source = "
const fs = require('fs'), LIMIT = 3;
const api = { get() {}, put: async () => {}, size: 1 };
app.use = function use() { const local = 1; };
module.exports = function main() {};
export default class { #hidden = () => {}; count = 0 }
later(function tick() {});";
    let expected = [
        "constant LIMIT",
        "constant api",
        "method api.get",
        "function api.put",
        "method app.use",
        "function main",
        "class default",
        "method default.#hidden",
        "field default.count",
        "function tick",
    ];
    assert_eq!(declared("a.js", source), expected);
    assert_eq!(used_on("a.js", source, "fs"), ["2 import"]);
}

#[test]
fn typescript_has_namespaces_enums_and_aliases() {
    let source = "
declare module 'pkg' { function f(a: { no: 1 }): void }
namespace N { export const c = 1; enum E { A, B = 2 } }
type T = { x: number } & { m(): void };";
    let expected = [
        "module pkg",
        "function pkg.f",
        "module N",
        "constant N.c",
        "enum N.E",
        "variant N.E.A",
        "variant N.E.B",
        "type T",
        "field T.x",
        "method T.m",
    ];
    assert_eq!(declared("a.ts", source), expected);
}

#[test]
fn a_component_in_jsx_is_a_call_and_a_tag_is_not() {
    let source = "const a = <Card>\n<card/>\n</Card>;\ncard();";
    assert_eq!(used_on("a.tsx", source, "Card"), ["1 call"]);
    assert_eq!(used_on("a.tsx", source, "card"), ["4 call"]);
}

#[test]
fn go_groups_declare_each_name() {
    let source = "package p
const (
	A = iota
	B
)
var c, d int
type E[T any] struct { f, g T; Embedded }
func (e *E[T]) H() { var local int }
";
    let expected = [
        "constant A",
        "constant B",
        "variable c",
        "variable d",
        "struct E",
        "field E.f",
        "field E.g",
        "method E.H",
    ];
    assert_eq!(declared("a.go", source), expected);
}

#[test]
fn a_go_type_satisfies_an_interface_by_all_its_methods() {
    let machine = project(&[
        (
            "io/io.go",
            "package io\ntype Reader interface { Read(p []byte) }\ntype ReadCloser interface { Reader; Close() }\n",
        ),
        (
            "fs/file.go",
            "package fs\ntype File struct{}\nfunc (File) Read(p []byte) {}\ntype Log struct { File }\n",
        ),
        ("fs/close.go", "package fs\nfunc (f *File) Close() {}\n"),
        (
            "net/file.go",
            "package net\ntype Half struct{}\nfunc (Half) Close() {}\nfunc (Half) Read(a, b int) {}\n",
        ),
    ]);
    let relatives = |name: &str, side: &str| {
        columns(&ask_json(&machine, &format!("hierarchy {name}"))["types"][0][side], &["name"])
    };
    assert_eq!(relatives("ReadCloser", "subtypes"), ["File", "Log"]);
    assert_eq!(relatives("File", "supertypes"), ["ReadCloser", "Reader"]);
    assert_eq!(relatives("Half", "supertypes"), [""; 0]);
}

#[test]
fn java_has_records_enums_and_constants() {
    let source = "record P(int x) { P {} } enum E { A; static final int B = 1, C = 2; int d; }";
    let expected = [
        "class P",
        "field P.x",
        "constructor P.P",
        "enum E",
        "variant E.A",
        "constant E.B",
        "constant E.C",
        "field E.d",
    ];
    assert_eq!(declared("A.java", source), expected);
}

#[test]
fn c_is_read_through_its_macros_and_conditionals() {
    let source = r#"#define GLOB "tags/*"
EXTERN const char FAR * EXPORT one(void) PRINTF(1, 2);
typedef int (WINAPI *two)(void);
int three(int a) {
#ifdef WIDE
    if (a > 2) {
#else
    if (a > 1) {
#endif
        return 1;
    }
}
int (*four)(void), five;
/* the end */"#;
    let expected = [
        "macro GLOB",
        "function one",
        "type two",
        "function three",
        "variable four",
        "variable five",
    ];
    assert_eq!(declared("a.c", source), expected);
    assert_eq!(used_on("a.c", source, "WIDE"), ["5 mention"]);
    assert!(
        ask(&project(&[("a.c", source)]), "outline a.c")
            .contains("2 EXTERN const char FAR * EXPORT one(void)")
    );
}

#[test]
fn cpp_members_keep_their_odd_names() {
    let source = "BEGIN_NAMESPACE
namespace n {
class DB {
  Q_OBJECT
 public:
  DB() : count(0) {}
  ~DB();
  bool operator==(const DB&) const LOCKS(mu);
  operator bool() const { return true; }
  int count GUARDED_BY(mu);
};
}
TEST(Suite, Opens) {}";
    let expected = [
        "module n",
        "class n.DB",
        "constructor n.DB.DB",
        "constructor n.DB.~DB",
        "method n.DB.operator==",
        "method n.DB.operator bool",
        "field n.DB.count",
        "function Opens",
    ];
    assert_eq!(declared("a.h", source), expected);
    assert!(ask(&project(&[("a.h", source)]), "symbol DB::operator==").starts_with("a.h:8 "));
}

#[test]
fn a_missing_brace_does_not_swallow_the_rest_of_a_file() {
    let source =
        "impl A {\n    fn one() {\n        if x {\n    }\n\n    fn two() {}\n}\n\nfn three() {}\n";
    assert_eq!(
        declared("a.rs", source),
        ["impl A", "method A.one", "method A.two", "function three"]
    );
}

#[test]
fn a_trailing_comment_is_not_the_next_declaration_s() {
    let machine = project(&[("a.py", "A = 1  # about A\nB = 2\n\n# a heading\n\nC = 3\n")]);
    assert_eq!(ask(&machine, "symbol A"), "a.py:1 A\nA = 1  # about A\n");
    assert_eq!(ask(&machine, "symbol B"), "a.py:2 B\nB = 2\n");
    assert_eq!(ask(&machine, "symbol C"), "a.py:6 C\nC = 3\n");
}

#[test]
fn deep_nesting_overflows_no_stack() {
    const DEPTH: usize = 20_000;
    let nested = |open: &str, inside: &str, close: &str| {
        [open.repeat(DEPTH), inside.into(), close.repeat(DEPTH)].concat()
    };
    let machine = project(&[
        ("a.js", &format!("function f() {{ {} }}", nested("[\n", "needle()", "]"))),
        ("b.rs", &nested("mod m {\n", "fn g() { needle() }", "}")),
        ("c.rs", &nested("m! {\n", "needle()", "}")),
        ("d.py", &format!("x = needle(){}", " \\\n.y".repeat(DEPTH))),
    ]);
    assert_eq!(
        columns(&ask_json(&machine, "calls needle")["callers"], &["path"]),
        ["a.js", "b.rs", "c.rs", "d.py"]
    );
}
