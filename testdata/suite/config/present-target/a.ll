; RUN: llc -mtriple=x86_64 < %s
