"""The sweep: samplers propose variants, an executor builds them, and one writer records them."""
