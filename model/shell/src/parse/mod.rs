//! Turns a script's text into its tree. Only this folder knows the parser's own tree of commands.

mod braces;
mod effort;
mod repair;
mod word;

use std::collections::VecDeque;
use std::sync::Arc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};
use brush_parser::{ParserOptions, parse_tokens, uncached_tokenize_str};
use parking_lot::Mutex;
use smol_str::SmolStr;

use self::effort::{Effort, TOO_DEEP};
use crate::limits::SCRIPT_BYTES;
use crate::tree::{
    Command, Link, Loop, Node, Operation, Piece, Redirect, RedirectKind, Script, Source, Tree,
    Word, is_harmless,
};

const BY_INDEX: &str = "it sets an item of an array by its index";

#[derive(Clone)]
pub enum Error {
    /// A real shell would refuse it too.
    Syntax(String),
    Unsupported(&'static str),
}

impl From<&'static str> for Error {
    fn from(why: &'static str) -> Self {
        Self::Unsupported(why)
    }
}

/// A result, and the steps that it cost.
type Parsed = (Result<Script, Error>, usize);

/// The pods of a workload share one tree.
pub fn parse(text: &str, is_bash: bool) -> Parsed {
    const KEPT: usize = 64;
    static RECENT: Mutex<VecDeque<(String, bool, Parsed)>> = Mutex::new(VecDeque::new());
    if text.len() > SCRIPT_BYTES {
        return (Err("it is longer than 128 KiB".into()), 1);
    }
    let is_same = |it: &&(String, bool, _)| it.0 == text && it.1 == is_bash;
    if let Some((.., parsed)) = RECENT.lock().iter().find(is_same) {
        return parsed.clone();
    }
    let mut lowering = Lowering {
        is_bash,
        effort: Effort::new(),
        depth: 0,
        line: 1,
        effects: 0,
        makes: Vec::new(),
    };
    let script = lowering.script(text).map(|tree| Script {
        tree,
        makes: std::mem::take(&mut lowering.makes).into(),
    });
    let parsed = (script, lowering.effort.used() as usize / 16);
    let mut recent = RECENT.lock();
    recent.truncate(KEPT - 1);
    recent.push_front((text.to_owned(), is_bash, parsed.clone()));
    parsed
}

fn options() -> ParserOptions {
    ParserOptions {
        enable_extended_globbing: false,
        // The parser panics on a large number after a tilde.
        tilde_expansion_at_word_start: false,
        ..ParserOptions::default()
    }
}

struct Lowering {
    is_bash: bool,
    effort: Effort,
    depth: usize,
    /// That of the last command that had a name.
    line: usize,
    /// Counts what could end a shell or change a file.
    effects: usize,
    makes: Vec<String>,
}

type Lowered<T = Tree> = Result<T, Error>;

fn list(mut items: Vec<(Link, Tree)>) -> Tree {
    match items.len() {
        1 => items.remove(0).1,
        _ => Arc::new(Node::List(items)),
    }
}

impl Lowering {
    /// Bounds the depth of the tree, and so of all that recurses over it.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.depth += 1;
        let lowered = if self.depth > 32 {
            Err(TOO_DEEP.into())
        } else {
            lower(self)
        };
        self.depth -= 1;
        lowered
    }

    fn script(&mut self, text: &str) -> Lowered {
        self.effort.for_text(text)?;
        // The tokenizer ends a substitution at the first pattern of a case, and has no extglob.
        let has_extglob = self.is_bash
            && ["@(", "!(", "+(", "?(", "*("]
                .iter()
                .any(|it| text.contains(it));
        let is_sure = !(has_extglob || text.contains("$(") && text.contains("esac"));
        let refuse = |why: String| match is_sure {
            true => Error::Syntax(why),
            false => Error::Unsupported("it could not be parsed"),
        };
        let tokens = uncached_tokenize_str(&format!("{text}\n"), &options().tokenizer_options());
        let tokens = repair::repair(
            tokens.map_err(|error| refuse(error.to_string()))?,
            self.is_bash,
        );
        self.effort.for_tokens(&tokens)?;
        let program = parse_tokens(&tokens, &options());
        let program = program.map_err(|error| refuse(error.to_string()))?;
        self.items(program.complete_commands.iter().flat_map(|list| &list.0))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Lowered {
        self.nested(|this| this.items(list.0.iter()))
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = &'a ast::CompoundListItem>) -> Lowered {
        let mut lowered = Vec::new();
        for ast::CompoundListItem(chain, separator) in items {
            let mut links = vec![(Link::Always, self.pipeline(&chain.first)?)];
            for next in &chain.additional {
                links.push(match next {
                    ast::AndOr::And(it) => (Link::AfterSuccess, self.pipeline(it)?),
                    ast::AndOr::Or(it) => (Link::AfterFailure, self.pipeline(it)?),
                });
            }
            match separator {
                ast::SeparatorOperator::Sequence => lowered.extend(links),
                ast::SeparatorOperator::Async => {
                    // `$!` is the subshell itself.
                    let mut job = list(links);
                    if let Node::Subshell(inner) = &*job {
                        job = inner.clone();
                    }
                    lowered.push((Link::Always, Arc::new(Node::Background(job))));
                }
            }
        }
        Ok(list(lowered))
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Lowered {
        let commands = pipeline
            .seq
            .iter()
            .map(|command| match self.command(command) {
                // The script may never get here.
                Err(Error::Unsupported(why)) if why != TOO_DEEP => {
                    self.effects += 1;
                    Ok(Arc::new(Node::Unsupported(why)))
                }
                other => other,
            });
        let mut commands = commands.collect::<Lowered<Vec<_>>>()?;
        let tree = match commands.len() {
            0 => list(Vec::new()),
            1 => commands.remove(0),
            _ => Arc::new(Node::Pipeline(commands)),
        };
        Ok(if pipeline.bang {
            Arc::new(Node::Not(tree))
        } else {
            tree
        })
    }

    fn command(&mut self, command: &ast::Command) -> Lowered {
        match command {
            ast::Command::Simple(simple) => Ok(Arc::new(Node::Command(self.simple(simple)?))),
            ast::Command::Compound(compound, redirects) => {
                let tree = self.compound(compound)?;
                self.redirected(tree, redirects.as_ref())
            }
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                self.effects += 1;
                let tree = self.compound(&body.0)?;
                let tree = self.redirected(tree, body.1.as_ref())?;
                Ok(Arc::new(Node::Function(fname.value.as_str().into(), tree)))
            }
            ast::Command::ExtendedTest(test, redirects) => {
                let tree = Arc::new(Node::Condition(self.condition(&test.expr)?));
                self.redirected(tree, redirects.as_ref())
            }
        }
    }

    fn compound(&mut self, compound: &Compound) -> Lowered {
        let node = match compound {
            Compound::BraceGroup(group) => return self.list(&group.list),
            Compound::Subshell(group) => Node::Subshell(self.list(&group.list)?),
            Compound::Arithmetic(it) => Node::Condition(self.sum(Some(&it.expr))?),
            Compound::WhileClause(it) => self.while_loop(it, false)?,
            Compound::UntilClause(it) => self.while_loop(it, true)?,
            Compound::ArithmeticForClause(it) => {
                let start = Arc::new(Node::Not(self.sum(it.initializer.as_ref())?));
                let turns = Node::Loop(Loop {
                    condition: self.sum(it.condition.as_ref())?,
                    is_until: false,
                    body: self.list(&it.body.list)?,
                    update: Some(self.sum(it.updater.as_ref())?),
                    is_endless: false,
                    is_quiet: false,
                });
                Node::List(vec![(Link::Always, start), (Link::Always, Arc::new(turns))])
            }
            Compound::ForClause(it) => {
                let mut words = Vec::new();
                match &it.values {
                    None => words.push(Word::of(Source::Parameter("@".into(), Operation::Value))),
                    Some(values) => {
                        for value in values {
                            words.extend(self.fields(&value.value)?);
                        }
                    }
                }
                Node::For(
                    it.variable_name.as_str().into(),
                    words,
                    self.list(&it.body.list)?,
                )
            }
            Compound::CaseClause(it) => {
                let arms = it.cases.iter().map(|arm| self.case_arm(arm));
                let arms = arms.collect::<Lowered<_>>()?;
                Node::Case(self.word(&it.value.value)?, arms)
            }
            Compound::IfClause(it) => {
                let mut arms = vec![(Some(self.list(&it.condition)?), self.list(&it.then)?)];
                for arm in it.elses.iter().flatten() {
                    let condition = arm.condition.as_ref().map(|it| self.list(it));
                    arms.push((condition.transpose()?, self.list(&arm.body)?));
                }
                Node::If(arms)
            }
            Compound::Coprocess(_) => return Err("it uses coproc".into()),
        };
        Ok(Arc::new(node))
    }

    fn case_arm(&mut self, arm: &ast::CaseItem) -> Lowered<(Vec<Word>, Tree)> {
        if !matches!(arm.post_action, ast::CaseItemPostAction::ExitCase) {
            return Err("a case falls through".into());
        }
        let patterns = arm.patterns.iter().map(|it| self.word(&it.value));
        let patterns = patterns.collect::<Lowered<_>>()?;
        let body = arm.cmd.as_ref().map(|it| self.list(it)).transpose()?;
        Ok((patterns, body.unwrap_or_else(|| list(Vec::new()))))
    }

    fn while_loop(
        &mut self,
        clause: &ast::WhileOrUntilClauseCommand,
        is_until: bool,
    ) -> Lowered<Node> {
        let effects = self.effects;
        let (condition, body) = (self.list(&clause.0)?, self.list(&clause.1.list)?);
        let words = match &*condition {
            Node::Command(it) => it.words.iter().map(Word::literal).collect(),
            _ => None,
        };
        let words: Vec<String> = words.unwrap_or_default();
        let is_endless = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["true" | ":"] | ["[", "1" | "true", "]"] => !is_until,
            ["sleep", seconds] => !is_until && seconds.parse::<u32>().is_ok(),
            ["false"] => is_until,
            _ => false,
        };
        Ok(Node::Loop(Loop {
            condition,
            is_until,
            body,
            update: None,
            is_endless,
            is_quiet: is_endless && effects == self.effects,
        }))
    }

    /// An expression that is left out counts as true.
    fn sum(&mut self, expression: Option<&ast::UnexpandedArithmeticExpr>) -> Lowered {
        let text = expression
            .map(|it| it.value.trim())
            .filter(|it| !it.is_empty());
        Ok(Arc::new(Node::Arithmetic(
            self.arithmetic(text.unwrap_or("1"))?,
        )))
    }

    fn condition(&mut self, test: &ast::ExtendedTestExpr) -> Lowered {
        use ast::ExtendedTestExpr as Test;
        self.nested(|this| {
            Ok(Arc::new(match test {
                Test::And(left, right) | Test::Or(left, right) => {
                    let is_and = matches!(test, Test::And(..));
                    let link = if is_and {
                        Link::AfterSuccess
                    } else {
                        Link::AfterFailure
                    };
                    let left = (Link::Always, this.condition(left)?);
                    Node::List(vec![left, (link, this.condition(right)?)])
                }
                Test::Not(inner) => Node::Not(this.condition(inner)?),
                Test::Parenthesized(inner) => return this.condition(inner),
                Test::UnaryTest(test, word) => Node::Unary(test.clone(), this.word(&word.value)?),
                Test::BinaryTest(test, left, right) => Node::Binary(
                    test.clone(),
                    this.word(&left.value)?,
                    this.word(&right.value)?,
                ),
            }))
        })
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Lowered<Command> {
        let mut command = Command::default();
        let place = simple.word_or_name.as_ref().and_then(|it| it.loc.as_ref());
        self.line = place.map_or(self.line, |it| it.start.line);
        let name = simple.word_or_name.clone().map(Item::Word);
        let before = simple.prefix.iter().flat_map(|it| &it.0);
        let after = simple.suffix.iter().flat_map(|it| &it.0);
        let declares = (simple.word_or_name.as_ref())
            .is_some_and(|it| matches!(&*it.value, "export" | "local" | "readonly" | "declare"));
        for item in before.chain(&name).chain(after) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut command.redirects)?,
                Item::AssignmentWord(assignment, _) if command.words.is_empty() => {
                    command.assignments.push(self.assignment(assignment)?);
                }
                Item::AssignmentWord(assignment, _) if declares => {
                    let (name, value) = self.assignment(assignment)?;
                    let mut word = Word::of(Source::Text(format!("{name}=")));
                    word.pieces.extend(value.pieces);
                    word.is_assignment = true;
                    command.words.push(word);
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    command.words.extend(self.fields(&word.value)?);
                }
                Item::ProcessSubstitution(..) => return Err("it has <(...) as an argument".into()),
            }
        }
        let name = command.words.first().map(Word::literal);
        match name.as_ref().map(Option::as_deref) {
            None => {}
            Some(Some(name)) if is_harmless(name) => {}
            Some(name) => {
                self.effects += 1;
                let made = command.words.iter().filter(|_| name == Some("touch"));
                self.makes.extend(made.filter_map(Word::literal));
            }
        }
        Ok(command)
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Lowered<(SmolStr, Word)> {
        let ast::AssignmentName::VariableName(name) = &assignment.name else {
            return Err(BY_INDEX.into());
        };
        let (name, mut word) = match &assignment.value {
            ast::AssignmentValue::Scalar(value) => (SmolStr::from(name), self.word(&value.value)?),
            ast::AssignmentValue::Array(items) => {
                let mut words = Vec::new();
                for (index, item) in items {
                    index.is_none().then_some(()).ok_or(BY_INDEX)?;
                    words.extend(self.fields(&item.value)?);
                }
                (format!("{name}[]").into(), Word::of(Source::Array(words)))
            }
        };
        if assignment.append {
            let (sign, has_colon) = ('-', false);
            let or_empty = Operation::Fallback {
                sign,
                has_colon,
                word: Word::default(),
            };
            let (source, is_quoted) = (Source::Parameter(name.clone(), or_empty), true);
            word.pieces.insert(0, Piece { source, is_quoted });
        }
        Ok((name, word))
    }

    fn redirected(&mut self, tree: Tree, list: Option<&ast::RedirectList>) -> Lowered {
        let Some(list) = list else { return Ok(tree) };
        let mut redirects = Vec::new();
        for redirect in &list.0 {
            self.redirect(redirect, &mut redirects)?;
        }
        let tree = match &*tree {
            // dash and busybox give a subshell only the redirections of the outermost braces around it.
            Node::Redirected(_, inner) if !self.is_bash && matches!(**inner, Node::Subshell(_)) => {
                inner.clone()
            }
            _ => tree,
        };
        Ok(Arc::new(Node::Redirected(redirects, tree)))
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect, all: &mut Vec<Redirect>) -> Lowered<()> {
        use ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect as Io};
        let (descriptor, kind, word) = match redirect {
            Io::File(descriptor, kind, target) => {
                let (usual, mut kind) = match kind {
                    Kind::Read | Kind::ReadAndWrite => (0, RedirectKind::Read),
                    Kind::Write | Kind::Clobber => (1, RedirectKind::Write),
                    Kind::Append => (1, RedirectKind::Append),
                    Kind::DuplicateInput => (0, RedirectKind::Duplicate),
                    Kind::DuplicateOutput => (1, RedirectKind::Duplicate),
                };
                let word = match target {
                    Target::Filename(word) | Target::Duplicate(word) => self.word(&word.value)?,
                    Target::Fd(other) => Word::of(Source::Text(other.to_string())),
                    Target::ProcessSubstitution(_, inner) => {
                        kind = RedirectKind::Process {
                            is_input: usual == 0,
                        };
                        Word::of(Source::Command(self.list(&inner.list)?))
                    }
                };
                (descriptor.unwrap_or(usual), kind, word)
            }
            Io::HereDocument(descriptor, document) => {
                let text = &document.doc.value;
                let word = match document.requires_expansion {
                    true => self.document(text)?,
                    false => Word::of(Source::Text(text.clone())),
                };
                (descriptor.unwrap_or(0), RedirectKind::Text, word)
            }
            Io::HereString(descriptor, word) => {
                let mut word = self.word(&word.value)?;
                word.pieces
                    .extend(Word::of(Source::Text("\n".into())).pieces);
                (descriptor.unwrap_or(0), RedirectKind::Text, word)
            }
            Io::OutputAndError(word, true) => (1, RedirectKind::Append, self.word(&word.value)?),
            Io::OutputAndError(word, false) => (1, RedirectKind::Write, self.word(&word.value)?),
        };
        let path = word.literal();
        let is_harmless = match kind {
            RedirectKind::Duplicate => matches!(path.as_deref(), Some("1" | "2")),
            _ => matches!(path.as_deref(), Some("/dev/null" | "/dev/stderr")),
        };
        self.effects += usize::from(!is_harmless);
        self.makes
            .extend(path.filter(|_| kind == RedirectKind::Write));
        let descriptor =
            u8::try_from(descriptor).map_err(|_| "it uses a file descriptor over 255")?;
        all.push(Redirect {
            descriptor,
            kind,
            word,
        });
        if matches!(redirect, Io::OutputAndError(..)) {
            let word = Word::of(Source::Text("1".into()));
            all.push(Redirect {
                descriptor: 2,
                kind: RedirectKind::Duplicate,
                word,
            });
        }
        Ok(())
    }
}
