; Unknown calls and their attributes, and functions with a body.
; Right: each pair gets the verdict that its name starts with.

@counter = global i32 0, align 4
declare void @any()
declare void @use(ptr)
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare i32 @peek(ptr) nounwind willreturn memory(argmem: read)
declare i32 @ponder(i32) nounwind memory(none)
declare i32 @personality(...)
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
@line = private unnamed_addr constant [4 x i8] c"hi\0A\00"
@word = private unnamed_addr constant [3 x i8] c"hi\00"
@number = private unnamed_addr constant [3 x i8] c"%d\00"

define internal i32 @twice(i32 %x) {
  %r = add nsw i32 %x, %x
  ret i32 %r
}

define i32 @wrong_global_forwarded_over_a_call_src() {
  store i32 1, ptr @counter
  call void @any()
  %v = load i32, ptr @counter
  ret i32 %v
}
define i32 @wrong_global_forwarded_over_a_call_tgt() {
  store i32 1, ptr @counter
  call void @any()
  ret i32 1
}

define i32 @right_private_local_forwarded_src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @any()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @right_private_local_forwarded_tgt() {
  call void @any()
  ret i32 1
}

define i32 @wrong_escaped_local_forwarded_src() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %a
  call void @any()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @wrong_escaped_local_forwarded_tgt() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %a
  call void @any()
  ret i32 1
}

define i32 @right_uncaptured_local_forwarded_src() {
  %a = alloca i32
  call void @fill(ptr %a)
  store i32 1, ptr %a
  call void @any()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @right_uncaptured_local_forwarded_tgt() {
  call void @any()
  ret i32 1
}

define i32 @right_noalias_forwarded_src(ptr noalias %p) {
  store i32 1, ptr %p
  call void @any()
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @right_noalias_forwarded_tgt(ptr noalias %p) {
  store i32 1, ptr %p
  call void @any()
  ret i32 1
}

define void @wrong_load_hoisted_over_a_call_src(ptr noalias %p) {
  call void @any()
  %v = load i32, ptr %p
  ret void
}
define void @wrong_load_hoisted_over_a_call_tgt(ptr noalias %p) {
  %v = load i32, ptr %p
  call void @any()
  ret void
}

define i32 @right_queries_merged_src(ptr %p) {
  %a = call i32 @peek(ptr %p)
  %b = call i32 @peek(ptr %p)
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @right_queries_merged_tgt(ptr %p) {
  ret i32 0
}

define i32 @wrong_queries_merged_over_a_store_src(ptr %p) {
  %a = call i32 @peek(ptr %p)
  store i32 9, ptr %p
  %b = call i32 @peek(ptr %p)
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @wrong_queries_merged_over_a_store_tgt(ptr %p) {
  store i32 9, ptr %p
  ret i32 0
}

define void @wrong_query_that_may_not_return_dropped_src(i32 %x) {
  %a = call i32 @ponder(i32 %x)
  ret void
}
define void @wrong_query_that_may_not_return_dropped_tgt(i32 %x) {
  ret void
}

define void @right_call_writes_to_the_destination_src(ptr noalias writable dereferenceable(8) %out) {
  %a = alloca i64, align 1
  call void @fill(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 8, i1 false)
  ret void
}
define void @right_call_writes_to_the_destination_tgt(ptr noalias writable dereferenceable(8) %out) {
  call void @fill(ptr %out)
  ret void
}

define void @wrong_tail_with_an_alloca_src() {
  %a = alloca i32
  call void @use(ptr %a)
  ret void
}
define void @wrong_tail_with_an_alloca_tgt() {
  %a = alloca i32
  tail call void @use(ptr %a)
  ret void
}

define i32 @right_inlined_src(i32 noundef %x) {
  %r = call i32 @twice(i32 %x)
  ret i32 %r
}
define i32 @right_inlined_tgt(i32 noundef %x) {
  %r = shl nsw i32 %x, 1
  ret i32 %r
}

define i32 @wrong_inlined_src(i32 noundef %x) {
  %r = call i32 @twice(i32 %x)
  ret i32 %r
}
define i32 @wrong_inlined_tgt(i32 noundef %x) {
  %r = shl nuw i32 %x, 1
  ret i32 %r
}

define i32 @wrong_handler_dropped_src() personality ptr @personality {
  invoke void @any() to label %a unwind label %b
a:
  ret i32 0
b:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}
define i32 @wrong_handler_dropped_tgt() personality ptr @personality {
  call void @any()
  ret i32 0
}

define void @right_empty_cleanup_dropped_src() personality ptr @personality {
  invoke void @any() to label %a unwind label %b
a:
  ret void
b:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define void @right_empty_cleanup_dropped_tgt() personality ptr @personality {
  call void @any()
  ret void
}

define void @wrong_number_printed_src(i32 %x) {
  %n = call i32 (ptr, ...) @printf(ptr @number, i32 %x)
  ret void
}
define void @wrong_number_printed_tgt(i32 %x) {
  %y = and i32 %x, 255
  %n = call i32 (ptr, ...) @printf(ptr @number, i32 %y)
  ret void
}

define void @undecided_one_routine_for_another_src() {
  %n = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @undecided_one_routine_for_another_tgt() {
  %n = call i32 @puts(ptr @word)
  ret void
}
