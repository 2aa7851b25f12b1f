//! Puts a fixed list of questions to three code bases, checks each answer, and weighs the answers
//! against the grep output and the files that would give the same, each file read once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::{Bench, corpus, field, list, output};

#[derive(Deserialize)]
struct CodeBase {
    package: String,
    folder: String,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    /// The arguments of `ctxview code`.
    ask: String,
    /// The patterns for `grep -rnE` that find the answer, or the files to read for it.
    grep: Vec<String>,
    /// The files that must then be read, because the grep output does not have the answer.
    read: Vec<String>,
    /// The whole of the right answer, in the form of [`facts`].
    expect: BTreeSet<String>,
}

#[derive(Default)]
struct Bytes {
    questions: usize,
    right: usize,
    answers: u64,
    grep: u64,
    /// A file that several questions need is read once.
    files: BTreeMap<PathBuf, u64>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let code_bases: Vec<CodeBase> = serde_json::from_str(include_str!("questions.json"))?;
    // By code base, by kind of question, and all together.
    let mut sums: BTreeMap<(u8, String), Bytes> = BTreeMap::new();
    for CodeBase { package, folder, questions } in &code_bases {
        let folder = &corpus::fetch(bench, package)?.join(folder);
        for question in questions {
            let args: Vec<&str> = question.ask.split(' ').collect();
            let is_right = check(bench, folder, &args, &question.expect)?;
            let answer = output(&mut bench.code(folder, &args))?.len() as u64;
            let (mut grep, mut files) = (0, BTreeMap::new());
            for pattern in &question.grep {
                grep += output(bench.command("grep", folder).args(["-rnE", pattern]))?.len() as u64;
            }
            for path in question.read.iter().map(|path| folder.join(path)) {
                let size = path.metadata()?.len();
                files.insert(path, size);
            }
            for group in [(0, package.clone()), (1, args[0].to_owned()), (2, "all".to_owned())] {
                let sum = sums.entry(group).or_default();
                (sum.questions, sum.right) = (sum.questions + 1, sum.right + usize::from(is_right));
                (sum.answers, sum.grep) = (sum.answers + answer, sum.grep + grep);
                sum.files.extend(files.clone());
            }
        }
    }

    let percent = |part: u64, whole: u64| 100.0 * part as f64 / whole as f64;
    println!(
        "{:<22} {:>7} {:>9} {:>9} {:>11} {:>7}",
        "questions", "right", "answers", "grep", "files, once", "share"
    );
    for ((_, title), Bytes { questions, right, answers, grep, files }) in &sums {
        let reads: u64 = files.values().sum();
        let (right, share) = (format!("{right}/{questions}"), percent(*answers, grep + reads));
        println!("{title:<22} {right:>7} {answers:>9} {grep:>9} {reads:>11} {share:>6.1}%");
    }
    let Some((_, all)) = sums.last_key_value() else { bail!("there are no questions") };
    ensure!(all.right == all.questions, "some answers are wrong");
    Ok(())
}

/// Whether the answer is whole, and has all that is expected and nothing else.
fn check(bench: &Bench, folder: &Path, args: &[&str], expected: &BTreeSet<String>) -> Result<bool> {
    let answer = bench.json(folder, args)?;
    let found = facts(args[0], &answer, folder)?;
    expected.difference(&found).for_each(|fact| eprintln!("  {args:?} lacks: {fact}"));
    found.difference(expected).for_each(|fact| eprintln!("  {args:?} adds: {fact}"));
    Ok(found == *expected && answer["cut"] == false)
}

/// An answer as a set of statements.
fn facts(verb: &str, answer: &Value, folder: &Path) -> Result<BTreeSet<String>> {
    let each = |object: &Value, key: &str, say: &dyn Fn(&Value) -> String| -> Vec<String> {
        list(object, key).iter().map(say).collect()
    };
    let holder = |of: &Value, key: &str| of[key].as_str().unwrap_or("-").to_owned();
    let facts = match verb {
        "outline" => each(answer, "declarations", &|of| {
            format!("{} {}", field(of, "name"), field(of, "line"))
        }),
        "symbol" => {
            let shown = list(answer, "matches").iter().filter(|of| of["source"].is_string());
            shown.map(|of| source_range(of, folder)).collect::<Result<_>>()?
        }
        "usages" => each(answer, "usages", &|of| {
            format!("{}:{} {}", field(of, "path"), field(of, "line"), holder(of, "holder"))
        }),
        "calls" => [
            each(answer, "callers", &|of| {
                format!("from {} {}", field(of, "path"), holder(of, "name"))
            }),
            each(answer, "callees", &|of| {
                format!("to {}", field(of, "name").rsplit(['.', ':']).next().unwrap_or_default())
            }),
        ]
        .concat(),
        "hierarchy" => {
            let both = |family| {
                let side =
                    |key, word| each(family, key, &|of| format!("{word} {}", field(of, "name")));
                [side("supertypes", "above"), side("subtypes", "below")].concat()
            };
            list(answer, "types").iter().flat_map(both).collect()
        }
        _ => bail!("no such question: {verb}"),
    };
    Ok(facts.into_iter().collect())
}

/// `path:first-last`, if the source that was given is exactly those lines of the file.
fn source_range(symbol: &Value, folder: &Path) -> Result<String> {
    let (path, source) = (field(symbol, "path"), field(symbol, "source"));
    let (first, count): (usize, _) =
        (field(symbol, "source_line").parse()?, source.lines().count());
    let text = std::fs::read_to_string(folder.join(&path))?;
    let is_exact = text.lines().skip(first - 1).take(count).eq(source.lines());
    Ok(format!("{path}:{first}-{}{}", first + count - 1, if is_exact { "" } else { ", altered" }))
}
