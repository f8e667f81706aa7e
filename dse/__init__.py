"""Design-space exploration for post-quantum cryptography in high-level synthesis."""
