"""The passes over a module, a file each. `dse.hls.compiler` gives their order."""
