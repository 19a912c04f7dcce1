; Poison, `undef`, flags and undefined behaviour.
; Right: each pair gets the verdict that its name starts with.

define i8 @right_shift_for_product_src(i8 %x) {
  %r = mul nsw i8 %x, 4
  ret i8 %r
}
define i8 @right_shift_for_product_tgt(i8 %x) {
  %r = shl nsw i8 %x, 2
  ret i8 %r
}

define i8 @wrong_nsw_on_the_sign_bit_src(i8 %x) {
  %r = mul nsw i8 %x, -128
  ret i8 %r
}
define i8 @wrong_nsw_on_the_sign_bit_tgt(i8 %x) {
  %r = shl nsw i8 %x, 7
  ret i8 %r
}

define i32 @wrong_exact_added_src(i32 %x) {
  %r = lshr i32 %x, 3
  ret i32 %r
}
define i32 @wrong_exact_added_tgt(i32 %x) {
  %r = lshr exact i32 %x, 3
  ret i32 %r
}

define i64 @wrong_disjoint_added_src(i64 %x, i64 %y) {
  %r = or i64 %x, %y
  ret i64 %r
}
define i64 @wrong_disjoint_added_tgt(i64 %x, i64 %y) {
  %r = or disjoint i64 %x, %y
  ret i64 %r
}

define i1 @wrong_samesign_added_src(i32 %x) {
  %r = icmp ult i32 %x, 9
  ret i1 %r
}
define i1 @wrong_samesign_added_tgt(i32 %x) {
  %r = icmp samesign ult i32 %x, 9
  ret i1 %r
}

define i64 @wrong_nneg_added_src(i32 %x) {
  %r = zext i32 %x to i64
  ret i64 %r
}
define i64 @wrong_nneg_added_tgt(i32 %x) {
  %r = zext nneg i32 %x to i64
  ret i64 %r
}

define <2 x i32> @wrong_poison_in_another_lane_src(<2 x i32> %v) {
  %r = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 poison>
  ret <2 x i32> %r
}
define <2 x i32> @wrong_poison_in_another_lane_tgt(<2 x i32> %v) {
  %r = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 poison, i32 0>
  ret <2 x i32> %r
}

define <2 x i32> @right_poison_lane_filled_src(<2 x i32> %v) {
  %r = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x i32> %r
}
define <2 x i32> @right_poison_lane_filled_tgt(<2 x i32> %v) {
  ret <2 x i32> %v
}

define i32 @right_freeze_takes_any_value_src() {
  %r = freeze i32 poison
  ret i32 %r
}
define i32 @right_freeze_takes_any_value_tgt() {
  ret i32 123456
}

define i32 @wrong_freeze_is_one_value_src() {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @wrong_freeze_is_one_value_tgt() {
  ret i32 undef
}

define i32 @right_frozen_branch_goes_one_way_src() {
  %c = freeze i1 poison
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
define i32 @right_frozen_branch_goes_one_way_tgt() {
  ret i32 1
}

define i32 @wrong_frozen_branch_goes_no_third_way_src() {
  %c = freeze i1 poison
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
define i32 @wrong_frozen_branch_goes_no_third_way_tgt() {
  ret i32 3
}

define i32 @wrong_undef_used_twice_src(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @wrong_undef_used_twice_tgt(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i32 @right_noundef_used_twice_src(i32 noundef %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @right_noundef_used_twice_tgt(i32 noundef %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i32 @wrong_division_speculated_src(i32 %x, i32 %y) {
  %z = icmp eq i32 %y, 0
  br i1 %z, label %a, label %b
a:
  ret i32 0
b:
  %q = udiv i32 %x, %y
  ret i32 %q
}
define i32 @wrong_division_speculated_tgt(i32 %x, i32 %y) {
  %z = icmp eq i32 %y, 0
  %q = udiv i32 %x, %y
  %r = select i1 %z, i32 0, i32 %q
  ret i32 %r
}

define i32 @wrong_only_behind_a_computed_constant_src(i32 %x) {
  ret i32 %x
}
define i32 @wrong_only_behind_a_computed_constant_tgt(i32 %x) {
  %a = add i32 %x, 305419896
  %b = xor i32 %a, 1
  %c = icmp eq i32 %a, 19088743
  %r = select i1 %c, i32 %b, i32 %x
  ret i32 %r
}

define i8 @wrong_only_for_one_pair_of_bytes_src(i8 %x, i8 %y) {
  ret i8 0
}
define i8 @wrong_only_for_one_pair_of_bytes_tgt(i8 %x, i8 %y) {
  %fx = freeze i8 %x
  %fy = freeze i8 %y
  %p = mul i8 %fx, 37
  %q = mul i8 %fy, 101
  %a = xor i8 %p, 90
  %b = xor i8 %q, 45
  %o = or i8 %a, %b
  %n = call i8 @llvm.ctlz.i8(i8 %o, i1 false)
  %r = lshr i8 %n, 3
  ret i8 %r
}

define i256 @right_wide_negation_src(i256 %x) {
  %r = mul i256 %x, -1
  ret i256 %r
}
define i256 @right_wide_negation_tgt(i256 %x) {
  %r = sub i256 0, %x
  ret i256 %r
}

define i256 @wrong_wide_division_src(i256 %x) {
  %r = sdiv i256 %x, 8
  ret i256 %r
}
define i256 @wrong_wide_division_tgt(i256 %x) {
  %r = ashr i256 %x, 3
  ret i256 %r
}

define i32 @right_unreachable_allows_anything_src() {
  unreachable
}
define i32 @right_unreachable_allows_anything_tgt() {
  ret i32 7
}

define i32 @undecided_hardly_any_valid_input_src(i32 %x) {
  %h = mul i32 %x, -1640531535
  %s = lshr i32 %h, 15
  %m = xor i32 %h, %s
  %k = mul i32 %m, 1540483477
  %c = icmp eq i32 %k, 77777777
  call void @llvm.assume(i1 %c)
  ret i32 0
}
define i32 @undecided_hardly_any_valid_input_tgt(i32 %x) {
  ret i32 1
}

define i32 @undecided_hardly_any_defined_input_src(i32 %x) {
  %h = mul i32 %x, -1640531535
  %s = lshr i32 %h, 15
  %m = xor i32 %h, %s
  %k = mul i32 %m, 1540483477
  %c = icmp eq i32 %k, 77777777
  br i1 %c, label %a, label %b
a:
  ret i32 0
b:
  unreachable
}
define i32 @undecided_hardly_any_defined_input_tgt(i32 %x) {
  ret i32 1
}

define <4 x i32> @right_x86_shift_by_too_much_src(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrli.d(<4 x i32> %v, i32 32)
  ret <4 x i32> %r
}
define <4 x i32> @right_x86_shift_by_too_much_tgt(<4 x i32> %v) {
  ret <4 x i32> zeroinitializer
}

define <4 x i32> @wrong_x86_shift_keeps_the_sign_src(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 32)
  ret <4 x i32> %r
}
define <4 x i32> @wrong_x86_shift_keeps_the_sign_tgt(<4 x i32> %v) {
  ret <4 x i32> zeroinitializer
}
