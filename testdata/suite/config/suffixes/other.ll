; Right: no test.
; RUN: false
