; Right: passes. The message is the real program's, which starts with its name.
; RUN: not llc -no-such-flag %s 2>&1 | FileCheck %s
; CHECK: llc: Unknown command line argument '-no-such-flag'
