"""Stan's toolchain, and the posterior that its programs draw from."""
