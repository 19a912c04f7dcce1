//! Reads an extended regular expression. The errors are worded as LLVM's are.

use super::{Anchor, ByteSet, Node, Regex};

const NESTING_LIMIT: usize = 64;
const COUNT_LIMIT: usize = 255;

const PARENTHESES: &str = "parentheses not balanced";
const BRACKETS: &str = "brackets ([ ]) not balanced";
const BAD_REPETITION: &str = "repetition-operator operand invalid";
const BAD_COUNT: &str = "invalid repetition count(s)";
const BAD_RANGE: &str = "invalid character range";
const BAD_CLASS: &str = "invalid character class";
const BAD_REFERENCE: &str = "invalid backreference number";

type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a [u8],
    ignore_case: bool,
    groups: usize,
    open_groups: Vec<usize>,
    highest_reference: usize,
}

pub fn parse(pattern: &[u8], ignore_case: bool) -> Parsed<Regex> {
    let mut parser =
        Parser { rest: pattern, ignore_case, groups: 0, open_groups: vec![], highest_reference: 0 };
    let root = parser.choice()?;
    let inner_groups = parser.highest_reference > 0;
    Ok(Regex { root, groups: parser.groups, ignore_case, inner_groups })
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn choice(&mut self) -> Parsed<Node> {
        let groups_before = self.groups;
        let first = self.sequence()?;
        if !self.rest.starts_with(b"|") {
            return Ok(first);
        }
        let mut branches = vec![first];
        while self.eat(b"|") {
            branches.push(self.sequence()?);
        }
        self.refuse_inner_references(groups_before)?;
        Ok(Node::Choice(branches))
    }

    /// The search takes a repetition or an alternation as a whole, and finds its groups afterwards.
    fn refuse_inner_references(&self, groups_before: usize) -> Parsed<()> {
        if self.highest_reference > groups_before {
            return Err("a backreference and its group cannot share a repetition or alternation");
        }
        Ok(())
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut nodes = Vec::new();
        loop {
            match self.rest {
                [] | [b'|', ..] => break,
                [b')', ..] if !self.open_groups.is_empty() => break,
                _ => {}
            }
            if let [byte, after @ ..] = self.rest
                && (byte.is_ascii_alphanumeric() || b" ,:%=_".contains(byte))
                && !matches!(after, [b'*' | b'+' | b'?' | b'{', ..])
                && let Some(Node::Bytes(bytes)) = nodes.last_mut()
            {
                bytes.push(*byte);
                self.rest = after;
                continue;
            }
            match (self.repetition()?, nodes.last_mut()) {
                (Node::Bytes(more), Some(Node::Bytes(bytes))) => bytes.extend(more),
                (node, _) => nodes.push(node),
            }
        }
        if nodes.is_empty() { Err("empty (sub)expression") } else { Ok(Node::Sequence(nodes)) }
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repetition(&mut self) -> Parsed<Node> {
        if self.at_repetition() {
            return Err(BAD_REPETITION);
        }
        let groups_before = self.groups;
        let node = self.atom()?;
        if !self.at_repetition() {
            return Ok(node);
        }
        let node = match node {
            Node::Anchor(Anchor::LineStart) => return Err(BAD_REPETITION),
            Node::Bytes(bytes) => Node::Set(self.set_of(bytes)),
            node => node,
        };
        let (min, max) = match self.next() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => self.bounds()?,
        };
        self.refuse_inner_references(groups_before)?;
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    fn bounds(&mut self) -> Parsed<(usize, Option<usize>)> {
        let min = self.number().ok_or(BAD_COUNT)?;
        let max = if self.eat(b",") { self.number() } else { Some(min) };
        if !(min..=COUNT_LIMIT).contains(&max.unwrap_or(min)) {
            return Err(BAD_COUNT);
        }
        if self.eat(b"}") {
            return Ok((min, max));
        }
        Err(if self.rest.contains(&b'}') { BAD_COUNT } else { "braces not balanced" })
    }

    fn number(&mut self) -> Option<usize> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.rest.split_off(..length)?.iter().map(|digit| usize::from(digit - b'0'));
        digits.reduce(|value, digit| value.saturating_mul(10).saturating_add(digit))
    }

    fn atom(&mut self) -> Parsed<Node> {
        Ok(match self.next() {
            Some(b'(') => self.group()?,
            Some(b')') | None => return Err(PARENTHESES),
            Some(b'^') => Node::Anchor(Anchor::LineStart),
            Some(b'$') => Node::Anchor(Anchor::LineEnd),
            Some(b'.') => Node::Set(ByteSet::default().complement()),
            Some(b'[') if self.eat(b"[:<:]]") => Node::Anchor(Anchor::WordStart),
            Some(b'[') if self.eat(b"[:>:]]") => Node::Anchor(Anchor::WordEnd),
            Some(b'[') if self.eat(b"[:<>:]]") => Node::Anchor(Anchor::WordEdge),
            Some(b'[') => Node::Set(self.bracket()?),
            Some(b'\\') => match self.next().ok_or("trailing backslash (\\)")? {
                digit @ b'1'..=b'9' => self.back_reference(usize::from(digit - b'0'))?,
                byte => Node::Bytes(vec![byte]),
            },
            Some(byte) => Node::Bytes(vec![byte]),
        })
    }

    fn group(&mut self) -> Parsed<Node> {
        if self.open_groups.len() == NESTING_LIMIT {
            return Err("parentheses nest more than 64 deep");
        }
        self.groups += 1;
        let number = self.groups;
        self.open_groups.push(number);
        let is_empty = matches!(self.rest, [] | [b')', ..]);
        let inside = if is_empty { Node::Sequence(vec![]) } else { self.choice()? };
        self.open_groups.pop();
        if self.eat(b")") { Ok(Node::Group(number, Box::new(inside))) } else { Err(PARENTHESES) }
    }

    fn back_reference(&mut self, group: usize) -> Parsed<Node> {
        if !(1..=self.groups).contains(&group) || self.open_groups.contains(&group) {
            return Err(BAD_REFERENCE);
        }
        self.highest_reference = self.highest_reference.max(group);
        Ok(Node::BackReference(group))
    }

    fn bracket(&mut self) -> Parsed<ByteSet> {
        let negated = self.eat(b"^");
        let mut members: Vec<u8> =
            b"]-".iter().copied().find(|&b| self.eat(&[b])).into_iter().collect();
        while !self.eat(b"]") {
            if self.rest.starts_with(b"-]") {
                members.extend(self.next());
            } else if self.rest.starts_with(b"-") {
                return Err(BAD_RANGE);
            } else if self.eat(b"[:") {
                let belongs = self.class()?;
                members.extend((0..128).filter(belongs));
            } else {
                let first = self.member()?;
                let is_range = !matches!(self.rest, [b'-'] | [b'-', b']', ..]) && self.eat(b"-");
                let last = if is_range { self.member()? } else { first };
                if first > last {
                    return Err(BAD_RANGE);
                }
                members.extend(first..=last);
            }
        }
        let set = self.set_of(members);
        Ok(if negated { set.complement() } else { set })
    }

    fn member(&mut self) -> Parsed<u8> {
        match self.rest {
            [b'[', open @ (b'.' | b'='), byte, close, b']', rest @ ..] if open == close => {
                self.rest = rest;
                Ok(*byte)
            }
            [b'[', b'.' | b'=', ..] => Err("invalid collating element"),
            _ => self.next().ok_or(BRACKETS),
        }
    }

    fn class(&mut self) -> Parsed<fn(&u8) -> bool> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let belongs: fn(&u8) -> bool = match self.rest.split_off(..length).unwrap_or_default() {
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"blank" => |byte| matches!(byte, b' ' | b'\t'),
            b"cntrl" => u8::is_ascii_control,
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"lower" => u8::is_ascii_lowercase,
            b"print" => |byte| matches!(byte, b' '..=b'~'),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
            b"upper" => u8::is_ascii_uppercase,
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return Err(BAD_CLASS),
        };
        if self.eat(b":]") { Ok(belongs) } else { Err(BAD_CLASS) }
    }

    fn set_of(&self, members: Vec<u8>) -> ByteSet {
        let mut set = ByteSet::default();
        for byte in members {
            set.insert(byte);
            if self.ignore_case && byte.is_ascii_alphabetic() {
                set.insert(byte ^ b' ');
            }
        }
        set
    }
}
