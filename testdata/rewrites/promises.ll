; What the input promises binds the inputs, and what a pass promises has to hold.
; Right: each pair gets the verdict that its name starts with.

declare void @any()
declare void @use(ptr)

define i1 @right_range_used_src(ptr %p) {
  %v = load i32, ptr %p, !range !0
  %r = icmp ult i32 %v, 10
  ret i1 %r
}
define i1 @right_range_used_tgt(ptr %p) {
  ret i1 true
}

define i1 @wrong_range_misread_src(ptr %p) {
  %v = load i32, ptr %p, !range !0
  %r = icmp ult i32 %v, 9
  ret i1 %r
}
define i1 @wrong_range_misread_tgt(ptr %p) {
  ret i1 true
}

define i32 @wrong_range_added_src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @wrong_range_added_tgt(ptr %p) {
  %v = load i32, ptr %p, !range !0
  ret i32 %v
}

define i32 @wrong_noundef_added_src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @wrong_noundef_added_tgt(ptr %p) {
  %v = load i32, ptr %p, !noundef !1
  ret i32 %v
}

define i32 @right_types_do_not_alias_src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}
define i32 @right_types_do_not_alias_tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !6
  ret i32 1
}

define i32 @wrong_one_type_does_alias_src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}
define i32 @wrong_one_type_does_alias_tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !5
  ret i32 1
}

define i32 @right_scopes_do_not_alias_src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !9
  store i32 2, ptr %q, !noalias !9
  %v = load i32, ptr %p, !alias.scope !9
  ret i32 %v
}
define i32 @right_scopes_do_not_alias_tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !9
  store i32 2, ptr %q, !noalias !9
  ret i32 1
}

define void @wrong_scopes_added_src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}
define void @wrong_scopes_added_tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !9
  store i32 2, ptr %q, !noalias !9
  ret void
}

define i32 @right_invariant_over_a_call_src(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !1
  call void @any()
  %b = load i32, ptr %p, !invariant.load !1
  ret i32 %b
}
define i32 @right_invariant_over_a_call_tgt(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !1
  call void @any()
  ret i32 %a
}

define i32 @right_assumed_alignment_src(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 32) ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
define i32 @right_assumed_alignment_tgt(ptr %p) {
  %v = load i32, ptr %p, align 32
  ret i32 %v
}

define void @wrong_noalias_added_src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}
define void @wrong_noalias_added_tgt(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

define i32 @right_attributes_inferred_src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @right_attributes_inferred_tgt(ptr readonly captures(none) %p) nofree nounwind willreturn memory(argmem: read) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @wrong_argmem_inferred_src(ptr %pp) {
  %p = load ptr, ptr %pp
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @wrong_argmem_inferred_tgt(ptr %pp) memory(argmem: read) {
  %p = load ptr, ptr %pp
  %v = load i32, ptr %p
  ret i32 %v
}

define void @right_initializes_inferred_src(ptr %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %q
  ret void
}
define void @right_initializes_inferred_tgt(ptr initializes((0, 8)) %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %q
  ret void
}

define void @wrong_initializes_too_much_src(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define void @wrong_initializes_too_much_tgt(ptr initializes((0, 8)) %p) {
  store i32 1, ptr %p
  ret void
}

define void @wrong_nounwind_inferred_src() {
  call void @any()
  ret void
}
define void @wrong_nounwind_inferred_tgt() nounwind {
  call void @any()
  ret void
}

define void @wrong_willreturn_inferred_src() {
  call void @any()
  ret void
}
define void @wrong_willreturn_inferred_tgt() willreturn {
  call void @any()
  ret void
}

define void @wrong_capture_overlooked_src(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @wrong_capture_overlooked_tgt(ptr captures(none) %p) {
  call void @use(ptr %p)
  ret void
}

define ptr @wrong_nonnull_result_inferred_src(ptr %p) {
  ret ptr %p
}
define nonnull ptr @wrong_nonnull_result_inferred_tgt(ptr %p) {
  ret ptr %p
}

!0 = !{i32 0, i32 10}
!1 = !{}
!2 = !{!"root"}
!3 = !{!"int", !2, i64 0}
!4 = !{!"float", !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!4, !4, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}
