//! The top level of a module.

use std::ops::Range;

use super::lexer::Kind;
use super::{Error, Reader, Result};
use crate::{Comdat, GlobalKind, Name};

/// In the order that they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entity {
    Target,
    Type,
    Attributes,
    Other,
}

impl Reader<'_> {
    pub fn entities(&mut self) {
        let entities = self.split();
        let of_kind = |kind| entities.iter().filter(move |e| e.0 == kind).map(|e| e.1.clone());
        self.each(of_kind(Entity::Target), Self::entity);
        self.each(of_kind(Entity::Type), Self::declare_struct);
        self.each(of_kind(Entity::Type), Self::entity);
        self.check_struct_nesting();
        self.each(of_kind(Entity::Attributes), Self::entity);
        self.each(of_kind(Entity::Other), Self::entity);
        self.report_undefined();
    }

    /// The tokens that open an entity occur nowhere else, so no brackets need to match.
    fn opening(&self) -> Option<Entity> {
        let is_assigned = |at| self.ahead(at).kind == Kind::Punct(b'=');
        match self.kind() {
            Kind::Word => match self.word() {
                "define" | "declare" | "module" | "source_filename" | "deplibs" => {
                    Some(Entity::Other)
                }
                "attributes" => Some(Entity::Attributes),
                "target" if self.ahead(1).kind == Kind::Word => Some(Entity::Target),
                _ => None,
            },
            Kind::Local if is_assigned(1) && self.spelling(self.ahead(2)) == "type" => {
                Some(Entity::Type)
            }
            Kind::Global | Kind::Comdat | Kind::Metadata | Kind::Summary if is_assigned(1) => {
                Some(Entity::Other)
            }
            Kind::Punct(b'!') if is_assigned(2) => Some(Entity::Other),
            _ => None,
        }
    }

    fn split(&mut self) -> Vec<(Entity, Range<usize>)> {
        self.end = self.tokens.len();
        let mut entities: Vec<(Entity, Range<usize>)> = vec![];
        for at in 0..self.end {
            self.at = at;
            match (self.opening(), entities.last_mut()) {
                (None, Some((_, tokens))) => tokens.end = at + 1,
                (opening, _) => entities.push((opening.unwrap_or(Entity::Other), at..at + 1)),
            }
        }
        entities
    }

    fn each(&mut self, all: impl Iterator<Item = Range<usize>>, read: fn(&mut Self) -> Result<()>) {
        for tokens in all {
            (self.at, self.end) = (tokens.start, tokens.end);
            let noted = self.unknown.len();
            if let Err(error) = read(self) {
                // A word before a syntax error may well be its cause.
                self.unknown.truncate(noted);
                self.errors.push(error);
            }
        }
    }

    fn entity(&mut self) -> Result<()> {
        match (self.kind(), self.word()) {
            (Kind::Local, _) if self.opening().is_some() => self.type_definition()?,
            (Kind::Global, _) => self.global_definition()?,
            (Kind::Comdat, _) => self.comdat_definition()?,
            (Kind::Metadata, _) => self.named_metadata()?,
            (Kind::Punct(b'!'), _) => self.node_definition()?,
            (Kind::Summary, _) => {
                let first = self.peek();
                self.at = self.end;
                self.module.summary.push(self.text[self.span_from(first)].to_owned());
            }
            (_, "define" | "declare") => self.function_definition()?,
            (_, "attributes") => self.group_definition()?,
            (_, "target" | "module" | "source_filename" | "deplibs") => self.setting()?,
            _ => {}
        }
        self.skip_use_list_orders()?;
        if self.kind() == Kind::End { Ok(()) } else { Err(self.expected("a top-level definition")) }
    }

    fn setting(&mut self) -> Result<()> {
        let first = self.peek();
        if self.eat_word("module") {
            self.expect_word("asm")?;
            let line = self.string()?;
            self.module.assembly.push(line);
            return Ok(());
        }
        self.eat_word("target");
        let names = ["triple", "datalayout", "source_filename", "deplibs"];
        let name = self.eat_any(&names).ok_or_else(|| self.expected("`triple` or `datalayout`"))?;
        self.expect(b'=')?;
        if name == "deplibs" {
            self.list(b"[]", Self::string)?;
            self.source.respell(self.span_from(first), "");
            return Ok(());
        }
        let (token, value) = (self.peek(), self.string()?);
        match name {
            "triple" => self.module.set_triple(&value),
            "datalayout" => {
                self.module.set_layout(&value).map_err(|why| Error::at(token, why))?;
                if value.split('-').any(|part| part == "ve" || part.starts_with("pz")) {
                    self.note_unknown("data layout", token.span());
                }
            }
            _ => self.module.source_filename = Some(value),
        }
        Ok(())
    }

    fn comdat_definition(&mut self) -> Result<()> {
        let token = self.next();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        if self.word() == "noduplicates" {
            self.source.respell(self.peek().span(), "nodeduplicate");
        }
        let kind = self.expect_kind(Kind::Word, "a selection kind, such as `any`")?;
        let selection = self.spelling(kind).replace("noduplicates", "nodeduplicate");
        self.module.comdats.push(Comdat { name: self.name(token)?, selection });
        Ok(())
    }

    /// The order of use lists is no part of a program's meaning, and is not kept.
    pub fn skip_use_list_orders(&mut self) -> Result<()> {
        while self.eat_any(&["uselistorder", "uselistorder_bb"]).is_some() {
            self.module.orders_use_lists = true;
            while self.kind() != Kind::End && !(self.is(b'{') && self.ahead(1).kind == Kind::Int) {
                self.next();
            }
            self.list(b"{}", Self::number::<u32>)?;
        }
        Ok(())
    }

    fn report_undefined(&mut self) {
        let mut globals: Vec<_> = std::mem::take(&mut self.awaited_globals).into_iter().collect();
        globals.sort_by(|a, b| self.module.globals[a.0].name.cmp(&self.module.globals[b.0].name));
        // After another error, the definition may be in what could not be read.
        let is_sure = self.errors.is_empty();
        for (id, token) in globals {
            if !matches!(self.module.globals[id].kind, GlobalKind::Missing) {
                self.module.undeclared.push(id);
            } else if is_sure {
                self.errors
                    .push(Error::at(token, format!("{} is never defined", self.quote(token))));
            }
        }
        for (number, token) in std::mem::take(&mut self.awaited_nodes) {
            if is_sure {
                self.errors.push(Error::at(token, format!("`!{number}` is never defined")));
            }
        }
    }
}

/// Whether LLVM declares a function of this name for whoever calls it.
pub fn is_reserved(name: &Name) -> bool {
    name.text().is_some_and(|text| text.starts_with("llvm."))
}
