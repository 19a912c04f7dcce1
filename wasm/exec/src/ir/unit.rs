//! One side's module. Its globals are looked up, and its functions decoded, when a run needs them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{Function, Global, GlobalId, GlobalKind, Module};
use rustc_hash::FxHashMap;

use super::attributes::{Header, unknown_in_header};
use super::body::Body;
use super::constants::Image;
use super::decode::Decoder;
use super::memory::Kind;
use crate::Processor;

/// With these, another module may bring another definition.
const REPLACEABLE: [&str; 4] = ["weak", "linkonce", "common", "extern_weak"];

pub struct Unit {
    pub module: Arc<Module>,
    /// For a function that was dumped by itself: the module as it was at the start.
    pub stale: Option<Arc<Module>>,
    pub triple: String,
    pub processor: Option<&'static dyn Processor>,
    symbols: RefCell<FxHashMap<Rc<str>, Option<Rc<Symbol>>>>,
}

pub struct Symbol {
    pub name: Rc<str>,
    pub kind: Kind,
    pub size: Option<u64>,
    /// Only if it states one.
    pub align: Option<u64>,
    pub is_local: bool,
    /// Its address does not matter, only what it holds.
    pub is_mergeable: bool,
    /// It is as it was at the start, which it need not be now.
    pub is_stale: bool,
    /// No other module can replace its body or its initial value.
    pub is_final: bool,
    /// An error names an attribute without semantics.
    pub header: Option<Result<Header, String>>,
    pub convention: Option<String>,
    id: GlobalId,
    body: OnceCell<Option<Result<Rc<Body>, String>>>,
    image: OnceCell<Option<Rc<Image>>>,
}

pub fn is_replaceable(global: &Global) -> bool {
    REPLACEABLE.iter().any(|word| global.has_qualifier(word))
}

impl Unit {
    pub fn new(module: Module, stale: Option<Arc<Module>>, triple: &str) -> Self {
        let triple = module.triple().unwrap_or(triple).to_owned();
        let processor = crate::processor::of(passlens_isa::Target::from_triple(&triple));
        Self { module: module.into(), stale, triple, processor, symbols: RefCell::default() }
    }

    /// By its name without `@`.
    pub fn symbol(&self, name: &str) -> Option<Rc<Symbol>> {
        if let Some(known) = self.symbols.borrow().get(name) {
            return known.clone();
        }
        let name: Rc<str> = name.into();
        let stale = || Symbol::find(self.stale.as_ref()?, &name, true);
        let symbol = Symbol::find(&self.module, &name, false).or_else(stale).map(Rc::new);
        self.symbols.borrow_mut().insert(name, symbol.clone());
        symbol
    }

    fn module_of(&self, symbol: &Symbol) -> &Module {
        self.stale.as_ref().filter(|_| symbol.is_stale).unwrap_or(&self.module)
    }

    /// `None` if it has none that a call is sure to get.
    pub fn body(&self, symbol: &Symbol) -> Option<Result<Rc<Body>, String>> {
        let decode = || {
            let module = self.module_of(symbol);
            let function = module.functions.iter().find(|it| it.global == symbol.id)?;
            symbol.is_final.then(|| Body::new(self, module, function, &[]).map(Rc::new))
        };
        symbol.body.get_or_init(decode).clone()
    }

    /// The initial value of a variable.
    pub fn image(&self, symbol: &Symbol) -> Option<Rc<Image>> {
        let decode = || {
            let module = self.module_of(symbol);
            let GlobalKind::Variable(variable) = &module.globals[symbol.id].kind else {
                return None;
            };
            Decoder::new(self, module, &Function::default())
                .image(variable.initializer?)
                .map(Rc::new)
        };
        symbol.image.get_or_init(decode).clone()
    }
}

impl Symbol {
    fn find(module: &Module, name: &Rc<str>, is_stale: bool) -> Option<Self> {
        let id = module.global(name)?;
        let global = &module.globals[id];
        let (kind, is_given) = match &global.kind {
            GlobalKind::Variable(it) => {
                let kind = if it.is_constant { Kind::Constant } else { Kind::Variable };
                (kind, it.initializer.is_some() && !it.externally_initialized)
            }
            GlobalKind::Function(_) | GlobalKind::IFunc(_) => (Kind::Function, true),
            GlobalKind::Alias(_) => (Kind::Variable, false),
            GlobalKind::Missing => return None,
        };
        let is_final = is_given && !is_replaceable(global);
        // An array that is only declared may be of any length.
        let size = module.size_of(global.ty).filter(|&size| size > 0 || is_final);
        let header = Header::of_function(module, id);
        Some(Self {
            name: name.clone(),
            kind,
            size,
            align: global.align.filter(|_| kind != Kind::Function),
            is_local: global.is_local(),
            is_mergeable: global.is_local() || global.has_qualifier("unnamed_addr"),
            is_stale,
            is_final,
            header: header.map(|it| unknown_in_header(module, id).map_or(Ok(it), Err)),
            convention: global.signature().and_then(|it| it.convention.clone()),
            id,
            body: OnceCell::new(),
            image: OnceCell::new(),
        })
    }
}
