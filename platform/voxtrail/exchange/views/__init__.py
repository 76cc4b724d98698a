"""The pages for imports, exports, erasure and retention."""
