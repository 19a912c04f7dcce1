//! Metadata: nodes, their definitions, and attachments.

use super::lexer::{Kind, Token};
use super::{Error, Reader, Result};
use crate::model::fields_of;
use crate::{Attachment, Field, Metadata, MetadataId, Node};

impl Reader<'_> {
    pub fn node_definition(&mut self) -> Result<()> {
        let first = self.next();
        let number = self.number()?;
        self.expect(b'=')?;
        let start = self.peek();
        let Metadata::Node(node) = self.metadata()? else {
            return Err(self.error_from(start, "expected a node, such as `!{}`"));
        };
        if self.module.metadata.insert(number, *node).is_some() {
            return Err(self.error_from(first, format!("`!{number}` is defined twice")));
        }
        self.awaited_nodes.remove(&number);
        self.source.nodes.push((number, self.span_from(start)));
        Ok(())
    }

    pub fn named_metadata(&mut self) -> Result<()> {
        let token = self.next();
        self.expect(b'=')?;
        self.expect(b'!')?;
        let operands = self.list(b"{}", Self::metadata)?;
        self.module.named_metadata.push((self.spelling(token)[1..].to_owned(), operands));
        Ok(())
    }

    /// `!kind !7`, if one comes next.
    pub fn attachment(&mut self) -> Result<Option<Attachment>> {
        let Some(token) = self.eat_kind(Kind::Metadata) else { return Ok(None) };
        Ok(Some(Attachment { kind: self.spelling(token)[1..].to_owned(), node: self.metadata()? }))
    }

    pub fn metadata_operand(&mut self) -> Result<MetadataId> {
        let metadata = self.metadata()?;
        Ok(self.function.metadata.push(metadata))
    }

    fn metadata(&mut self) -> Result<Metadata> {
        self.nested(|reader| {
            let distinct = reader.eat_word("distinct");
            let first = reader.peek();
            let (kind, fields) = if reader.eat_kind(Kind::Metadata).is_some() {
                let kind = &reader.spelling(first)[1..];
                let known = fields_of(kind);
                if known.is_none() {
                    reader.note_unknown("kind of node", first.span());
                }
                (Some(kind.to_owned()), reader.list(b"()", |reader| reader.field(kind, known))?)
            } else if !reader.eat(b'!') {
                return reader.wrapped_value();
            } else if reader.is(b'{') {
                (None, Node::unlabelled(None, reader.list(b"{}", Self::metadata)?).fields)
            } else {
                return reader.string_or_reference(first);
            };
            Ok(Metadata::Node(Box::new(Node { distinct, kind, fields })))
        })
    }

    fn wrapped_value(&mut self) -> Result<Metadata> {
        if self.eat_word("null") {
            return Ok(Metadata::Null);
        }
        if self.word() == "metadata" {
            return Err(Error::at(self.peek(), "this spelling of metadata is older than LLVM 3.6"));
        }
        self.typed_value().map(Metadata::Value)
    }

    fn string_or_reference(&mut self, bang: Token) -> Result<Metadata> {
        if self.kind() == Kind::String {
            return self.string().map(Metadata::Text);
        }
        let token = Token { end: self.peek().end, ..bang };
        let number = self.number()?;
        if !self.module.metadata.contains_key(&number) {
            self.awaited_nodes.entry(number).or_insert(token);
        }
        Ok(Metadata::Ref(number))
    }

    fn field(&mut self, kind: &str, known: Option<&str>) -> Result<Field> {
        let label = self.eat_kind(Kind::Label).map(|token| {
            let label = self.spelling(token).trim_end_matches(':');
            if known.is_some_and(|known| !known.split(' ').any(|field| field == label)) {
                let span = token.span().start..token.span().end - 1;
                self.note_unknown(&format!("`{kind}` field"), span);
            }
            label.to_owned()
        });
        let value = match self.kind() {
            Kind::Punct(b'{') if label.is_some() => {
                Metadata::List(self.list(b"{}", Self::metadata)?)
            }
            Kind::String => Metadata::Literal(format!("\"{}\"", self.string()?)),
            _ if self.is_at_literal() => self.field_literal()?,
            _ => self.metadata()?,
        };
        Ok(Field { label, value })
    }

    /// A word that stands alone is a literal; one that a value follows is a type.
    fn is_at_literal(&self) -> bool {
        let stands_alone = matches!(self.ahead(1).kind, Kind::Punct(b',' | b')' | b'|'));
        let word = self.word();
        matches!(self.kind(), Kind::Int | Kind::Float)
            || stands_alone && !matches!(word, "" | "null")
    }

    fn field_literal(&mut self) -> Result<Metadata> {
        let mut parts = vec![];
        while parts.is_empty() || self.eat(b'|') {
            let token = self
                .eat_kind(Kind::Int)
                .or_else(|| self.eat_kind(Kind::Float))
                .map_or_else(|| self.expect_kind(Kind::Word, "a flag"), Ok)?;
            parts.push(self.spelling(token));
        }
        Ok(Metadata::Literal(parts.join(" | ")))
    }
}
