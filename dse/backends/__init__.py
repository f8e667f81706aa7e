"""The backends: what turns a kernel into figures."""
