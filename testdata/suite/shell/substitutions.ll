; DEFINE: %{check} = FileCheck %s --check-prefixes=CHECK,%llvmcheckext
; RUN: %llc_dwarf -mtriple=thumbv7m < %s %if asserts %{ -verify-machineinstrs %} | %{check}
; RUN: not opt%exeext %t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT -DMESSAGE=%errc_ENOENT
; CHECK: f:
; CHECK-NOEXT: bx lr
; ABSENT: [[MESSAGE]]
define void @f() {
  ret void
}
