//! Calls: of intrinsics, of functions with a body, of library routines, and of the unknown.

mod answers;
mod assumptions;
mod events;
mod library;
mod reach;
mod recorded;
mod unknown;
mod varargs;

use std::rc::Rc;

pub use events::{Access, AccessKind, History};
pub use library::is_known_to_llvm;
use passlens_ir::{Attribute, Call, Constant, Inst, Intrinsic, Metadata, Op, Value};
pub use unknown::Record;
pub use varargs::Varargs;

use super::activation::Activation;
use super::attributes::{Effects, Header, Manner, Passing};
use super::decode::{Decoded, Decoder};
use super::frame::{Blame, Doubt};
use super::instruction::{Nature, Semantics, Slot, does};
use super::intrinsics;
use super::layout::{Lanes, Layout};
use super::memory::{Kind, Provenance};
use super::promises::Promise;
use super::step::{Input, Step};
use crate::Bits;
use crate::world::End;

/// A call instruction.
pub struct Site {
    /// Without `@`. With none, the last operand points to it.
    callee: Option<Rc<str>>,
    header: Header,
    arguments: Vec<Rc<Layout>>,
    convention: Option<String>,
    /// The names that `!callees` lists.
    listed: Option<Vec<String>>,
}

/// A call that is being made.
pub struct Invocation<'a> {
    /// As a message names it: `@f`, or an address.
    pub callee: Rc<str>,
    pub header: Header,
    pub arguments: Vec<Slot>,
    pub layouts: &'a [Rc<Layout>],
    /// LLVM knows more of it than its attributes say.
    pub is_library: bool,
}

impl Decoder<'_> {
    pub fn call(&mut self, inst: &Inst, call: &Call) -> Result<Decoded, String> {
        let module = self.module;
        let arguments = call.args.iter().map(|it| self.layout_of(it.value));
        let mut site = Site {
            arguments: arguments.collect::<Result<_, _>>()?,
            callee: None,
            header: Header::of_call(module, call),
            convention: call.convention.clone(),
            listed: self.listed_callees(inst),
        };
        site.header.result.promise.add(&Promise::of_metadata(module, inst).0);
        let mut decoded = match module.intrinsic(call) {
            Some(name) => self.intrinsic(name, call, site)?,
            None => self.function_call(call, site),
        };
        if let Op::Invoke { normal, unwind, .. } = inst.op {
            decoded.semantics =
                invoking(decoded.semantics, [normal, unwind].map(|it| it.node().index()));
        }
        Ok(decoded)
    }

    fn listed_callees(&self, inst: &Inst) -> Option<Vec<String>> {
        let list = self.module.node(&inst.metadata.iter().find(|it| it.kind == "callees")?.node)?;
        let name = |it: &Metadata| {
            let Metadata::Value(value) = it else { return None };
            let Constant::Global(id) = self.module.as_constant(*value)? else { return None };
            Some(self.module.globals[*id].name.plain())
        };
        list.values().map(name).collect()
    }

    fn function_call(&mut self, call: &Call, mut site: Site) -> Decoded {
        let (module, mut operands) = (self.module, call.values());
        if let Some(bundle) = call.bundles.first() {
            self.doubt =
                Some(format!("passlens does not know what the bundle `\"{}\"` does", bundle.tag));
        }
        if let Some(Constant::InlineAsm(code)) = module.as_constant(call.callee) {
            let name: Rc<str> = format!("asm \"{}\", \"{}\"", code.text, code.constraints).into();
            site.header.manner.never_unwinds |= !code.keywords.contains(&"unwind");
            let semantics = does(move |x| site.as_unknown(x, &name, "inline assembly"));
            return Decoded { name: "asm".into(), operands, nature: Nature::Aware, semantics };
        }
        let callee = module.callee(call).map(|id| &module.globals[id]);
        let callee = callee.filter(|it| !matches!(it.kind, passlens_ir::GlobalKind::Alias(_)));
        site.callee = callee.map(|it| it.name.plain().into());
        operands.extend(callee.is_none().then_some(call.callee));
        let name = site.callee.as_ref().map_or("a pointer".into(), |name| format!("@{name}"));
        Decoded { name, operands, nature: Nature::Aware, semantics: does(move |x| site.call(x)) }
    }

    fn intrinsic(&mut self, name: &str, call: &Call, mut site: Site) -> Result<Decoded, String> {
        let (module, mut operands) = (self.module, call.values());
        let id = module.callee(call).ok_or("a call")?;
        let declared = Manner::of(&module.attributes[module.globals[id].attributes]);
        let is_generic =
            Intrinsic::find(name).is_some() && !name.contains("arm.") && !name.contains("aarch64.");
        let nature = match declared.effects == Effects::NONE && is_generic {
            _ if intrinsics::is_aware_of_undef(name) => Nature::Aware,
            true => Nature::Pure,
            false => Nature::Unaware,
        };
        // The size of an exclusive access is in an attribute, and goes at the end of the name.
        let element = call.args.iter().find_map(|it| {
            match module.attributes[it.attributes].get("elementtype") {
                Some(&Attribute::Type(_, ty)) if name.ends_with("xr") => module.bits_of(ty),
                _ => None,
            }
        });
        let own = element.map_or(name.to_owned(), |bits| format!("{name}.{bits}"));
        let shown = format!("llvm.{name}");
        let run = match name.strip_prefix("experimental.constrained.") {
            _ if name == "assume" && !call.bundles.is_empty() => {
                operands.extend(call.bundles.iter().flat_map(|it| &it.values));
                assumptions::decode(&call.bundles)
            }
            Some(operation) => {
                let text = |it: &Value| match it {
                    Value::Metadata(id) => match &self.function.metadata[*id] {
                        Metadata::Text(text) => Some(text.as_str()),
                        _ => None,
                    },
                    _ => None,
                };
                intrinsics::decode_constrained(
                    operation,
                    &operands.iter().filter_map(text).collect::<Vec<_>>(),
                )
            }
            None => does(move |x| intrinsics::run(&own, x)),
        };
        site.header.manner.add(declared);
        let has_promises = site.header.parameters.iter().any(|it| !it.promise.is_empty());
        let (full, what): (Rc<str>, _) =
            (format!("@{}", module.globals[id].name.plain()).into(), format!("`{shown}`"));
        let is_block = name.starts_with("mem");
        let semantics = does(move |x| {
            let is_on_stack = is_block && site.passes_stack_in_tail(x) && x.scalar(2) != Bits::ZERO;
            x.frame.forbid(is_on_stack, "passes an `alloca` to a `tail` call");
            // An argument that breaks a promise has become poison.
            let is_changed = |arguments: &Vec<Slot>, x: &Step| {
                arguments.iter().zip(&x.inputs).any(|(a, b)| a.lanes != b.lanes)
            };
            let lanes = match has_promises.then(|| site.pass(x, &site.header)) {
                Some(arguments) if is_changed(&arguments, x) => {
                    let inputs = arguments.iter().zip(&site.arguments).map(|(it, layout)| {
                        Input::new(&it.lanes, layout.form()).with_undef(it.has_undef)
                    });
                    x.on(inputs.collect(), &run)
                }
                _ => run(x),
            };
            let Some(lanes) = lanes else { return site.as_unknown(x, &full, &what) };
            if site.header.result.promise.is_empty() {
                return Some(lanes);
            }
            let fitted = lanes.iter().zip(x.result.forms()).map(|(&lane, form)| form.fit(lane));
            let value = Slot::of(fitted.collect(), x.has_undef);
            Some(x.receive(value, &site.header))
        });
        Ok(Decoded { name: shown, operands, nature, semantics })
    }
}

/// Goes on in the first block, or in the second if the call unwinds.
fn invoking(call: Semantics, [normal, unwind]: [usize; 2]) -> Semantics {
    does(move |x| {
        let depth = x.frame.guards.stack.len();
        x.frame.guards.stack.last_mut()?.catches = true;
        let lanes = call(x);
        x.frame.guards.stack[depth - 1].catches = false;
        let has_unwound = x.frame.end.take_if(|end| *end == End::Unwound).is_some();
        x.frame.jump = Some(if has_unwound { unwind } else { normal });
        lanes
    })
}

impl Site {
    fn passes_stack_in_tail(&self, x: &Step) -> bool {
        let own = x.frame.guards.stack.last().map_or(0, |it| it.first_local);
        let is_own = |(input, passing): (&Input, &Passing)| {
            let id = Provenance::of(input.at(0)).object;
            let is_pointer = input.form.is_pointer() && input.at(0).is_defined();
            let object = x.frame.objects.get(id).filter(|_| is_pointer && passing.copy.is_none());
            id >= own && object.is_some_and(|it| it.kind == Kind::Stack)
        };
        self.header.manner.is_tail && x.inputs.iter().zip(&self.header.parameters).any(is_own)
    }

    /// The arguments, held to their promises.
    fn pass(&self, x: &mut Step, header: &Header) -> Vec<Slot> {
        let mut arguments: Vec<_> =
            x.inputs.iter().take(self.arguments.len()).map(|&it| Slot::copied(it)).collect();
        let promises = header.parameters.iter().map(|it| &it.promise).zip(&self.arguments);
        for ((slot, (promise, layout)), number) in arguments.iter_mut().zip(promises).zip(1..) {
            if !promise.is_empty() {
                promise.apply(x.frame, layout, slot, &format!("argument {number}"));
            }
        }
        arguments
    }

    /// What has no semantics here is an unknown call. That can clear a pair, but not blame it.
    fn as_unknown(&self, x: &mut Step, name: &Rc<str>, what: &str) -> Option<Lanes> {
        if x.frame.is_flat() {
            x.frame.stop(End::Unsupported(what.into()));
            return None;
        }
        x.frame.doubt = Some(Doubt::Lacking(what.into()));
        let (header, arguments) = (self.header.clone(), self.pass(x, &self.header));
        let layouts = &self.arguments;
        let call =
            Invocation { callee: name.clone(), header, arguments, layouts, is_library: true };
        let value = x.frame.call_unknown(&call, x.result);
        Some(x.receive(value, &call.header))
    }

    /// The name of the callee without `@`, or its address.
    fn target(&self, x: &mut Step) -> Result<Rc<str>, u64> {
        if let Some(name) = &self.callee {
            return Ok(name.clone());
        }
        let input = x.input(self.arguments.len());
        let pointer = input.at(0);
        let address = x.frame.known(pointer, "a callee") as u64;
        x.frame.forbid(address == 0 && !x.frame.is_null_valid(input.form), "calls a null pointer");
        let object =
            x.frame.end.is_none().then(|| x.frame.resolve(pointer, input.bits())).flatten();
        let object = object.map(|id| x.frame.object(id)).filter(|it| it.kind != Kind::Input);
        let name = match object
            .map(|it| (it.kind, it.offset_of(address), it.name.get(1..).unwrap_or_default().into()))
        {
            Some((Kind::Function, 0, name)) => Ok(name),
            None if Provenance::of(pointer) != Provenance::NOTHING => Err(address),
            _ => {
                x.frame.fail(Blame::Input, "calls what is no function");
                Err(address)
            }
        };
        let is_listed = |list: &Vec<String>| {
            name.as_ref().is_ok_and(|name: &Rc<str>| list.iter().any(|it| **it == **name))
        };
        if !self.listed.as_ref().is_none_or(is_listed) {
            x.frame.fail(Blame::Input, "calls a function that `!callees` does not list");
        }
        name
    }

    fn call(&self, x: &mut Step) -> Option<Lanes> {
        if x.frame.is_flat() {
            return recorded::call(self, x);
        }
        let (target, unit) = (self.target(x), x.frame.unit());
        let own = target.as_ref().ok().and_then(|name| unit.symbol(name));
        // A pointer may lead to a function that only the other side names.
        let units = x.frame.setting.units.clone();
        let of_other = || units.iter().find_map(|it| it.symbol(target.as_ref().ok()?));
        let symbol = own.clone().or_else(of_other);
        if self.passes_stack_in_tail(x) && !x.frame.is_second() {
            x.frame.doubt_of_undefined = Some("the first side passes an `alloca` to a `tail` call");
        }
        let is_library = target.as_ref().is_ok_and(|name| library::is_known_to_llvm(name));
        let mut header = self.header.clone();
        match symbol.as_ref().and_then(|it| it.header.as_ref()) {
            Some(Ok(declared)) => header.add(declared),
            Some(Err(what)) => x.frame.stop(End::Unsupported(what.clone())),
            None if target.is_ok() => {
                x.frame.distrust(|| "the dump lacks the declaration of a callee".into())
            }
            None => {}
        }
        if symbol.as_ref().is_some_and(|it| it.header.is_some() && it.convention != self.convention)
        {
            x.frame.fail(Blame::Limit, "calls a function with another calling convention");
        }
        if x.frame.end.is_some() {
            return Some(vec![]);
        }
        if let Some((symbol, body)) = own.as_ref().and_then(|it| Some((it, unit.body(it)?))) {
            if symbol.is_stale || is_library {
                x.frame.distrust(|| {
                    format!("LLVM may know more of `@{}` than its body here shows", symbol.name)
                });
            }
            return self.enter(x, body, header);
        }
        let callee =
            target.as_ref().map_or_else(|at| format!("{at:#x}"), |name| format!("@{name}")).into();
        if let Some(name) = target.as_ref().ok().filter(|_| is_library) {
            library::share_knowledge(x.frame, name, &mut header);
        }
        let arguments = self.pass(x, &header);
        let call = Invocation { callee, header, arguments, layouts: &self.arguments, is_library };
        let value = match library::run(&call, x) {
            _ if x.frame.end.is_some() => return Some(vec![]),
            Some(value) => value,
            None => x.frame.call_unknown(&call, x.result),
        };
        Some(x.receive(value, &call.header))
    }

    fn enter(
        &self,
        x: &mut Step,
        body: Result<Rc<super::Body>, String>,
        header: Header,
    ) -> Option<Lanes> {
        let body = body.map_err(|what| x.frame.stop(End::Unsupported(what))).ok()?;
        let is_alike = |a: &Layout, b: &Layout| a.leaves == b.leaves;
        let (given, wanted) = (self.arguments.len(), body.parameters.len());
        let fits = (given == wanted || given > wanted && body.is_variadic)
            && self.arguments.iter().zip(&body.parameters).all(|(a, b)| is_alike(a, b))
            && is_alike(x.result, &body.result);
        if !fits {
            x.frame.fail(Blame::Limit, "calls a function as one of another type");
            return Some(vec![]);
        }
        let arguments = x.inputs.iter().take(given).map(|&it| Slot::copied(it)).collect();
        match Activation::enter(x.frame, body, header, arguments).finish(x.frame) {
            End::Returned => {}
            end => x.frame.stop(end),
        }
        let value = std::mem::take(&mut x.frame.returned);
        x.has_undef = value.has_undef;
        Some(value.lanes)
    }
}

impl Step<'_> {
    /// The result of a call, held to its promises.
    fn receive(&mut self, mut value: Slot, header: &Header) -> Lanes {
        if self.frame.end.is_none() {
            header.result.promise.apply(
                self.frame,
                self.result,
                &mut value,
                "the result of a call",
            );
        }
        self.has_undef = value.has_undef;
        value.lanes
    }
}
