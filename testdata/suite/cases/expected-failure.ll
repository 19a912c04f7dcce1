; Right: passes, for it is expected to fail.
; XFAIL: target={{.*}}
; RUN: opt -S -passes=dec %s
