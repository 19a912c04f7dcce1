; REQUIRES: local
; RUN: %optimise %s | not grep mul
define void @f(i32 %a) {
  %unused = mul i32 %a, 3
  ret void
}
