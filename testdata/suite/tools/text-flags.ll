; RUN: echo '!f' > %t.list && llc -mtriple=x86_64 -basic-block-sections=%t.list < %s | FileCheck %s
; RUN: opt -S -passes=internalize -internalize-public-api-list=f %s | grep 'define internal void @g'
; RUN: verify-uselistorder %s
; CHECK: f:
define void @f() {
  ret void
}
define void @g() {
  ret void
}
