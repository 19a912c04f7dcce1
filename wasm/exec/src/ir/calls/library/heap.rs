//! `malloc`, `new` and their kin, and whatever has an `allockind`.
//!
//! Whether an allocation may fail is an input. If it may, whether it does is each side's choice.

use crate::Bits;
use crate::bits::ones;
use crate::ir::attributes::Allocator;
use crate::ir::calls::Invocation;
use crate::ir::frame::Blame;
use crate::ir::layout::Lanes;
use crate::ir::memory::{Base, Kind, Life, ObjectId, Place, Provenance};
use crate::ir::step::Step;

/// What `malloc` aligns to.
const ALIGNMENT: u64 = 16;
/// The size of an allocation that does not say.
const UNSTATED_SIZE: u128 = 1 << 12;

pub fn run(name: &str, signature: &str, call: &Invocation, x: &mut Step) -> Option<Lanes> {
    let number = |x: &mut Step, input: usize| x.frame.known(x.scalar(input), "a size");
    let is_new = ["_Znw", "_Zna", "??2@", "??_U@"].iter().any(|it| name.starts_with(it));
    let is_delete = ["_ZdlPv", "_ZdaPv", "??3@", "??_V@"].iter().any(|it| name.starts_with(it));
    let stated_align = call.header.result.promise.align;
    let mut request =
        Request { size: 0, align: stated_align.into(), base: Base::Undef, may_fail: true };
    request.size = match (name, signature) {
        ("malloc" | "vec_malloc", "pi") => number(x, 0),
        ("calloc" | "vec_calloc", "pii") => {
            request.base = Base::Zero;
            number(x, 0).saturating_mul(number(x, 1))
        }
        ("aligned_alloc" | "memalign", "pii") => {
            request.align = request.align.max(number(x, 0));
            number(x, 1)
        }
        ("realloc" | "vec_realloc", "ppi") => {
            request.size = number(x, 1);
            return Some(vec![reallocate(x, 0, request)]);
        }
        ("free" | "vec_free", "vp") => return release(x, 0),
        _ if is_delete && signature.starts_with("vp") => return release(x, 0),
        _ if is_new && signature.starts_with("pi") => {
            request.may_fail = name.contains("nothrow");
            if name.contains("align_val_t") {
                request.align = request.align.max(number(x, 1));
            }
            number(x, 0)
        }
        _ => return by_attributes(signature, call, x, request),
    };
    Some(vec![allocate(x, &request)])
}

struct Request {
    size: u128,
    align: u128,
    base: Base,
    may_fail: bool,
}

fn by_attributes(
    signature: &str,
    call: &Invocation,
    x: &mut Step,
    mut request: Request,
) -> Option<Lanes> {
    let parameters = &call.header.parameters;
    let old = parameters.iter().position(|it| it.is_allocation);
    let align = parameters.iter().position(|it| it.is_alignment).map_or(0, |it| x.scalar(it).value);
    request.size = call.allocated_size().unwrap_or(UNSTATED_SIZE);
    request.align = request.align.max(align);
    match call.header.manner.allocator.filter(|_| !call.is_library)? {
        Allocator::Frees if signature.starts_with('v') => release(x, old?),
        Allocator::Reallocates if signature.starts_with('p') => {
            Some(vec![reallocate(x, old?, request)])
        }
        Allocator::Allocates { is_zeroed } if signature.starts_with('p') => {
            request.base = if is_zeroed { Base::Zero } else { Base::Undef };
            Some(vec![allocate(x, &request)])
        }
        _ => None,
    }
}

fn allocate(x: &mut Step, request: &Request) -> Bits {
    let (bits, align) = (x.bits(), request.align.max(ALIGNMENT.into()));
    let is_possible = request.size <= ones(bits - 1)
        && (request.align == 0 || request.align.is_power_of_two())
        && align < 1 << 30;
    if !is_possible && !request.may_fail {
        x.frame.fail(Blame::Limit, "asks `new` for more than there is");
    }
    let may_fail = request.may_fail
        && x.frame.end.is_none()
        && x.frame.scene().deed((0, &"an allocation".into()), &["may fail"], 3) != 0;
    let usual = x.frame.scene().seed / 4 % 2;
    if !is_possible || may_fail && x.frame.choose(2) != usual {
        return Bits::ZERO;
    }
    let name = format!(
        "allocation {}",
        x.frame.objects.all().filter(|it| it.1.kind == Kind::Heap).count() + 1
    );
    x.frame.allocate(
        (Kind::Heap, &name.into()),
        (request.size as u64, align as u64),
        bits,
        request.base.clone(),
    )
}

/// The object that this input may free, and the offset of its start. `None` for null, too.
fn allocation(x: &mut Step, input: usize) -> Option<(ObjectId, i64)> {
    let (pointer, bits) = (x.scalar(input), x.input(input).bits());
    let address = Some(x.frame.known(pointer, "an address") as u64)
        .filter(|&it| it != 0 && x.frame.end.is_none())?;
    let id = x.frame.resolve(pointer, bits);
    x.frame.forbid(id.is_none(), "frees what was not allocated");
    let (id, is_second) = (id?, x.frame.is_second());
    let is_forbidden =
        x.frame.guards.stack.iter().any(|it| it.manner.never_frees && id < it.first_local);
    let object = x.frame.object(id);
    let (offset, kind, life) = (object.offset_of(address), object.kind, object.life);
    x.frame.forbid(life != Life::Alive, "frees what is already freed");
    x.frame.forbid(is_forbidden, "frees memory in a function that is `nofree`");
    x.frame.forbid(
        !(kind == Kind::Input || kind == Kind::Heap && offset == 0),
        "frees what was not allocated",
    );
    if kind == Kind::Input {
        let mut scene = x.frame.scene();
        let outer = scene.outer(id);
        let is_start = outer.hull.as_ref().is_none_or(|hull| hull.start >= offset);
        let is_start = if is_second {
            outer.freed_at == Some(offset)
        } else {
            is_start && *outer.freed_at.get_or_insert(offset) == offset
        };
        drop(scene);
        if !is_start {
            x.frame.fail(Blame::Function, "frees what need not have been allocated");
        }
    }
    x.frame.end.is_none().then_some((id, offset))
}

fn free(x: &mut Step, id: ObjectId) {
    x.frame.object(id).life = Life::Over;
    x.frame.reset(id, Base::Poison);
}

fn release(x: &mut Step, input: usize) -> Option<Lanes> {
    allocation(x, input).into_iter().for_each(|(id, _)| free(x, id));
    Some(vec![])
}

fn reallocate(x: &mut Step, input: usize, request: Request) -> Bits {
    let Some((old, start)) = allocation(x, input) else { return allocate(x, &request) };
    let new = if request.size == 0 { Bits::ZERO } else { allocate(x, &request) };
    if Provenance::of(new).is_local() {
        let size = (request.size as u64).min(x.frame.object(old).size.unwrap_or(u64::MAX));
        x.frame.copy(Place::inside(Provenance::of(new).object, 0), Place::inside(old, start), size);
    }
    if new != Bits::ZERO || request.size == 0 {
        free(x, old);
    }
    new
}
