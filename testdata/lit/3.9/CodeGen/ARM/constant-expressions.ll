; RUN: llc -mtriple=armv7a-none-eabi %s -o /dev/null
; Constant expressions that LLVM has since retired, so that `opt` 22 refuses this file.

@slot = global i32 0

define i32 @low_bits() {
  ret i32 and (i32 ptrtoint (i32* @slot to i32), i32 7)
}
