//! The body of a function: its blocks, and the names and numbers of its values.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::globals::WrittenParam;
use super::lexer::{Kind, Token};
use super::{Error, FunctionSource, Reader, Result};
use crate::{
    Block, BlockId, Function, GlobalId, Inst, InstId, Name, Op, Param, Position, TypeId, Value,
};

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    /// An index into `Scope::labels`.
    Label(BlockId),
}

#[derive(Default)]
pub struct Scope {
    is_open: bool,
    locals: FxHashMap<Name, Local>,
    /// The first use of each name that is not defined yet.
    awaited: FxHashMap<Name, Token>,
    /// A label gets an id when it is first seen, and a block when it is defined.
    labels: PrimaryMap<BlockId, BlockId>,
    next_number: u32,
    source: FunctionSource,
}

impl Reader<'_> {
    pub fn body(&mut self, define: Token, global: GlobalId, params: &[WrittenParam]) -> Result<()> {
        self.function.global = global;
        self.function.name = self.module.globals[global].name.plain();
        self.function.line = self.lines.locate(define.span()).line;
        self.scope.is_open = true;
        let result = self.params_and_blocks(params);
        let (mut function, scope): (Function, Scope) =
            (std::mem::take(&mut self.function), std::mem::take(&mut self.scope));
        result?;
        if let Some(&token) = scope.awaited.values().min_by_key(|token| token.start) {
            return Err(Error::at(token, format!("{} is never defined", self.quote(token))));
        }
        for &(id, _) in &scope.source.insts {
            for block in function[id].op.blocks_mut() {
                *block = scope.labels[*block];
            }
        }
        self.module.functions.push(function);
        self.source.functions.push(scope.source);
        Ok(())
    }

    fn params_and_blocks(&mut self, params: &[WrittenParam]) -> Result<()> {
        for (index, param) in (0..).zip(params) {
            let name = self.new_name(param.name)?;
            self.function.params.push(Param { name: name.text().map(Into::into), ty: param.ty });
            self.bind(name, Value::Param(index));
        }
        self.expect(b'{')?;
        loop {
            self.block()?;
            self.skip_use_list_orders()?;
            if self.eat(b'}') {
                return Ok(());
            }
            if self.kind() == Kind::End {
                return Err(self.expected("`}`"));
            }
        }
    }

    /// The name that a definition has, or else the next number.
    fn new_name(&mut self, token: Option<Token>) -> Result<Name> {
        let next = self.scope.next_number;
        let name = token.map(|token| self.name(token)).transpose()?;
        let name = name.filter(|name| name.text() != Some("")).unwrap_or(Name::Number(next));
        let token = token.unwrap_or(self.peek());
        if let Name::Number(number) = name {
            if number < next {
                let message = format!("numbers must rise: this one has to be {next} or more");
                return Err(Error::at(token, message));
            }
            self.scope.next_number = number.saturating_add(1);
        }
        if self.scope.awaited.remove(&name).is_none() && self.scope.locals.contains_key(&name) {
            return Err(Error::at(token, format!("`%{name}` is defined twice")));
        }
        Ok(name)
    }

    fn bind(&mut self, name: Name, value: Value) {
        if let Name::Number(number) = name {
            self.scope.source.numbers.insert(value, number);
        }
        self.scope.locals.insert(name, Local::Value(value));
    }

    fn block(&mut self) -> Result<()> {
        let (first, label) = (self.peek(), self.eat_kind(Kind::Label));
        let name = self.new_name(label)?;
        let id = self.label_named(first, name.clone())?;
        let block = self.function.blocks.push(Block::labelled(name));
        self.scope.labels[id] = block;
        if label.is_none() && block != BlockId::ENTRY {
            self.scope.source.unlabelled.push((block, first.span().start));
        }
        loop {
            if self.is(b'}') || matches!(self.kind(), Kind::Label | Kind::End) {
                return Err(self.expected("a terminator, such as `ret` or `br`"));
            }
            let id = self.statement()?;
            self.function.place(id, Position::EndOf(block));
            if self.function[id].op.is_terminator() {
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Result<InstId> {
        let (first, result) = (self.peek(), self.eat_kind(Kind::Local));
        if result.is_some() {
            self.expect(b'=')?;
        }
        let inst = self.instruction()?;
        let id = match (inst.ty == TypeId::VOID, result) {
            (true, Some(_)) => {
                return Err(Error::at(first, "this instruction has no result to name"));
            }
            (true, None) => self.function.allocate(inst),
            (false, _) => self.define_result(first, result, inst)?,
        };
        let span = self.span_from(first);
        self.function.locations[id] = Some(self.lines.locate(span.clone()));
        self.scope.source.insts.push((id, span));
        Ok(id)
    }

    fn define_result(
        &mut self,
        first: Token,
        result: Option<Token>,
        mut inst: Inst,
    ) -> Result<InstId> {
        let name = self.new_name(result)?;
        inst.name = name.text().map(Into::into);
        let id = match self.scope.locals.get(&name) {
            Some(&Local::Value(Value::Inst(id))) => {
                self.check_type(first, inst.ty, self.function[id].ty)?;
                self.function[id] = inst;
                id
            }
            Some(_) => return Err(Error::at(first, format!("`%{name}` is used as a block"))),
            None => self.function.allocate(inst),
        };
        self.bind(name, id.into());
        Ok(id)
    }

    /// A value that is used before its definition gets its id now.
    pub fn local(&mut self, ty: TypeId) -> Result<Value> {
        if !self.scope.is_open {
            return Err(self.expected("a constant"));
        }
        let token = self.next();
        let name = self.name(token)?;
        match self.scope.locals.get(&name) {
            Some(&Local::Value(value)) => {
                self.check_type(token, self.type_of(value), ty).map(|()| value)
            }
            Some(Local::Label(_)) => {
                Err(Error::at(token, format!("`%{name}` is a block, not a value")))
            }
            None => {
                let value = self.function.allocate(Inst::new(Op::Unreachable, ty)).into();
                self.scope.awaited.insert(name.clone(), token);
                self.scope.locals.insert(name, Local::Value(value));
                Ok(value)
            }
        }
    }

    fn label_named(&mut self, token: Token, name: Name) -> Result<BlockId> {
        let labels = &mut self.scope.labels;
        match self
            .scope
            .locals
            .entry(name)
            .or_insert_with(|| Local::Label(labels.push(BlockId::ENTRY)))
        {
            Local::Label(id) => Ok(*id),
            Local::Value(_) => {
                Err(Error::at(token, "one name is used for a block and for a value"))
            }
        }
    }

    /// `%name`, as a block.
    pub fn bare_label(&mut self) -> Result<BlockId> {
        let token = self.expect_kind(Kind::Local, "a block")?;
        let name = self.name(token)?;
        if !self.scope.locals.contains_key(&name) {
            self.scope.awaited.insert(name.clone(), token);
        }
        self.label_named(token, name)
    }

    /// `label %name`.
    pub fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.bare_label()
    }
}
