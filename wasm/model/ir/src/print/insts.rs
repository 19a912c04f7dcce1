//! Instructions.

use super::Printer;
use crate::{Atomic, BlockId, Call, Clause, Inst, InstId, Op, Tail, TypeId, Value};

/// What starts the later lines of an `invoke` or a `landingpad`.
const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    pub(super) fn inst(&mut self, id: InstId) {
        let inst = &self.current()[id];
        if inst.ty != TypeId::VOID {
            self.list(("", " = "), [id.into()], Self::value);
        }
        match &inst.op {
            Op::Debug { kind, args } => {
                let args = args.iter().copied().map(Value::Metadata);
                self.list((&format!("#dbg_{kind}("), ")"), args, Self::value);
            }
            Op::Load { atomic: Some(_), .. } | Op::Store { atomic: Some(_), .. } => {
                put!(self, "{} atomic", inst.op.keyword());
                self.flags(inst.flags);
            }
            op => {
                op.as_call()
                    .and_then(|call| call.tail)
                    .into_iter()
                    .for_each(|t| put!(self, "{t} "));
                self.opcode(op, inst.flags);
            }
        }
        self.operands(inst);
        self.memory_details(inst);
        self.attachments(&inst.metadata, ", ");
    }

    fn operands(&mut self, inst: &Inst) {
        match &inst.op {
            Op::Debug { .. } | Op::Unreachable | Op::Fence(_) => {}
            Op::Binary { lhs, rhs, .. } | Op::ICmp { lhs, rhs, .. } | Op::FCmp { lhs, rhs, .. } => {
                self.list((" ", " "), [self.type_of(*lhs)], Self::ty);
                self.list(("", ""), [*lhs, *rhs], Self::value);
            }
            Op::Phi(incoming) => {
                self.list((" ", " "), [inst.ty], Self::ty);
                self.list(("", ""), incoming, |printer, &(value, block)| {
                    printer.list(("[ ", ", "), [value], Self::value);
                    printer.list(("", " ]"), [block], Self::block_name);
                });
            }
            Op::Alloca { allocated, count, .. } => {
                self.list((" ", ""), [*allocated], Self::ty);
                self.list((if count.is_some() { ", " } else { "" }, ""), *count, Self::typed);
            }
            Op::Load { ptr, .. } => {
                self.list((" ", ", "), [inst.ty], Self::ty);
                self.typed(*ptr);
            }
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => self.call(call),
            Op::Ret(None) => self.put(" void"),
            Op::Br(_) => {}
            Op::LandingPad { cleanup, clauses } => self.landing_pad(inst.ty, *cleanup, clauses),
            Op::CatchSwitch { parent, .. } => self.list((" within ", ""), [*parent], Self::value),
            Op::CatchPad { parent, args } | Op::CleanupPad { parent, args } => {
                self.list((" within ", ""), [*parent], Self::value);
                self.list((" [", "]"), args.iter().copied(), Self::typed);
            }
            Op::CatchRet { pad, .. } | Op::CleanupRet { pad, .. } => {
                self.list((" from ", ""), [*pad], Self::value);
            }
            op => {
                self.put(" ");
                self.typed_operands(op, inst.ty);
            }
        }
        self.destinations(&inst.op);
    }

    fn labels(&mut self, around: (&str, &str), blocks: &[BlockId]) {
        self.list(around, blocks, |printer, &block| {
            printer.list(("label ", ""), [block], Self::block_name)
        });
    }

    fn destinations(&mut self, op: &Op) {
        match op {
            Op::Br(target) => self.labels((" ", ""), &[*target]),
            Op::CondBr { if_true, if_false, .. } => self.labels((", ", ""), &[*if_true, *if_false]),
            Op::Switch { default, cases, .. } => {
                self.labels((", ", " ["), &[*default]);
                for &(value, block) in cases {
                    self.list(("\n    ", ""), [value], Self::typed);
                    self.labels((", ", ""), &[block]);
                }
                self.put("\n  ]");
            }
            Op::IndirectBr { targets, .. } => self.labels((", [", "]"), targets),
            Op::Invoke { normal, unwind, .. } => {
                self.labels((&format!("{CONTINUATION}to "), ""), &[*normal]);
                self.unwind(Some(*unwind));
            }
            Op::CallBr { normal, indirect, .. } => {
                self.labels((&format!("{CONTINUATION}to "), ""), &[*normal]);
                self.labels((" [", "]"), indirect);
            }
            Op::CatchSwitch { handlers, unwind, .. } => {
                self.labels((" [", "]"), handlers);
                self.unwind(*unwind);
            }
            Op::CatchRet { target, .. } => self.labels((" to ", ""), &[*target]),
            Op::CleanupRet { unwind, .. } => self.unwind(*unwind),
            _ => {}
        }
    }

    fn unwind(&mut self, target: Option<BlockId>) {
        self.labels(
            (" unwind ", if target.is_some() { "" } else { "to caller" }),
            target.as_slice(),
        );
    }

    fn landing_pad(&mut self, ty: TypeId, cleanup: bool, clauses: &[Clause]) {
        self.list((" ", ""), [ty], Self::ty);
        self.put_if(cleanup, &format!("{CONTINUATION}cleanup"));
        for clause in clauses {
            let (word, value) = match *clause {
                Clause::Catch(value) => ("catch", value),
                Clause::Filter(value) => ("filter", value),
            };
            put!(self, "{CONTINUATION}{word} ");
            self.typed(value);
        }
    }

    /// The ordering, the alignment and the address space.
    fn memory_details(&mut self, inst: &Inst) {
        let (atomic, written) = match &inst.op {
            Op::Alloca { align, .. } => (None, *align),
            Op::Load { align, atomic, .. } | Op::Store { align, atomic, .. } => {
                (atomic.as_ref(), *align)
            }
            Op::CmpXchg { align, atomic, .. } | Op::AtomicRmw { align, atomic, .. } => {
                (Some(atomic), *align)
            }
            Op::Fence(atomic) => (Some(atomic), None),
            _ => return,
        };
        if let Some(Atomic { ordering, scope }) = atomic {
            scope.iter().for_each(|scope| put!(self, " syncscope(\"{scope}\")"));
            put!(self, " {ordering}");
        }
        if let Op::CmpXchg { failure, .. } = inst.op {
            put!(self, " {failure}");
        }
        let is_as_written = self.is_old() || self.is_in_place || self.module.layout().is_guess;
        let align =
            if is_as_written { written } else { self.module.alignment(self.current(), inst) };
        align.into_iter().for_each(|align| put!(self, ", align {align}"));
        if let (Op::Alloca { .. }, Some(space @ 1..)) =
            (&inst.op, self.module.types.address_space(inst.ty))
        {
            put!(self, ", addrspace({space})");
        }
    }

    fn call(&mut self, call: &Call) {
        let types = &self.module.types;
        call.convention.iter().for_each(|word| put!(self, " {word}"));
        self.attributes(call.result_attributes);
        let space = types.address_space(self.type_of(call.callee)).unwrap_or(0);
        if space != 0 || self.module.layout().program_space != 0 {
            put!(self, " addrspace({space})");
        }
        let (result, _, variadic) =
            types.as_function(call.signature).unwrap_or((call.signature, &[], true));
        self.list((" ", " "), [if variadic { call.signature } else { result }], Self::ty);
        self.value(call.callee);
        self.list(("(", ""), &call.args, |printer, argument| {
            printer.ty(printer.type_of(argument.value));
            printer.attributes(argument.attributes);
            printer.list((" ", ""), [argument.value], Self::value);
        });
        let caller = types.as_function(self.module.globals[self.current().global].ty);
        self.close_params(
            call.tail == Some(Tail::Must) && caller.is_some_and(|(.., variadic)| variadic),
        );
        self.function_attributes(call.attributes);
        if !call.bundles.is_empty() {
            self.list((" [ ", " ]"), &call.bundles, |printer, bundle| {
                let open = format!("\"{}\"(", bundle.tag);
                printer.list((&open, ")"), bundle.values.iter().copied(), Self::typed);
            });
        }
    }
}
