//! `ctxview code`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use ctxview_code::{Lookup, Name};
use ctxview_core::Tokens;

use crate::code::answer::{Calls, Changes, Hierarchies, Map, Miss, Outline, Symbols, Usages};
use crate::code::page::{Answer, BUDGET, MAP_BUDGET, Pager, tokens_of};
use crate::code::{Parsed, Project};
use crate::host::guard::read_text;
use crate::platform::Env;
use crate::platform::shell::{own_command, quote, quote_path};
use crate::state::savings::{self, Saver};
use crate::term::format::Format;

/// Answer questions about source code with declarations, not whole files
///
/// Reads Rust, Python, TypeScript, JavaScript, Go, Java, C and C++. Names are matched by syntax and
/// spelling: nothing is compiled, and no macro is expanded. Ignored and hidden files are left out.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview code outline                    a map of the repository
  ctxview code outline src/parser.rs      the declarations of one file
  ctxview code symbol Parser.parse        one declaration, with its comment
  ctxview code usages Token --in src      where a name is used
  ctxview code calls parse                its callers, and what it calls
  ctxview code hierarchy Visitor          supertypes, subtypes, implementations
  ctxview code changes main               declarations added, changed and removed

The exit status is 1 if the name is not found.")]
pub struct Args {
    #[command(subcommand)]
    pub question: Question,

    /// Look only in this file or folder, even an ignored one; may be repeated
    #[arg(long = "in", value_name = "PATH", global = true)]
    pub within: Vec<PathBuf>,

    /// The most tokens to answer with, or 0 for no limit [default: 4000; 1500 for a map]
    #[arg(long, value_name = "TOKENS", global = true)]
    pub budget: Option<Tokens>,

    /// Leave out the first N entries, to go on from a cut answer
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, global = true)]
    pub skip: usize,

    /// The form of the answer
    #[arg(long, value_enum, default_value_t, global = true)]
    pub format: Format,
}

#[derive(Debug, clap::Subcommand)]
pub enum Question {
    /// A file's declarations, or a map of the repository ranked by references
    #[command(
        after_help = "Examples:\n  ctxview code outline src/lib.rs\n  ctxview code outline --budget 800"
    )]
    Outline {
        /// A file to outline, or a folder to map [default: the whole project]
        path: Option<PathBuf>,
        /// Include a file's fields and enum variants
        #[arg(long)]
        fields: bool,
    },
    /// The source of a declaration, with its comment
    #[command(after_help = "Example:\n  ctxview code symbol Parser.parse")]
    Symbol {
        /// `name`, `Type.method`, `module.name`, or `FILE:LINE` for the declaration there
        name: String,
        /// List every declaration of the name, without the source
        #[arg(long)]
        list: bool,
        /// List the members of a type, wherever they are declared
        #[arg(long, conflicts_with = "list")]
        members: bool,
    },
    /// The lines that use a name, by the declaration that holds them; no comments or strings
    #[command(after_help = "Example:\n  ctxview code usages parse")]
    Usages {
        /// `name`, `Type.method` or `module.name`
        name: String,
    },
    /// What calls a function, and what it calls
    #[command(after_help = "Example:\n  ctxview code calls Parser.parse")]
    Calls {
        /// `name`, `Type.method` or `module.name`
        name: String,
    },
    /// A type's supertypes, subtypes and implementations
    #[command(after_help = "Example:\n  ctxview code hierarchy Visitor")]
    Hierarchy {
        /// A class, interface, trait or struct, the project's own or not
        name: String,
    },
    /// The declarations added, changed and removed since a git revision
    #[command(after_help = "Example:\n  ctxview code changes main...HEAD")]
    Changes {
        /// A revision to compare the worktree with, or a range such as `main...HEAD` [default: HEAD]
        #[arg(value_name = "REV")]
        revision: Option<String>,
    },
}

/// An answer, and the files that could not be searched for it.
type Outcome = (Box<dyn Answer>, BTreeMap<String, String>);

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let is_map =
        matches!(args.question, Question::Outline { .. }) && outlined_file(&args).is_none();
    let budget = args.budget.unwrap_or(if is_map { MAP_BUDGET } else { BUDGET });
    let budget = (budget.0 > 0).then_some(budget);
    let (answer, skipped) = ask(&args, budget, env)?;

    let pager = Pager { command: command_line(&args, env), budget, skip: args.skip, skipped };
    let output = match args.format {
        Format::Text => pager.text(&*answer)?,
        Format::Json => format!("{}\n", pager.json(&*answer)?),
    };
    io::stdout().write_all(output.as_bytes())?;
    record_saving(&*answer, &args, &output, env);
    Ok(if answer.is_miss() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn ask(args: &Args, budget: Option<Tokens>, env: &Env) -> Result<Outcome> {
    let about = |name: &str, sought: &str, ask: &dyn Fn(&Project, &Name) -> Box<dyn Answer>| {
        let name: Name = name.parse().with_context(|| format!("cannot look for `{name}`"))?;
        search(env, &args.within, |project| match ask(project, &name) {
            empty if empty.is_miss() => Box::new(Miss::of(project, sought, &name, empty)),
            answer => answer,
        })
    };
    match &args.question {
        Question::Outline { path, fields } => match outlined_file(args) {
            Some(file) => Ok((
                Box::new(Outline::of(&Parsed::read(env, file)?.file(), *fields)),
                BTreeMap::new(),
            )),
            None => {
                let within: Vec<PathBuf> = path.iter().chain(&args.within).cloned().collect();
                search(env, &within, |project| Box::new(Map::of(project)))
            }
        },
        Question::Symbol { name, list, members } => {
            let present =
                |lookup| if *list { Symbols::list(lookup) } else { Symbols::of(lookup, budget) };
            match file_and_line(name) {
                Some((path, line)) => {
                    let excerpt = ctxview_code::symbol_at(&Parsed::read(env, path)?.file(), line);
                    let excerpt = excerpt.with_context(|| {
                        format!(
                            "no declaration holds {name}; `code outline` lists those of the file"
                        )
                    })?;
                    let answer = match members {
                        true => Symbols::members(excerpt.members),
                        false => present(Lookup { best: vec![excerpt], others: Vec::new() }),
                    };
                    Ok((Box::new(answer), BTreeMap::new()))
                }
                None if *members => about(name, "members of", &|project, name| {
                    Box::new(Symbols::members(ctxview_code::members(project, name)))
                }),
                None => about(name, "declaration of", &|project, name| {
                    Box::new(present(ctxview_code::symbol(project, name)))
                }),
            }
        }
        Question::Usages { name } => about(name, "declaration or usage of", &|project, name| {
            Box::new(Usages::of(name, ctxview_code::usages(project, name)))
        }),
        Question::Calls { name } => about(name, "declaration or call of", &|project, name| {
            Box::new(Calls::of(name, ctxview_code::calls(project, name)))
        }),
        Question::Hierarchy { name } => about(name, "type named", &|project, name| {
            Box::new(Hierarchies::of(name, ctxview_code::hierarchy(project, name)))
        }),
        Question::Changes { revision } => {
            let mut changes = Changes::of(env, revision.as_deref(), &args.within)?;
            let skipped = std::mem::take(&mut changes.skipped);
            Ok((Box::new(changes), skipped))
        }
    }
}

fn search(
    env: &Env,
    within: &[PathBuf],
    ask: impl FnOnce(&Project) -> Box<dyn Answer>,
) -> Result<Outcome> {
    let project = Project::open(env, within, None)?;
    let answer = ask(&project);
    project.save(env);
    Ok((answer, project.skipped()))
}

/// The one file that `outline` was given. Anything else that it is given makes a map.
fn outlined_file(args: &Args) -> Option<&Path> {
    match (&args.question, args.within.as_slice()) {
        (Question::Outline { path: Some(path), .. }, _) | (Question::Outline { .. }, [path]) => {
            (!path.is_dir()).then_some(path)
        }
        _ => None,
    }
}

/// `FILE:LINE`, or `FILE:LINE-LINE` as answers write it.
fn file_and_line(name: &str) -> Option<(&Path, u32)> {
    let (path, lines) = name.rsplit_once(':')?;
    Some((Path::new(path), lines.split('-').next()?.parse().ok()?))
}

/// The command that asks the same again.
fn command_line(args: &Args, env: &Env) -> String {
    let flag = |is_set: &bool, flag: &str| is_set.then(|| flag.to_owned());
    let text = |text: &String| Some(quote(text).into_owned());
    let (verb, words) = match &args.question {
        Question::Outline { path, fields } => {
            ("outline", vec![path.as_deref().map(quote_path), flag(fields, "--fields")])
        }
        Question::Symbol { name, list, members } => {
            ("symbol", vec![text(name), flag(list, "--list"), flag(members, "--members")])
        }
        Question::Usages { name } => ("usages", vec![text(name)]),
        Question::Calls { name } => ("calls", vec![text(name)]),
        Question::Hierarchy { name } => ("hierarchy", vec![text(name)]),
        Question::Changes { revision } => ("changes", vec![revision.as_ref().and_then(text)]),
    };
    let within = args.within.iter().map(|path| format!("--in {}", quote_path(path)));
    let budget = args.budget.map(|budget| format!("--budget {}", budget.0));
    let start = format!("{} code {verb}", own_command(env));
    words
        .into_iter()
        .flatten()
        .chain(within)
        .chain(budget)
        .fold(start, |line, word| line + " " + &word)
}

/// Counts the answer against the files that it stands for. Outside a session, no window was spared.
fn record_saving(answer: &dyn Answer, args: &Args, output: &str, env: &Env) {
    let files = answer.replaces();
    if files.is_empty() || env.session_id().is_none() {
        return;
    }
    // A later page spares nothing more, but it costs.
    let texts = files
        .iter()
        .filter(|_| args.skip == 0)
        .filter_map(|path| read_text(&env.cwd.join(path)).ok());
    let whole = Tokens(texts.map(|text| tokens_of(&text).0).sum());
    savings::record(env, Saver::Code, whole, tokens_of(output));
}
