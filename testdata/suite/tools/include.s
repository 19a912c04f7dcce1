# RUN: llvm-mc -triple=x86_64 -I %p/Inputs -filetype=obj %s -o %t.o
# RUN: %llvm-objcopy -O binary %t.o %t.bin && llvm-size %t.o | FileCheck %s
# CHECK: 1 0 0 1
.include "answer.inc"
