//! The rules of `arm-mve-vpt`.

passlens_base::rules! {
    BLOCK = Applied "mve.vpt.block" {
        checks: "Up to four predicated instructions get a `VPST` or `VPT`, and are bundled.",
        why: "An MVE instruction is predicated only by the block that it is in.",
        fixture: Some("mve/vpt-blocks.mir"),
    }
    FOLD_COMPARE = Applied "mve.vpt.fold-compare" {
        checks: "The compare that made the mask moves into the `VPT`.",
        why: "A `VPT` compares and opens the block in one.",
        fixture: Some("mve/vpt-blocks.mir"),
    }
    COMPARE_STAYS = Declined "mve.vpt.compare-stays" {
        checks: "The compare stays before the block, because what it compares is overwritten.",
        why: "The `VPT` would compare other values.",
        remedy: "Compare directly before the predicated operations.",
        fixture: Some("mve/vpt-blocks.mir"),
    }
    ELSE = Applied "mve.vpt.else" {
        checks: "A `VPNOT` becomes a change of arms.",
        why: "An else arm inverts the mask for free.",
        fixture: Some("mve/vpt-else.mir"),
    }
    BLOCK_FULL = Declined "mve.vpt.block-full" {
        checks: "A `VPNOT` stays, because the instructions after it do not fit in the block.",
        why: "A block has at most four instructions.",
        remedy: "Keep the then and else arms to four predicated instructions together.",
        fixture: Some("mve/vpt-else.mir"),
    }
}
