//! The rules of `interleaved-access`.

passlens_base::rules! {
    LOAD = Applied "interleaved.load" {
        checks: "A load that only strided shuffles read becomes `vld2`, `vld3` or `vld4`, one for \
            each 128 bits of a field.",
        why: "The instruction separates the fields as it loads them.",
        fixture: Some("ir/complex-mve.ll"),
    }
    STORE = Applied "interleaved.store" {
        checks: "A store of an interleaving shuffle becomes `vst2`, `vst3` or `vst4`.",
        why: "The instruction interleaves the fields as it stores them.",
        fixture: Some("ir/complex-mve.ll"),
    }
    REDIRECT_EXTRACT = Applied "interleaved.redirect-extract" {
        checks: "An extract from the load reads a shuffle instead.",
        why: "The wide load can go only if shuffles are its only users.",
        fixture: None,
    }
    THROUGH_ARITHMETIC = Applied "interleaved.through-arithmetic" {
        checks: "A shuffle of arithmetic on the load is moved before the arithmetic.",
        why: "The shuffles then read the load itself.",
        fixture: Some("ir/stereo.ll"),
    }
    SWITCHED_OFF = Declined "interleaved.switched-off" {
        checks: "`-lower-interleaved-accesses=false` is given.",
        why: "The command asks for it.",
        remedy: "Drop the flag.",
        fixture: None,
    }
    ORDERED = Declined "interleaved.ordered" {
        checks: "The access is volatile or atomic.",
        why: "Such an access must keep its width and its order.",
        remedy: "Use a plain load or store.",
        fixture: Some("ir/not-interleaved.ll"),
    }
    MASKED = Declined "interleaved.masked" {
        checks: "The access is masked.",
        why: "`vldN` and `vstN` take no mask.",
        remedy: "Use a plain load or store.",
        fixture: None,
    }
    OTHER_USER = Declined "interleaved.other-user" {
        checks: "Something else needs the whole vector.",
        why: "After a `vldN` or before a `vstN`, no register holds the interleaved vector.",
        remedy: "Let only the shuffles use the load, and only the store its shuffle.",
        fixture: Some("ir/not-interleaved.ll"),
    }
    NO_VECTOR_UNIT = Declined "interleaved.no-vector-unit" {
        checks: "There is neither NEON nor MVE.",
        why: "Only these two have `vldN` and `vstN`.",
        remedy: "Add `-mattr=+neon` or `-mattr=+mve`.",
        fixture: None,
    }
    FACTOR = Declined "interleaved.factor" {
        checks: "The stride is over 4 on NEON. On MVE it is 3, or over \
            `-mve-max-interleave-factor` (2 by default).",
        why: "No instruction has that stride, or LLVM does not use it by default.",
        remedy: "Interleave 2, 3 or 4 fields on NEON, or 2 or 4 on MVE.",
        fixture: Some("ir/complex-mve.ll"),
    }
    MIXED_SHUFFLES = Declined "interleaved.mixed-shuffles" {
        checks: "The shuffles of a load differ in stride or length.",
        why: "One `vldN` has one stride, and fields of one length.",
        remedy: "Give all shuffles of the load one stride and one length.",
        fixture: None,
    }
    READS_TOO_FAR = Declined "interleaved.reads-too-far" {
        checks: "All the fields together are longer than the load.",
        why: "A `vldN` would read memory that the program does not.",
        remedy: "Load all the fields, if they may be read.",
        fixture: None,
    }
    EXTRACT = Declined "interleaved.extract" {
        checks: "No shuffle before an extract has its lane.",
        why: "The extract would still need the wide load.",
        remedy: "Put a shuffle that takes this lane on every path to the extract.",
        fixture: None,
    }
    LANE_COUNT = Declined "interleaved.lane-count" {
        checks: "The lanes of a stored field are no power of two.",
        why: "Such a field cannot be cut into whole registers.",
        remedy: "Split the store.",
        fixture: None,
    }
    HALF = Declined "interleaved.half" {
        checks: "The elements are `half`, on NEON.",
        why: "LLVM would have to convert the lanes to `float`.",
        remedy: "Move them as `i16`, and bitcast.",
        fixture: None,
    }
    ELEMENT_SIZE = Declined "interleaved.element-size" {
        checks: "The elements do not have 8, 16 or 32 bits.",
        why: "`vldN` and `vstN` exist for these sizes only.",
        remedy: "Use elements of 8, 16 or 32 bits.",
        fixture: Some("ir/not-interleaved.ll"),
    }
    ALIGNMENT = Declined "interleaved.alignment" {
        checks: "On MVE, the access is less aligned than an element.",
        why: "MVE's `vldN` and `vstN` fault on such an address.",
        remedy: "Align the access to the size of an element.",
        fixture: None,
    }
    VECTOR_SIZE = Declined "interleaved.vector-size" {
        checks: "A field is neither a multiple of 128 bits nor, on NEON, 64 bits.",
        why: "Each field has to fill whole registers.",
        remedy: "Make each field a multiple of 128 bits.",
        fixture: Some("ir/not-interleaved.ll"),
    }
    POISON_START = Warning "interleaved.poison-start" {
        checks: "A later `vstN` of a store starts on a poison lane. LLVM 22 indexes the mask \
            wrongly there, often beyond its end; we store the lanes that the mask names.",
        why: "LLVM's own result may store other lanes.",
        fixture: None,
    }
}
