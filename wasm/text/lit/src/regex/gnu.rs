//! Respells the patterns of GNU `grep` and `sed` as extended regular expressions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Basic,
    Extended,
}

pub fn to_extended(pattern: &str, syntax: Syntax) -> String {
    let basic = syntax == Syntax::Basic;
    let mut extended = String::new();
    let mut rest = pattern;
    let mut branch_is_empty = true;
    let mut follows_caret = false;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        let operator = match token.strip_prefix('\\') {
            Some(escaped) => basic.then_some(escaped),
            None => (!basic).then_some(token),
        };
        let operator = operator.filter(|sign| sign.len() == 1 && "(){}|+?".contains(sign));
        if branch_is_empty && operator == Some("|") {
            extended += "()";
        }
        let ends_branch = rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|");
        extended += match token {
            _ if let Some(operator) = operator => operator,
            "(" => "\\(",
            ")" => "\\)",
            "{" => "\\{",
            "|" => "\\|",
            "+" => "\\+",
            "?" => "\\?",
            "*" if branch_is_empty || follows_caret => "\\*",
            "^" if basic && !branch_is_empty => "\\^",
            "$" if basic && !ends_branch => "\\$",
            _ => shorthand(token).unwrap_or(token),
        };
        follows_caret = token == "^" && branch_is_empty;
        branch_is_empty = matches!(operator, Some("(" | "|"));
        if operator == Some("|") && (ends_branch || !basic && rest.starts_with(')')) {
            extended += "()";
        }
    }
    if extended.is_empty() { "()".into() } else { extended }
}

fn shorthand(token: &str) -> Option<&'static str> {
    Some(match token {
        "\\w" => "[[:alnum:]_]",
        "\\W" => "[^[:alnum:]_]",
        "\\s" => "[[:space:]]",
        "\\S" => "[^[:space:]]",
        "\\<" => "[[:<:]]",
        "\\>" => "[[:>:]]",
        "\\b" => "[[:<>:]]",
        "\\n" => "\n",
        "\\r" => "\r",
        "\\t" => "\t",
        _ => return None,
    })
}

/// A token is a character, an escape, or a whole bracket expression.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = match bytes {
        [b'\\', ..] => return text.ceil_char_boundary(2),
        [b'[', b'^', b']', ..] => 3,
        [b'[', b']', ..] => 2,
        [b'[', ..] => 1,
        _ => return text.ceil_char_boundary(1),
    };
    loop {
        at += match bytes.get(at..).unwrap_or_default() {
            [] => return text.len(),
            [b']', ..] => return at + 1,
            [b'[', b':', name @ ..] => {
                name.iter().position(|&b| b == b']').map_or(1, |end| end + 3)
            }
            _ => 1,
        };
    }
}
