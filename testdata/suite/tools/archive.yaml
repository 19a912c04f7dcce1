# RUN: rm -f %t.a && yaml2obj %s -o %t.o && llvm-ar rc --thin %t.a %t.o
# RUN: llvm-ar t %t.a | FileCheck %s -DMEMBER=%t.o --match-full-lines
# RUN: echo --file-header > %t.flags && llvm-readelf @%t.flags %t.o | grep ELF64
# RUN: rm %t.o && not llvm-ar p %t.a
# CHECK: [[MEMBER]]
--- !ELF
FileHeader:
  Class: ELFCLASS64
  Data: ELFDATA2LSB
  Type: ET_REL
