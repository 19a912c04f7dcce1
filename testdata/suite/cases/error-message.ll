; Right: passes. An upgrade would mend the very fault that it is about.
; RUN: not opt -S %s 2>&1 | FileCheck %s -DFILE=%s
@g = global i32 0
define i64 @f() {
; CHECK: [[FILE]]:[[#@LINE+1]]:11: error: zext constexprs are no longer supported
  ret i64 zext (i32 ptrtoint (ptr @g to i32) to i64)
}
