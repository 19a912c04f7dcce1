# RUN: llvm-mc -triple=x86_64 %s
