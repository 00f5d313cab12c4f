"""From C++ to LLVM IR, pragmas and ports, as data."""
