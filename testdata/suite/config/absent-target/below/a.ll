; Right: unsupported, as the folder above is.
; RUN: false
