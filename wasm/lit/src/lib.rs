//! RUN lines and FileCheck.
