; NaNs, zeros, denormals and fast-math flags.
; Right: each pair gets the verdict that its name starts with.

define float @wrong_adding_zero_loses_a_sign_src(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @wrong_adding_zero_loses_a_sign_tgt(float %x) {
  ret float %x
}

define float @right_adding_zero_under_nsz_src(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @right_adding_zero_under_nsz_tgt(float %x) {
  ret float %x
}

define float @right_nan_has_any_payload_src(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @right_nan_has_any_payload_tgt(float %x) {
  ret float %x
}

define float @wrong_nan_keeps_its_payload_src(float noundef %x) {
  ret float %x
}
define float @wrong_nan_keeps_its_payload_tgt(float noundef %x) {
  %r = fmul float %x, 1.0
  ret float %r
}

define double @wrong_infinity_minus_itself_src(double noundef %x) {
  %r = fsub double %x, %x
  ret double %r
}
define double @wrong_infinity_minus_itself_tgt(double noundef %x) {
  ret double 0.0
}

define double @right_difference_under_nnan_src(double noundef %x) {
  %r = fsub nnan double %x, %x
  ret double %r
}
define double @right_difference_under_nnan_tgt(double noundef %x) {
  ret double 0.0
}

define float @wrong_ninf_added_src(float %x, float %y) {
  %r = fmul float %x, %y
  ret float %r
}
define float @wrong_ninf_added_tgt(float %x, float %y) {
  %r = fmul ninf float %x, %y
  ret float %r
}

define float @wrong_nsz_added_src(float %x, float %y) {
  %r = fmul float %x, %y
  ret float %r
}
define float @wrong_nsz_added_tgt(float %x, float %y) {
  %r = fmul nsz float %x, %y
  ret float %r
}

define float @right_reassociated_src(float %a, float %b, float %c) {
  %s = fadd reassoc float %a, %b
  %r = fadd reassoc float %s, %c
  ret float %r
}
define float @right_reassociated_tgt(float %a, float %b, float %c) {
  %s = fadd reassoc float %b, %c
  %r = fadd reassoc float %a, %s
  ret float %r
}

define float @wrong_reassociated_without_leave_src(float %a, float %b, float %c) {
  %s = fadd float %a, %b
  %r = fadd float %s, %c
  ret float %r
}
define float @wrong_reassociated_without_leave_tgt(float %a, float %b, float %c) {
  %s = fadd float %b, %c
  %r = fadd float %a, %s
  ret float %r
}

define float @right_fmuladd_may_fuse_src(float %a, float %b, float %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}
define float @right_fmuladd_may_fuse_tgt(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

define float @wrong_fma_may_not_split_src(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}
define float @wrong_fma_may_not_split_tgt(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}

define float @wrong_denormal_flushed_src() {
  %r = fmul float 0x3810000000000000, 0.5
  ret float %r
}
define float @wrong_denormal_flushed_tgt() {
  ret float 0.0
}

define float @right_denormal_flushed_by_its_mode_src() #0 {
  %r = fmul float 0x3810000000000000, 0.5
  ret float %r
}
define float @right_denormal_flushed_by_its_mode_tgt() #0 {
  ret float 0.0
}

define float @wrong_denormal_loses_its_sign_src() #0 {
  %r = fmul float 0xB810000000000000, 0.5
  ret float %r
}
define float @wrong_denormal_loses_its_sign_tgt() #0 {
  ret float 0.0
}

define float @right_rounding_upwards_src() {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 25.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  ret float %r
}
define float @right_rounding_upwards_tgt() {
  ret float 0x3FA47AE160000000
}

define float @wrong_rounding_upwards_src() {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 25.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  ret float %r
}
define float @wrong_rounding_upwards_tgt() {
  ret float 0x3FA47AE140000000
}

define i1 @right_quad_comparison_src(float %x) {
  %w = fpext float %x to fp128
  %r = fcmp olt fp128 %w, 0xL00000000000000000000000000000000
  ret i1 %r
}
define i1 @right_quad_comparison_tgt(float %x) {
  %r = fcmp olt float %x, 0.0
  ret i1 %r
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
