## The working folder and %t have to be one absolute path.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: llvm-mc -triple=x86_64-linux -g -fdebug-prefix-map=%t=mapped -filetype=obj %s -o a.o
# RUN: llvm-dwarfdump a.o | FileCheck %s
# CHECK: DW_AT_comp_dir ("mapped")
f:
  ret
