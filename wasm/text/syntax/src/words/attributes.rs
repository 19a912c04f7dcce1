//! The keywords of attributes, in the order that LLVM prints them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What may follow a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeForm {
    Flag,
    Type,
    Int,
    Detailed,
}

const FLAGS: &str = "allocalign allocptr alwaysinline argmemonly builtin cold convergent \
    coro_only_destroy_when_complete coro_elide_safe dead_on_return dead_on_unwind \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable immarg inreg \
    inaccessiblememonly inaccessiblemem_or_argmemonly inlinehint jumptable minsize mustprogress \
    naked nest noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison \
    nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge noprofile \
    norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind \
    nonlazybind nonnull null_pointer_is_valid optforfuzzing optdebug optsize optnone \
    presplitcoroutine readnone readonly returned returns_twice signext safestack sanitize_address \
    sanitize_alloc_token sanitize_hwaddress sanitize_memtag sanitize_memory \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq \
    sspstrong strictfp swiftasync swifterror swiftself willreturn writable writeonly zeroext";

const KEYWORDS: [(AttributeForm, &str); 8] = [
    (AttributeForm::Flag, FLAGS),
    (AttributeForm::Type, "byref byval elementtype inalloca preallocated sret"),
    (AttributeForm::Int, "align"),
    (AttributeForm::Detailed, "allockind allocsize captures"),
    (AttributeForm::Int, "dereferenceable dereferenceable_or_null"),
    (AttributeForm::Detailed, "memory nofpclass"),
    (AttributeForm::Int, "alignstack"),
    (AttributeForm::Detailed, "uwtable vscale_range range initializes"),
];

/// The function attributes that `memory(…)` replaced: those that say how, then where.
pub const OLD_MEMORY_ATTRIBUTES: [(&[&str], &str); 12] = [
    (&["readnone"], "none"),
    (&["readonly", "argmemonly"], "argmem: read"),
    (&["readonly", "inaccessiblememonly"], "inaccessiblemem: read"),
    (&["readonly", "inaccessiblemem_or_argmemonly"], "argmem: read, inaccessiblemem: read"),
    (&["writeonly", "argmemonly"], "argmem: write"),
    (&["writeonly", "inaccessiblememonly"], "inaccessiblemem: write"),
    (&["writeonly", "inaccessiblemem_or_argmemonly"], "argmem: write, inaccessiblemem: write"),
    (&["readonly"], "read"),
    (&["writeonly"], "write"),
    (&["argmemonly"], "argmem: readwrite"),
    (&["inaccessiblememonly"], "inaccessiblemem: readwrite"),
    (&["inaccessiblemem_or_argmemonly"], "argmem: readwrite, inaccessiblemem: readwrite"),
];

/// A keyword's place in the order, the keyword itself, and its form.
pub fn attribute_form(word: &str) -> Option<(usize, &'static str, AttributeForm)> {
    static TABLE: LazyLock<FxHashMap<&str, (usize, AttributeForm)>> = LazyLock::new(|| {
        let all =
            KEYWORDS.iter().flat_map(|&(form, words)| words.split(' ').map(move |w| (w, form)));
        all.enumerate().map(|(rank, (word, form))| (word, (rank, form))).collect()
    });
    TABLE.get_key_value(word).map(|(&word, &(rank, form))| (rank, word, form))
}
