; Right: fails. Nothing makes the folder that it writes into.
; RUN: rm -rf %t && opt %s -o %t/out.bc
