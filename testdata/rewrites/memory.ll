; Objects, their bounds and lives, and ordered accesses.
; Right: each pair gets the verdict that its name starts with.

@table = private constant [4 x i32] [i32 3, i32 1, i32 4, i32 1]
@counter = global i32 0, align 4
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)

define void @wrong_overlapping_copy_reordered_src(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 %a, ptr %q
  %p1 = getelementptr i32, ptr %p, i64 1
  %q1 = getelementptr i32, ptr %q, i64 1
  %b = load i32, ptr %p1
  store i32 %b, ptr %q1
  ret void
}
define void @wrong_overlapping_copy_reordered_tgt(ptr %p, ptr %q) {
  %v = load <2 x i32>, ptr %p, align 4
  store <2 x i32> %v, ptr %q, align 4
  ret void
}

define void @right_copy_of_noalias_reordered_src(ptr noalias %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 %a, ptr %q
  %p1 = getelementptr i32, ptr %p, i64 1
  %q1 = getelementptr i32, ptr %q, i64 1
  %b = load i32, ptr %p1
  store i32 %b, ptr %q1
  ret void
}
define void @right_copy_of_noalias_reordered_tgt(ptr noalias %p, ptr %q) {
  %v = load <2 x i32>, ptr %p, align 4
  store <2 x i32> %v, ptr %q, align 4
  ret void
}

define i8 @wrong_load_widened_src(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @wrong_load_widened_tgt(ptr %p) {
  %v = load <2 x i8>, ptr %p, align 1
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

define i32 @wrong_alignment_raised_src(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
define i32 @wrong_alignment_raised_tgt(ptr %p) {
  %v = load i32, ptr %p, align 8
  ret i32 %v
}

define i64 @wrong_alloca_less_aligned_src(i64 %x) {
  %a = alloca i64, align 8
  store i64 %x, ptr %a, align 8
  %v = load i64, ptr %a, align 8
  ret i64 %v
}
define i64 @wrong_alloca_less_aligned_tgt(i64 %x) {
  %a = alloca i64, align 4
  store i64 %x, ptr %a, align 8
  %v = load i64, ptr %a, align 8
  ret i64 %v
}

define i32 @wrong_store_to_what_may_be_read_only_src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @wrong_store_to_what_may_be_read_only_tgt(ptr %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  ret i32 %v
}

define i32 @wrong_argument_may_be_a_global_src(ptr %p) {
  store i32 1, ptr @counter
  store i32 2, ptr %p
  %v = load i32, ptr @counter
  ret i32 %v
}
define i32 @wrong_argument_may_be_a_global_tgt(ptr %p) {
  store i32 1, ptr @counter
  store i32 2, ptr %p
  ret i32 1
}

define i32 @wrong_loaded_pointers_may_alias_src(ptr %pp, ptr %qq) {
  %p = load ptr, ptr %pp
  %q = load ptr, ptr %qq
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @wrong_loaded_pointers_may_alias_tgt(ptr %pp, ptr %qq) {
  %p = load ptr, ptr %pp
  %q = load ptr, ptr %qq
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

define i32 @right_constant_folded_src() {
  %p = getelementptr i32, ptr @table, i64 2
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @right_constant_folded_tgt() {
  ret i32 4
}

define i32 @wrong_variable_folded_src() {
  %v = load i32, ptr @counter
  ret i32 %v
}
define i32 @wrong_variable_folded_tgt() {
  ret i32 0
}

define void @wrong_store_sunk_past_its_lifetime_src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @wrong_store_sunk_past_its_lifetime_tgt() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %a
  ret void
}

define void @wrong_address_without_provenance_src(ptr %p, ptr %q) {
  store i8 1, ptr %q
  ret void
}
define void @wrong_address_without_provenance_tgt(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  %r = getelementptr i8, ptr %p, i64 %d
  store i8 1, ptr %r
  ret void
}

define i1 @right_locals_lie_in_either_order_src() {
  %a = alloca i32
  %b = alloca i32
  %i = ptrtoint ptr %a to i64
  %j = ptrtoint ptr %b to i64
  %c = icmp ult i64 %i, %j
  ret i1 %c
}
define i1 @right_locals_lie_in_either_order_tgt() {
  ret i1 false
}

define i64 @undecided_address_of_a_local_src() {
  %a = alloca i32
  %i = ptrtoint ptr %a to i64
  ret i64 %i
}
define i64 @undecided_address_of_a_local_tgt() {
  ret i64 4096
}

define i32 @right_allocation_removed_src(i32 %x) {
  %p = call ptr @malloc(i64 4)
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}
define i32 @right_allocation_removed_tgt(i32 %x) {
  ret i32 %x
}

define ptr @wrong_returned_allocation_left_empty_src() {
  %p = call ptr @malloc(i64 4)
  store i32 5, ptr %p
  ret ptr %p
}
define ptr @wrong_returned_allocation_left_empty_tgt() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

define i32 @wrong_load_after_free_src(ptr %p) {
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}
define i32 @wrong_load_after_free_tgt(ptr %p) {
  call void @free(ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @right_memcmp_only_has_a_sign_src(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @right_memcmp_only_has_a_sign_tgt(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %r = call i32 @llvm.ucmp.i32.i8(i8 %a, i8 %b)
  ret i32 %r
}

define i32 @wrong_memcmp_is_unsigned_src(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @wrong_memcmp_is_unsigned_tgt(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %r = call i32 @llvm.scmp.i32.i8(i8 %a, i8 %b)
  ret i32 %r
}

define i1 @right_empty_string_src(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @right_empty_string_tgt(ptr %s) {
  %c = load i8, ptr %s
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

define void @wrong_memmove_as_memcpy_src(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false)
  ret void
}
define void @wrong_memmove_as_memcpy_tgt(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false)
  ret void
}

define void @wrong_volatile_loads_swapped_src(ptr %p, ptr %q) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %q
  ret void
}
define void @wrong_volatile_loads_swapped_tgt(ptr %p, ptr %q) {
  %b = load volatile i32, ptr %q
  %a = load volatile i32, ptr %p
  ret void
}

define void @wrong_ordering_weakened_src(ptr %p) {
  store atomic i32 1, ptr %p release, align 4
  ret void
}
define void @wrong_ordering_weakened_tgt(ptr %p) {
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

define void @wrong_fence_dropped_src() {
  fence seq_cst
  ret void
}
define void @wrong_fence_dropped_tgt() {
  ret void
}

define void @right_fences_merged_src() {
  fence acquire
  fence seq_cst
  ret void
}
define void @right_fences_merged_tgt() {
  fence seq_cst
  ret void
}

define i32 @right_saturating_update_src(ptr %p) {
  %r = atomicrmw or ptr %p, i32 -1 seq_cst
  ret i32 %r
}
define i32 @right_saturating_update_tgt(ptr %p) {
  %r = atomicrmw xchg ptr %p, i32 -1 seq_cst
  ret i32 %r
}
