def seeds():
    return [b"GPL-2+ or Artistic, and (Expat or own)", b"(MIT AND LicenseRef-A) OR Apache-2.0 WITH LLVM-exception"]
